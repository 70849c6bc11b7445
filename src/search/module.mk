SQL += $(addprefix src/search/, tables.ddl.sql search.sql tiles.sql)
