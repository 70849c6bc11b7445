SQL += $(addprefix src/reconciliation/, tables.ddl.sql formats.sql match.sql import.sql review.sql)
