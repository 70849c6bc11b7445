SQL += $(addprefix src/sync/, types.ddl.sql listing_row.sql calendar.sql import.sql)
