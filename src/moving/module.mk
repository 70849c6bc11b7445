SQL += $(addprefix src/moving/, tables.ddl.sql references.sql checks.sql listings.sql prices.sql bookings.sql \
	reviews.sql files.sql)
