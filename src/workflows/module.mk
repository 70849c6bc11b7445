SQL += $(addprefix src/workflows/, confirm.sql tick.sql chores.sql chores.ddl.sql)
