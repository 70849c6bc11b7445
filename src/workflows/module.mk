SQL += $(addprefix src/workflows/, confirm.sql tick.sql)
