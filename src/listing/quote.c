/*
 * quote.c
 *		stay.quote(), and the decision that holds and search share with it.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "core/errors.h"
#include "core/result.h"
#include "listing/quote.h"

/* The arguments check_in and check_out, the first of which has this number. */
Nights
stay_dates_argument(FunctionCallInfo fcinfo, int check_in)
{
	Nights nights;

	nights.first = DatumGetDateADT(required_argument(fcinfo, check_in, "check_in"));
	nights.end = DatumGetDateADT(required_argument(fcinfo, check_in + 1, "check_out"));

	if (DATE_NOT_FINITE(nights.first) || DATE_NOT_FINITE(nights.end))
		ereport(ERROR, errcode(ERRCODE_STAY_INVALID_DATES),
				errmsg("a stay needs finite dates, not %s to %s",
					   date_to_iso(nights.first), date_to_iso(nights.end)));
	if (nights.end <= nights.first)
		ereport(ERROR, errcode(ERRCODE_STAY_INVALID_DATES),
				errmsg("check_out %s is not after check_in %s", date_to_iso(nights.end),
					   date_to_iso(nights.first)));
	return nights;
}

int32
guests_argument(FunctionCallInfo fcinfo, int number)
{
	int32 guests = DatumGetInt32(required_argument(fcinfo, number, "guests"));

	if (guests < 1)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("guests must be at least 1, not %d", guests));
	return guests;
}

/* The currency that the guest wants to pay in, or NULL for the listing's. */
const char *
currency_argument(FunctionCallInfo fcinfo, int number)
{
	return PG_ARGISNULL(number) ? NULL
								: currency_check(optional_string(fcinfo, number));
}

/* Can the stay be booked now?  If not, the first reason why. */
Outcome
quote_check(ListingReader *reader, const Listing *listing, const Stay *stay,
			Quote *quote)
{
	Nights nights = stay->nights;
	const DateRules *arrival;
	Outcome outcome;

	if (!nights_are_free(reader, listing->id, nights, listing->prep_nights, NO_BOOKING,
						 &quote->any_expired))
		return OUTCOME_UNAVAILABLE;
	if (!listing->listed)
		return OUTCOME_UNLISTED;
	outcome =
		check_notice(listing, nights.first,
					 zone_local_time(zone_lookup(listing->time_zone), clock_now()));
	if (outcome != OUTCOME_OK)
		return outcome;
	if (stay->guests > listing->max_guests)
		return OUTCOME_TOO_MANY_GUESTS;

	quote->rates = read_rates(reader, listing, (Nights){nights.first, nights.end + 1});
	arrival = &rate_on(listing, quote->rates, nights.first)->rules;
	if (!can_arrive_on(listing, arrival, nights.first))
		return OUTCOME_CLOSED_TO_ARRIVAL;
	return check_date_rules(arrival, &rate_on(listing, quote->rates, nights.end)->rules,
							nights.end - nights.first);
}

PG_FUNCTION_INFO_V1(stay_quote);
Datum
stay_quote(PG_FUNCTION_ARGS)
{
	enum
	{
		OUTCOME,
		TOTAL,
		CURRENCY,
		LINES,
		FREE_UNTIL
	};
	int64 listing_id = DatumGetInt64(required_argument(fcinfo, 0, "listing_id"));
	Stay stay = {stay_dates_argument(fcinfo, 1), guests_argument(fcinfo, 3)};
	const char *currency = currency_argument(fcinfo, 4);
	ListingReader *reader = reader_open();
	Row row = {.nulls = {[TOTAL] = true, [LINES] = true, [FREE_UNTIL] = true}};
	Listing listing;
	Quote quote;
	Outcome outcome;

	read_listing(reader, listing_id, &listing);
	outcome = quote_check(reader, &listing, &stay, &quote);
	row.values[OUTCOME] = CStringGetTextDatum(outcome_name(outcome));
	row.values[CURRENCY] = CStringGetTextDatum(currency ? currency : listing.currency);

	if (outcome == OUTCOME_OK)
	{
		Settings settings;
		Price price;
		TimestampTz until = 0;

		settings_read(&settings);
		price_stay(&listing, quote.rates, &settings, &stay, &price);
		if (currency)
			price_convert(&price, exchange_rate(listing.currency, currency));
		row.values[TOTAL] = Int64GetDatum(price.total);
		row.values[LINES] = JsonbPGetDatum(price_lines(&price));
		row.nulls[TOTAL] = row.nulls[LINES] = false;
		row.nulls[FREE_UNTIL] =
			!free_cancellation_until(&listing, stay.nights.first, &until);
		row.values[FREE_UNTIL] = TimestampTzGetDatum(until);
	}

	reader_close(reader);
	return result_row(fcinfo, &row);
}
