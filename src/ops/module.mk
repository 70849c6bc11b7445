SQL += $(addprefix src/ops/, types.ddl.sql check_calendars.sql check_postings.sql check_payments.sql \
	check_disbursements.sql check_ledger.sql check_reconciliation.sql check_swipes.sql invariants.sql)
