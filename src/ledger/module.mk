SQL += $(addprefix src/ledger/, tables.ddl.sql ledger.sql triggers.ddl.sql)
