SQL += $(addprefix src/booking/, tables.ddl.sql states.sql holds.sql)
