/*
 * states.c
 *		The states of a booking, and the moves between them.
 */
#include "postgres.h"

#include "executor/executor.h"

#include "booking/booking.h"

static const struct
{
	const char *from;
	const char *to;
	const char *event;
} moves[] = {
	{"hold", "confirmed", "booking.confirmed"},
	{"hold", "pending_host", "booking.requested"},
	{"hold", "expired", "booking.expired"},
	{"hold", "cancelled", "booking.cancelled"},
	{"expired", "hold", "booking.held"},
	{"expired", "confirmed", "booking.confirmed"},
	{"expired", "pending_host", "booking.requested"},
	{"pending_host", "confirmed", "booking.confirmed"},
	{"pending_host", "hold", "booking.payment_required"},
	{"pending_host", "declined", "booking.declined"},
	{"pending_host", "expired", "booking.expired"},
	{"pending_host", "cancelled", "booking.cancelled"},
	{"confirmed", "completed", "booking.completed"},
	{"confirmed", "cancelled", "booking.cancelled"},
};

/* A move writes those from COL_STATE on, and takes the last three from its caller. */
enum
{
	COL_LISTING_ID,
	COL_CHECK_OUT,
	COL_CHECK_IN_TIME,
	COL_TIME_ZONE,
	COL_STATE,
	COL_EXPIRES_AT,
	COL_TIME_LEFT,
	COL_REQUESTED_AT,
	COL_ENDS_AT,
	COL_ACCEPTED_AT,
	COL_CANCELLED_BY,
	COL_SPENT_NIGHTS
};

static Table state_table = {"booking",
							{"listing_id", "check_out", "check_in_time", "time_zone",
							 "state", "expires_at", "time_left", "requested_at",
							 "ends_at", "accepted_at", "cancelled_by", "spent_nights"}};

static Table history_table = {
	"booking_history",
	{"step", "booking_id", "listing_id", "moved_at", "state", "turn"}};

static const char *
event_of_move(int64 id, const char *from, const char *to)
{
	for (int i = 0; i < lengthof(moves); i++)
		if (strcmp(moves[i].from, from) == 0 && strcmp(moves[i].to, to) == 0)
			return moves[i].event;
	elog(ERROR, "booking %lld cannot move from %s to %s", (long long) id, from, to);
}

static void
add_to_history(Datum id, Datum listing_id, Datum state)
{
	RowScan *scan = scan_open(&history_table, "booking_history_pkey");
	int32 step;

	scan->direction = BackwardScanDirection;
	scan_where(scan, 1, BTEqualStrategyNumber, id);
	step = scan_next(scan) ? DatumGetInt32(scan_value(scan, 0)) + 1 : 1;
	scan_close(scan);

	row_insert(&history_table, &(Row){{Int32GetDatum(step), id, listing_id,
									   TimestampTzGetDatum(clock_now()), state,
									   Int64GetDatum(next_id("turn"))}});
}

/* A stay is over when the night after its last would begin. */
static TimestampTz
end_of_stay(RowScan *scan)
{
	LocalTime end = {DatumGetDateADT(scan_value(scan, COL_CHECK_OUT)),
					 DatumGetTimeADT(scan_value(scan, COL_CHECK_IN_TIME)) /
						 USECS_PER_SEC};

	return zone_instant(zone_lookup(scan_string(scan, COL_TIME_ZONE)), end);
}

PG_FUNCTION_INFO_V1(stay_move_booking);
Datum
stay_move_booking(PG_FUNCTION_ARGS)
{
	HeapTupleHeader given = PG_GETARG_HEAPTUPLEHEADER(0);
	char *to = text_to_cstring(PG_GETARG_TEXT_PP(1));
	bool is_request = strcmp(to, "pending_host") == 0;
	bool is_sold = strcmp(to, "confirmed") == 0 || strcmp(to, "completed") == 0;
	bool isnull;
	Datum id = GetAttributeByName(given, "booking_id", &isnull);
	Row row = {
		{[COL_STATE] = PG_GETARG_DATUM(1), [COL_EXPIRES_AT] = PG_GETARG_DATUM(2)},
		{[COL_EXPIRES_AT] = PG_ARGISNULL(2), [COL_TIME_LEFT] = true}};
	const char *event;
	RowScan *scan;
	Datum moved;

	writes_begin();
	scan = scan_open(&state_table, "booking_pkey");
	scan_where(scan, 1, BTEqualStrategyNumber, id);
	if (!scan_next(scan))
		elog(ERROR, "booking %lld is missing", (long long) DatumGetInt64(id));
	event = event_of_move(DatumGetInt64(id), scan_string(scan, COL_STATE), to);

	row.values[COL_REQUESTED_AT] = is_request ? TimestampTzGetDatum(clock_now())
											  : scan_value(scan, COL_REQUESTED_AT);
	row.nulls[COL_REQUESTED_AT] = !is_request && scan_is_null(scan, COL_REQUESTED_AT);
	row.values[COL_ENDS_AT] = TimestampTzGetDatum(is_sold ? end_of_stay(scan) : 0);
	row.nulls[COL_ENDS_AT] = !is_sold;
	for (int i = COL_ACCEPTED_AT; i <= COL_SPENT_NIGHTS; i++)
		row.values[i] = GetAttributeByNum(given, state_table.attnums[i], &row.nulls[i]);

	add_to_history(id, scan_value(scan, COL_LISTING_ID), row.values[COL_STATE]);
	moved = row_change(scan, &row, COL_STATE, COL_SPENT_NIGHTS);
	scan_close(scan);

	writes_refresh();
	booking_emit_stored(event, DatumGetInt64(id));
	writes_end();
	return moved;
}

PG_FUNCTION_INFO_V1(stay_lock_listing_of);
Datum
stay_lock_listing_of(PG_FUNCTION_ARGS)
{
	RowScan *scan;
	bool exists;
	int64 listing_id;

	writes_begin();
	scan = scan_open(&state_table, "booking_pkey");
	scan_where(scan, 1, BTEqualStrategyNumber, PG_GETARG_DATUM(0));
	exists = scan_next(scan);
	listing_id = exists ? DatumGetInt64(scan_value(scan, COL_LISTING_ID)) : 0;
	scan_close(scan);

	if (exists)
		listing_guard_take(listing_id);
	writes_end();
	PG_RETURN_BOOL(exists);
}
