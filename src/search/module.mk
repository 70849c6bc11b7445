SQL += $(addprefix src/search/, types.ddl.sql tables.ddl.sql search.sql tiles.sql)
SQL += $(addprefix src/search/, similar.ddl.sql similar.sql)
