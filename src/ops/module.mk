SQL += $(addprefix src/ops/, types.ddl.sql check_bookings.sql check_ledger.sql check_reconciliation.sql invariants.sql)
