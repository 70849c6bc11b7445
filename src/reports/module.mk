SQL += $(addprefix src/reports/, types.ddl.sql bookings.sql statements.sql totals.sql)
