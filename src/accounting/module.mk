SQL += $(addprefix src/accounting/, tables.ddl.sql figures.sql bank.sql periods.sql reports.sql)
