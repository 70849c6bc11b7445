SQL += $(addprefix src/ops/, types.ddl.sql check_bookings.sql check_ledger.sql invariants.sql)
