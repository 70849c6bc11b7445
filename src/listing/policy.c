/*
 * policy.c
 *		The deadlines of cancellation policies.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "listing/listing.h"

enum
{
	COL_NOTICE,
	COL_GRACE
};

static Table policy_table = {"policy", {"notice", "grace"}};

/* Days count back on the listing's wall clock, and hours as they elapse. */
static TimestampTz
before_check_in(const Listing *listing, DateADT check_in, const Interval *notice)
{
	LocalTime local = {check_in - notice->day, listing->check_in_time};

	return zone_instant(zone_lookup(listing->time_zone), local) - notice->time;
}

/* Until when could a booking made now be cancelled for free?  False if not at all. */
bool
free_cancellation_until(const Listing *listing, DateADT check_in, TimestampTz *until)
{
	RowScan *scan = scan_open(&policy_table, "policy_pkey");
	TimestampTz now = clock_now();
	bool in_time;

	scan_where(scan, 1, BTEqualStrategyNumber,
			   CStringGetTextDatum(listing->cancellation_policy));
	if (!scan_next(scan))
		elog(ERROR, "cancellation policy \"%s\" is missing",
			 listing->cancellation_policy);

	*until = before_check_in(listing, check_in,
							 DatumGetIntervalP(scan_value(scan, COL_NOTICE)));
	in_time = now <= *until;
	if (!scan_is_null(scan, COL_GRACE))
		*until =
			now + interval_microseconds(DatumGetIntervalP(scan_value(scan, COL_GRACE)));

	scan_close(scan);
	return in_time;
}
