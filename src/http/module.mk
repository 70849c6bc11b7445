SQL += $(addprefix src/http/, tables.ddl.sql secrets.sql dispatch.sql tasks.sql \
	webhooks.sql)
