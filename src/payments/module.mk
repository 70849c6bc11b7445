SQL += $(addprefix src/payments/, tables.ddl.sql payments.sql)
