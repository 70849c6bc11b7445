SQL += $(addprefix src/booking/, tables.ddl.sql states.sql holds.sql admission.sql \
	forfeits.sql alteration_plans.sql alterations.sql arrangements.sql revival.sql adoption.sql)
