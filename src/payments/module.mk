SQL += $(addprefix src/payments/, tables.ddl.sql providers.ddl.sql providers.sql operations.sql \
	disbursements.sql payouts.sql bills.sql deposits.sql payments.sql goodwill.sql charges.sql \
	outside_refunds.sql remit.sql results.sql pay.sql contract.sql)
