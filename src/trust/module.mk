SQL += $(addprefix src/trust/, reviews.ddl.sql reviews.sql reviews_moderation.sql reviews_people.sql reviews_adoption.sql)
SQL += $(addprefix src/trust/, messages.ddl.sql phrases_built_in.sql phrases.sql threads.sql messages.sql)
SQL += $(addprefix src/trust/, disputes.ddl.sql disputes.sql)
