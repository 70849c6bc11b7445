# Paths may have spaces, which make's own functions split at.
quote = '$(subst ','\'',$1)'
ROOT := $(call quote,$(shell dirname -- $(call quote,$(strip $(MAKEFILE_LIST)))))

EXTENSION = stay
EXTVERSION = 0.1.0

# Lowest first: a module uses only those before it.
STAY_MODULES = core nightset bloom money ledger jobs http listing booking payments \
	reconciliation sandbox stripe sync search swipe ops reports workflows

# Each module.mk adds its SQL files to SQL, in order.  A *.ddl.sql file runs
# once, at install; the others can run again, as an upgrade does.  Privileges
# come last, since core's access.sql starts by revoking them all.
-include $(STAY_MODULES:%=src/%/module.mk)
SQL += $(wildcard $(STAY_MODULES:%=src/%/access.sql))

MODULE_big = stay
OBJS = $(patsubst %.c,%.o,$(wildcard $(STAY_MODULES:%=src/%/*.c)))
DATA_built = stay--$(EXTVERSION).sql
PG_CPPFLAGS = -Isrc
SHLIB_LINK = -lcurl -lical -licui18n -lz -lm
EXTRA_CLEAN = build

# DATA is the demo's folder to users, but a list of files to PGXS.
DEMO_DATA := $(value DATA)
override DATA =

# The targets at the end install PostgreSQL, so they must work without it.
PG_CONFIG ?= pg_config
PGXS := $(wildcard $(shell $(PG_CONFIG) --pgxs 2>/dev/null))
ifeq ($(wildcard stay.control),)
# Called with -f from another folder, which PGXS would build in, and clean.
all install uninstall clean:
	@$(MAKE) -C $(ROOT) $@
else ifneq ($(PGXS),)
include $(PGXS)
else
all install:
	$(error PostgreSQL's server headers were not found: install them, or set PG_CONFIG)
endif

$(OBJS): $(wildcard src/*/*.h)

stay--$(EXTVERSION).sql: $(SQL) $(wildcard src/*/module.mk)
	cat $(SQL) > $@

.PHONY: test lint bench reference simulation demo psql replay
test lint bench reference simulation:
	@PG_CONFIG=$(call quote,$(PG_CONFIG)) $(ROOT)/scripts/$@.sh $(ONLY)

# After -C, PWD is still the folder in which make was called.
demo psql:
	@PG_CONFIG=$(call quote,$(PG_CONFIG)) CALLED_FROM=$(call quote,$(value PWD)) \
		$(ROOT)/scripts/demo.sh $@ $(call quote,$(DEMO_DATA))

replay:
	@PG_CONFIG=$(call quote,$(PG_CONFIG)) CALLED_FROM=$(call quote,$(value PWD)) \
		$(ROOT)/scripts/replay.sh $(call quote,$(DEMO_DATA))
