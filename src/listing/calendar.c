/*
 * calendar.c
 *		stay.calendar(), and the check of a range of nights.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/rangetypes.h"

#include "core/errors.h"
#include "core/result.h"
#include "listing/rules.h"
#include "nightset/nightset.h"

/* The longest range that a call takes: a hundred years. */
#define MAX_RANGE_NIGHTS 36525

/* A night shows the highest status that applies. */
typedef enum Status
{
	STATUS_FREE,
	STATUS_PREP,
	STATUS_BLOCKED,
	STATUS_EXTERNAL,
	STATUS_HELD,
	STATUS_BOOKED
} Status;

static const char *const status_names[] = {"free",	   "prep", "blocked",
										   "external", "held", "booked"};

typedef struct Calendar
{
	Nights nights;
	Status *status;
	bool *denied; /* to a new stay, whose own prep nights count too */
} Calendar;

static Nights
nights_argument(FunctionCallInfo fcinfo, int number)
{
	RangeType *range = DatumGetRangeTypeP(required_argument(fcinfo, number, "nights"));
	RangeBound lower, upper;
	bool empty;
	Nights nights;

	range_deserialize(lookup_type_cache(RangeTypeGetOid(range), TYPECACHE_RANGE_INFO),
					  range, &lower, &upper, &empty);
	if (empty)
		ereport(ERROR, errcode(ERRCODE_STAY_INVALID_DATES),
				errmsg("nights must not be empty"),
				errhint("A range leaves out its upper bound: one night is "
						"[2027-03-12,2027-03-13)."));

	nights.first = lower.infinite ? DATEVAL_NOBEGIN : DatumGetDateADT(lower.val);
	nights.end = upper.infinite ? DATEVAL_NOEND : DatumGetDateADT(upper.val);
	if (DATE_NOT_FINITE(nights.first) || DATE_NOT_FINITE(nights.end))
		ereport(ERROR, errcode(ERRCODE_STAY_INVALID_DATES),
				errmsg("nights must have finite bounds, not %s to %s",
					   date_to_iso(nights.first), date_to_iso(nights.end)));
	if (nights.end - nights.first > MAX_RANGE_NIGHTS)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("%d nights are more than the limit of %d for one call",
					   nights.end - nights.first, MAX_RANGE_NIGHTS));
	return nights;
}

PG_FUNCTION_INFO_V1(stay_check_nights);
Datum
stay_check_nights(PG_FUNCTION_ARGS)
{
	nights_argument(fcinfo, 0);
	PG_RETURN_VOID();
}

/* Denies these nights to a new stay, and gives them at least this status. */
static void
mark(Calendar *calendar, Nights nights, Status status)
{
	DateADT origin = calendar->nights.first;

	for (DateADT night = Max(nights.first, origin);
		 night < Min(nights.end, calendar->nights.end); night++)
	{
		calendar->status[night - origin] =
			Max(calendar->status[night - origin], status);
		calendar->denied[night - origin] = true;
	}
}

static Calendar
read_calendar(ListingReader *reader, const Listing *listing, Nights nights)
{
	int count = nights.end - nights.first;
	Calendar calendar = {nights, palloc0(count * sizeof(Status)),
						 palloc0(count * sizeof(bool))};
	ListCell *cell;

	foreach(cell, read_occupancy(reader, listing->id, nights))
	{
		const Occupancy *occupancy = lfirst(cell);

		if (has_expired(occupancy->expires_at, clock_now()))
			continue;
		mark(&calendar, occupancy->nights,
			 occupancy->booked ? STATUS_BOOKED : STATUS_HELD);
		mark(&calendar, nights_widen(occupancy->nights, occupancy->prep_nights),
			 STATUS_PREP);
		mark(&calendar, nights_denied(occupancy, listing->prep_nights), STATUS_FREE);
	}

	foreach(cell, read_closures(reader, listing->id))
	{
		const Closure *closure = lfirst(cell);
		Nights run = {.end = nights.first};

		while (run.end < nights.end &&
			   nightset_next_run(closure->nights, run.end, &run.first, &run.end))
			mark(&calendar, run, closure->external ? STATUS_EXTERNAL : STATUS_BLOCKED);
	}
	return calendar;
}

PG_FUNCTION_INFO_V1(stay_calendar);
Datum
stay_calendar(PG_FUNCTION_ARGS)
{
	int64 listing_id = DatumGetInt64(required_argument(fcinfo, 0, "listing_id"));
	Nights nights = nights_argument(fcinfo, 1);
	ListingReader *reader = reader_open();
	Listing listing;
	Calendar calendar;
	LocalTime now;
	List *rates;

	/* From the night before, since leaving on a date means staying that night. */
	read_listing(reader, listing_id, &listing);
	calendar = read_calendar(reader, &listing, (Nights){nights.first - 1, nights.end});
	rates = read_rates(reader, &listing, nights);
	reader_close(reader);
	now = zone_local_time(zone_lookup(listing.time_zone), clock_now());

	InitMaterializedSRF(fcinfo, 0);
	for (DateADT night = nights.first; night < nights.end; night++)
	{
		int i = night - calendar.nights.first;
		const Rate *rate = rate_on(&listing, rates, night);
		bool can_arrive = !calendar.denied[i] &&
						  can_arrive_on(&listing, &rate->rules, night) &&
						  check_notice(&listing, night, now) == OUTCOME_OK;
		bool can_depart = !calendar.denied[i - 1] && !rate->rules.closed_to_departure;
		Row row = {{DateADTGetDatum(night),
					CStringGetTextDatum(status_names[calendar.status[i]]),
					Int64GetDatum(rate->price), Int32GetDatum(rate->rules.min_nights),
					Int32GetDatum(rate->rules.max_nights), BoolGetDatum(can_arrive),
					BoolGetDatum(can_depart)}};

		result_append(fcinfo, &row);
	}
	return (Datum) 0;
}
