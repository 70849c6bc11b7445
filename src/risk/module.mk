SQL += $(addprefix src/risk/, tables.ddl.sql people.sql rules.sql decisions.sql starter.sql)
