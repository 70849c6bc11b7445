/*
 * reader.c
 *		Reading listings, their rates, taxes and closures; see listing.h.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "core/compat.h"
#include "core/errors.h"
#include "core/settings.h"
#include "listing/listing.h"
#include "nightset/nightset.h"

enum
{
	COL_LISTING_ID,
	COL_HOST_ID,
	COL_LONGITUDE,
	COL_LATITUDE,
	COL_STATUS,
	COL_INSTANT_BOOK,
	COL_TIME_ZONE,
	COL_CURRENCY,
	COL_POLICY,
	COL_ROOM_TYPE,
	COL_RATING,
	COL_NIGHTLY_PRICE,
	COL_MIN_NIGHTS,
	COL_MAX_NIGHTS,
	COL_ARRIVAL_DAYS,
	COL_CHECK_IN_TIME,
	COL_CUTOFF,
	COL_WINDOW,
	COL_PREP_NIGHTS,
	COL_MAX_GUESTS,
	COL_GUESTS_INCLUDED,
	COL_CLEANING_FEE,
	COL_EXTRA_GUEST_FEE,
	COL_WEEKLY_DISCOUNT,
	COL_MONTHLY_DISCOUNT,
	COL_GUEST_FEE,
	COL_HOST_FEE,
	COL_HOLD_TTL,
	COL_AMENITIES
};

static Table listing_table = {"listing",
							  {"listing_id",
							   "host_id",
							   "longitude",
							   "latitude",
							   "status",
							   "instant_book",
							   "time_zone",
							   "currency",
							   "cancellation_policy",
							   "room_type",
							   "rating",
							   "nightly_price",
							   "min_nights",
							   "max_nights",
							   "arrival_days",
							   "check_in_time",
							   "same_day_cutoff",
							   "booking_window_days",
							   "prep_nights",
							   "max_guests",
							   "guests_included",
							   "cleaning_fee",
							   "extra_guest_fee",
							   "weekly_discount_percent",
							   "monthly_discount_percent",
							   "guest_fee_percent",
							   "host_fee_percent",
							   "hold_ttl",
							   "amenities"}};

enum
{
	RATE_FIRST_NIGHT,
	RATE_END_NIGHT,
	RATE_PRICE,
	RATE_MIN_NIGHTS,
	RATE_MAX_NIGHTS,
	RATE_CLOSED_TO_ARRIVAL,
	RATE_CLOSED_TO_DEPARTURE
};

static Table rate_table = {"rate",
						   {"first_night", "end_night", "price", "min_nights",
							"max_nights", "closed_to_arrival", "closed_to_departure"}};

enum
{
	TAX_NAME,
	TAX_PERCENT,
	TAX_PER_NIGHT,
	TAX_PER_GUEST_NIGHT
};

static Table tax_table = {"tax", {"name", "percent", "per_night", "per_guest_night"}};

enum
{
	CLOSURE_SOURCE,
	CLOSURE_NIGHTS
};

static Table closure_table = {"closure", {"source", "nights"}};
static Table guard_table = {"listing_guard", {"listing_id", "version"}};

ListingReader *
reader_open(void)
{
	ListingReader *reader = palloc0(sizeof(ListingReader));

	reader->context = CurrentMemoryContext;
	return reader;
}

void
reader_close(ListingReader *reader)
{
	scan_close(reader->by_id);
	scan_close(reader->by_place);
	scan_close(reader->rates);
	scan_close(reader->taxes);
	scan_close(reader->occupancy);
	scan_close(reader->closures);
	pfree(reader);
}

static RowScan *
reuse_scan(ListingReader *reader, RowScan **scan, Table *table, const char *index)
{
	if (*scan == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(reader->context);

		*scan = scan_open(table, index);
		MemoryContextSwitchTo(caller);
	}
	scan_reset(*scan);
	return *scan;
}

/* Starts one of the reader's scans on a listing's rows. */
RowScan *
reader_scan(ListingReader *reader, RowScan **scan, Table *table, const char *index,
			int64 listing_id)
{
	scan_where(reuse_scan(reader, scan, table, index), 1, BTEqualStrategyNumber,
			   Int64GetDatum(listing_id));
	return *scan;
}

static Datum
value_or(RowScan *scan, int column, Datum otherwise)
{
	return scan_is_null(scan, column) ? otherwise : scan_value(scan, column);
}

