SQL += $(addprefix src/bloom/, type.ddl.sql functions.sql)
