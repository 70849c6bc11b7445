SQL += $(addprefix src/listing/, tables.ddl.sql changes.sql validate.sql policies.sql listings.sql \
	taxes.sql rates.sql occupancy.sql blocks.sql outside.sql quote.sql)
