/*
 * terms.c
 *		The dictionary of terms; see terms.h.
 */
#include "postgres.h"

#include "common/hashfn.h"
#include "utils/builtins.h"

#include "core/rows.h"
#include "search/terms.h"

enum
{
	COL_TERM_ID,
	COL_KIND,
	COL_NAME
};

static Table term_table = {"term", {"term_id", "kind", "name"}};

typedef struct TermKey
{
	TermKind kind;
	const char *name;
} TermKey;

typedef struct TermEntry
{
	TermKey key;
	int64 id;
	char status;
} TermEntry;

#define SH_PREFIX terms
#define SH_ELEMENT_TYPE TermEntry
#define SH_KEY_TYPE TermKey
#define SH_KEY key
#define SH_HASH_KEY(table, k)                                                          \
	hash_bytes((const unsigned char *) (k).name, strlen((k).name))
#define SH_EQUAL(table, a, b) ((a).kind == (b).kind && strcmp((a).name, (b).name) == 0)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* Also remembers the terms that it added, which the snapshot may not show yet. */
struct TermCache
{
	terms_hash *entries;
};

int64
term_find(TermKind kind, const char *name)
{
	RowScan *scan = scan_open(&term_table, "term_name");
	int64 id;

	scan_where(scan, 1, BTEqualStrategyNumber, CharGetDatum(kind));
	scan_where(scan, 2, BTEqualStrategyNumber, CStringGetTextDatum(name));
	id = scan_next(scan) ? DatumGetInt64(scan_value(scan, COL_TERM_ID)) : NO_TERM;
	scan_close(scan);
	return id;
}

char *
term_name(int64 id)
{
	RowScan *scan = scan_open(&term_table, "term_pkey");
	char *name;

	scan_where(scan, 1, BTEqualStrategyNumber, Int64GetDatum(id));
	if (!scan_next(scan))
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("a search tile refers to the missing term %lld", (long long) id),
				errhint("Call stay.rebuild_tiles()."));
	name = TextDatumGetCString(scan_value(scan, COL_NAME));
	scan_close(scan);
	return name;
}

TermCache *
term_cache_create(void)
{
	TermCache *cache = palloc(sizeof(TermCache));

	cache->entries = terms_create(CurrentMemoryContext, 64, NULL);
	return cache;
}

int64
term_find_or_add(TermCache *cache, TermKind kind, const char *name)
{
	bool found;
	TermEntry *entry = terms_insert(cache->entries, (TermKey){kind, name}, &found);

	if (found)
		return entry->id;

	entry->key.name = MemoryContextStrdup(cache->entries->ctx, name);
	entry->id = term_find(kind, name);
	if (entry->id == NO_TERM)
	{
		entry->id = next_id("term_id");
		row_insert(&term_table, &(Row){{Int64GetDatum(entry->id), CharGetDatum(kind),
										CStringGetTextDatum(name)}});
	}
	return entry->id;
}
