SQL += $(addprefix src/ledger/, tables.ddl.sql ledger.sql reversals.sql triggers.ddl.sql)
