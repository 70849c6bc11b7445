SQL += $(addprefix src/jobs/, tables.ddl.sql calls.sql gates.sql tasks.sql rollout.sql \
	workers.sql manage.sql control.sql views.sql)
