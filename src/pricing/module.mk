SQL += $(addprefix src/pricing/, tables.ddl.sql pricing.sql)
