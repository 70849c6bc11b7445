SQL += $(addprefix src/activity/, tables.ddl.sql log.sql)