static char *
string_value(RowScan *scan, int column)
{
	return scan_is_null(scan, column) ? NULL
									  : TextDatumGetCString(scan_value(scan, column));
}

static int64
ppm_value(RowScan *scan, int column)
{
	return scan_is_null(scan, column) ? UNSET
									  : percent_to_ppm(scan_value(scan, column));
}

static int32
seconds_value(RowScan *scan, int column)
{
	return DatumGetTimeADT(value_or(scan, column, TimeADTGetDatum(USECS_PER_DAY))) /
		   USECS_PER_SEC;
}

static uint8
weekdays_value(RowScan *scan, int column)
{
	ArrayType *days;
	uint8 mask = 0;

	if (scan_is_null(scan, column))
		return 0x7F;
	days = DatumGetArrayTypeP(scan_value(scan, column));
	for (int i = 0; i < ARR_DIMS(days)[0]; i++)
		mask |= 1 << (((int32 *) ARR_DATA_PTR(days))[i] - 1);
	return mask;
}

static void
decode_listing(RowScan *scan, Listing *listing)
{
	int64 rating = ppm_value(scan, COL_RATING);

	*listing = (Listing){
		.id = DatumGetInt64(scan_value(scan, COL_LISTING_ID)),
		.host_id = DatumGetInt64(scan_value(scan, COL_HOST_ID)),
		.position = {DatumGetFloat8(scan_value(scan, COL_LONGITUDE)),
					 DatumGetFloat8(scan_value(scan, COL_LATITUDE))},
		.listed = strcmp(string_value(scan, COL_STATUS), "listed") == 0,
		.instant_book = DatumGetBool(scan_value(scan, COL_INSTANT_BOOK)),
		.time_zone = string_value(scan, COL_TIME_ZONE),
		.currency = string_value(scan, COL_CURRENCY),
		.cancellation_policy = string_value(scan, COL_POLICY),
		.room_type = string_value(scan, COL_ROOM_TYPE),
		.rating = rating == UNSET ? UNSET : rating / 100,
		.base.price = DatumGetInt64(scan_value(scan, COL_NIGHTLY_PRICE)),
		.base.rules.min_nights = DatumGetInt32(scan_value(scan, COL_MIN_NIGHTS)),
		.base.rules.max_nights = DatumGetInt32(scan_value(scan, COL_MAX_NIGHTS)),
		.arrival_days = weekdays_value(scan, COL_ARRIVAL_DAYS),
		.check_in_time = seconds_value(scan, COL_CHECK_IN_TIME),
		.same_day_cutoff = seconds_value(scan, COL_CUTOFF),
		.booking_window_days = DatumGetInt32(scan_value(scan, COL_WINDOW)),
		.prep_nights = DatumGetInt32(scan_value(scan, COL_PREP_NIGHTS)),
		.max_guests = DatumGetInt32(scan_value(scan, COL_MAX_GUESTS)),
		.guests_included = DatumGetInt32(scan_value(scan, COL_GUESTS_INCLUDED)),
		.cleaning_fee = DatumGetInt64(scan_value(scan, COL_CLEANING_FEE)),
		.extra_guest_fee = DatumGetInt64(scan_value(scan, COL_EXTRA_GUEST_FEE)),
		.weekly_discount = ppm_value(scan, COL_WEEKLY_DISCOUNT),
		.monthly_discount = ppm_value(scan, COL_MONTHLY_DISCOUNT),
		.guest_fee = ppm_value(scan, COL_GUEST_FEE),
		.host_fee = ppm_value(scan, COL_HOST_FEE),
		.hold_ttl = scan_is_null(scan, COL_HOLD_TTL)
						? UNSET
						: interval_microseconds(
							  DatumGetIntervalP(scan_value(scan, COL_HOLD_TTL)))};
}

static void
report_unknown_listing(int64 id)
{
	ereport(ERROR, errcode(ERRCODE_STAY_UNKNOWN_ID),
			errmsg("listing %lld does not exist", (long long) id));
}

void
read_listing(ListingReader *reader, int64 id, Listing *listing)
{
	reader->current =
		reader_scan(reader, &reader->by_id, &listing_table, "listing_pkey", id);
	if (!scan_next(reader->current))
		report_unknown_listing(id);
	decode_listing(reader->current, listing);
}

