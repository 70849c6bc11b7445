SQL += $(addprefix src/money/, tables.ddl.sql money.sql ecb.sql)
