SQL += $(addprefix src/ranking/, tables.ddl.sql features.sql standing.sql models.sql xgboost.sql training.sql \
	tasks.ddl.sql)
