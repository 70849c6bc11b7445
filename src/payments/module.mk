SQL += $(addprefix src/payments/, tables.ddl.sql providers.ddl.sql opening.ddl.sql providers.sql operations.sql \
	disbursements.sql hosts.sql payouts.sql bills.sql deposits.sql payments.sql goodwill.sql charges.sql \
	outside_refunds.sql remit.sql results.sql pay.sql contract.sql)
SQL += $(addprefix src/payments/, damage.ddl.sql damage.sql damage_charges.sql damage_calls.sql damage_reports.sql)
SQL += $(addprefix src/payments/, chargebacks.ddl.sql chargebacks.sql offsets.sql freezes.sql reopening.sql carrying.sql opening.sql)
