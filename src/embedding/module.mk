SQL += $(addprefix src/embedding/, tables.ddl.sql embeddings.sql tasks.ddl.sql)
