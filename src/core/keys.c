/*
 * keys.c
 *		Finding and recording idempotency keys.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "core/clock.h"
#include "core/errors.h"
#include "core/keys.h"
#include "core/rows.h"

enum
{
	COL_PERSON_ID,
	COL_KEY,
	COL_REQUEST,
	COL_RESULT_ID,
	COL_CREATED_AT
};

static Table key_table = {"idempotency_key",
						  {"person_id", "key", "request", "result_id", "created_at"}};

/* Is this a retry?  It is an error if the key was used for another request. */
bool
key_find(const IdempotencyKey *key, int64 *result_id)
{
	RowScan *scan = scan_open(&key_table, "idempotency_key_pkey");
	bool found;

	scan_where(scan, 1, BTEqualStrategyNumber, Int64GetDatum(key->person_id));
	scan_where(scan, 2, BTEqualStrategyNumber, PointerGetDatum(key->key));
	found = scan_next(scan);
	if (found)
	{
		char *first = TextDatumGetCString(scan_value(scan, COL_REQUEST));

		if (strcmp(first, key->request) != 0)
			ereport(
				ERROR, errcode(ERRCODE_STAY_KEY_REUSED),
				errmsg("idempotency key \"%s\" was used with other arguments",
					   text_to_cstring(key->key)),
				errdetail("It was used for %s, and this is %s.", first, key->request));
		*result_id = DatumGetInt64(scan_value(scan, COL_RESULT_ID));
	}
	scan_close(scan);
	return found;
}

void
key_record(const IdempotencyKey *key, int64 result_id)
{
	Row row = {{[COL_PERSON_ID] = Int64GetDatum(key->person_id),
				[COL_KEY] = PointerGetDatum(key->key),
				[COL_REQUEST] = CStringGetTextDatum(key->request),
				[COL_RESULT_ID] = Int64GetDatum(result_id),
				[COL_CREATED_AT] = TimestampTzGetDatum(clock_now())}};

	row_insert(&key_table, &row);
}