/* Has read_next_listing() return the listings at these places, in their order. */
void
read_listings_in(ListingReader *reader, PlaceRange places)
{
	RowScan *scan =
		reuse_scan(reader, &reader->by_place, &listing_table, "listing_place");

	scan_where(scan, 1, BTGreaterEqualStrategyNumber, Int64GetDatum(places.first));
	scan_where(scan, 1, BTLessStrategyNumber, Int64GetDatum(places.end));
}

bool
read_next_listing(ListingReader *reader, Listing *listing)
{
	reader->current = reader->by_place;
	if (!scan_next(reader->current))
		return false;
	decode_listing(reader->current, listing);
	return true;
}

/* Those of the listing read last, valid until the next is. */
ArrayType *
read_amenities(ListingReader *reader)
{
	return DatumGetArrayTypeP(scan_value(reader->current, COL_AMENITIES));
}

/* The Rates that touch these nights, in order, with the listing's values filled in. */
List *
read_rates(ListingReader *reader, const Listing *listing, Nights nights)
{
	RowScan *scan =
		reader_scan(reader, &reader->rates, &rate_table, "rate_pkey", listing->id);
	const Rate *base = &listing->base;
	List *rates = NIL;

	scan_where(scan, 2, BTGreaterStrategyNumber, DateADTGetDatum(nights.first));
	while (scan_next(scan) &&
		   DatumGetDateADT(scan_value(scan, RATE_FIRST_NIGHT)) < nights.end)
	{
		Rate *rate = palloc(sizeof(Rate));

		*rate = (Rate){
			.nights = {DatumGetDateADT(scan_value(scan, RATE_FIRST_NIGHT)),
					   DatumGetDateADT(scan_value(scan, RATE_END_NIGHT))},
			.price =
				DatumGetInt64(value_or(scan, RATE_PRICE, Int64GetDatum(base->price))),
			.rules.min_nights = DatumGetInt32(
				value_or(scan, RATE_MIN_NIGHTS, Int32GetDatum(base->rules.min_nights))),
			.rules.max_nights = DatumGetInt32(
				value_or(scan, RATE_MAX_NIGHTS, Int32GetDatum(base->rules.max_nights))),
			.rules.closed_to_arrival = DatumGetBool(
				value_or(scan, RATE_CLOSED_TO_ARRIVAL, BoolGetDatum(false))),
			.rules.closed_to_departure = DatumGetBool(
				value_or(scan, RATE_CLOSED_TO_DEPARTURE, BoolGetDatum(false)))};
		rates = lappend(rates, rate);
	}
	return rates;
}

/* The listing's Taxes, by name. */
List *
read_taxes(ListingReader *reader, int64 listing_id)
{
	RowScan *scan =
		reader_scan(reader, &reader->taxes, &tax_table, "tax_pkey", listing_id);
	List *taxes = NIL;

	while (scan_next(scan))
	{
		Tax *tax = palloc(sizeof(Tax));

		*tax = (Tax){string_value(scan, TAX_NAME), ppm_value(scan, TAX_PERCENT),
					 DatumGetInt64(scan_value(scan, TAX_PER_NIGHT)),
					 DatumGetInt64(scan_value(scan, TAX_PER_GUEST_NIGHT))};
		taxes = lappend(taxes, tax);
	}
	return taxes;
}

List *
read_closures(ListingReader *reader, int64 listing_id)
{
	RowScan *scan = reader_scan(reader, &reader->closures, &closure_table,
								"closure_pkey", listing_id);
	List *closures = NIL;

	while (scan_next(scan))
	{
		Closure *closure = palloc(sizeof(Closure));

		closure->external = *string_value(scan, CLOSURE_SOURCE) != '\0';
		closure->nights =
			(NightSet *) PG_DETOAST_DATUM_COPY(scan_value(scan, CLOSURE_NIGHTS));
		closures = lappend(closures, closure);
	}
	return closures;
}

GuardResult
listing_guard_take(int64 listing_id)
{
	GuardResult result = guard_take(&guard_table, "listing_guard_pkey", listing_id);

	if (result == GUARD_MISSING)
		report_unknown_listing(listing_id);
	return result;
}

PG_FUNCTION_INFO_V1(stay_lock_listing);
Datum
stay_lock_listing(PG_FUNCTION_ARGS)
{
	int64 listing_id = DatumGetInt64(required_argument(fcinfo, 0, "listing_id"));

	writes_begin();
	listing_guard_take(listing_id);
	writes_end();
	PG_RETURN_VOID();
}
