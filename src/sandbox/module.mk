SQL += $(addprefix src/sandbox/, tables.ddl.sql faults.sql books.sql worker.sql sandbox.sql)
