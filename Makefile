ROOT := $(dir $(lastword $(MAKEFILE_LIST)))

EXTENSION = stay
EXTVERSION = 0.1.0

# Lowest first: a module uses only those before it.
STAY_MODULES = core nightset money ledger listing booking payments sync search \
	ops workflows

# Each module.mk adds its SQL files to SQL, in order.  A *.ddl.sql file runs
# once, at install; the others can run again, as an upgrade does.  Privileges
# come last, since core's access.sql starts by revoking them all.
-include $(STAY_MODULES:%=src/%/module.mk)
SQL += $(wildcard $(STAY_MODULES:%=src/%/access.sql))

MODULE_big = stay
OBJS = $(patsubst %.c,%.o,$(wildcard $(STAY_MODULES:%=src/%/*.c)))
DATA_built = stay--$(EXTVERSION).sql
PG_CPPFLAGS = -Isrc
SHLIB_LINK = -lz -lm
EXTRA_CLEAN = build

# DATA is the demo's folder to users, but a list of files to PGXS.
DEMO_DATA := $(DATA)
override DATA =

# The targets at the end install PostgreSQL, so they must work without it.
PG_CONFIG ?= pg_config
PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))
ifneq ($(PGXS),)
include $(PGXS)
else
all install:
	$(error PostgreSQL's server headers were not found: install them, or set PG_CONFIG)
endif

$(OBJS): $(wildcard src/*/*.h)

stay--$(EXTVERSION).sql: $(SQL) $(wildcard src/*/module.mk)
	cat $(SQL) > $@

.PHONY: test lint demo psql bench
test lint bench:
	@PG_CONFIG='$(PG_CONFIG)' '$(ROOT)scripts/$@.sh' $(ONLY)

demo psql:
	@PG_CONFIG='$(PG_CONFIG)' '$(ROOT)scripts/demo.sh' $@ '$(DEMO_DATA)'
