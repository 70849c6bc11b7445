/*
 * hold.c
 *		stay.hold().
 *
 * A hold decides first, with no lock, so a refusal or a retry writes nothing
 * and waits for nobody.  Only a hold that would succeed takes the guards, and
 * it decides again only if one of them has moved since its snapshot.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "booking/booking.h"
#include "core/errors.h"
#include "core/keys.h"
#include "core/result.h"
#include "listing/quote.h"

typedef struct Request
{
	IdempotencyKey key;
	int64 listing_id;
	int64 guest_id;
	Stay stay;
	bool has_expected_total;
	int64 expected_total;
} Request;

typedef struct Decision
{
	Outcome outcome;
	bool is_retry;
	int64 booking_id; /* of a retry */
	Listing listing;
	Settings settings;
	Quote quote;
	Price price;
} Decision;

static void
read_request(FunctionCallInfo fcinfo, Request *request)
{
	request->key.key = key_argument(fcinfo, 0, "idempotency_key");
	request->listing_id = DatumGetInt64(required_argument(fcinfo, 1, "listing_id"));
	request->guest_id = DatumGetInt64(required_argument(fcinfo, 2, "guest_id"));
	request->stay.nights = stay_dates_argument(fcinfo, 3);
	request->stay.guests = guests_argument(fcinfo, 5);
	request->has_expected_total = !PG_ARGISNULL(6);
	request->expected_total = PG_ARGISNULL(6) ? 0 : PG_GETARG_INT64(6);

	/* This text is stored, and a retry after an upgrade must produce it again. */
	request->key.person_id = request->guest_id;
	request->key.request = psprintf(
		"hold(%lld,%s,%s,%d,%s)", (long long) request->listing_id,
		date_to_iso(request->stay.nights.first), date_to_iso(request->stay.nights.end),
		request->stay.guests,
		PG_ARGISNULL(6) ? "" : psprintf("%lld", (long long) request->expected_total));
}

static Outcome
decide_new(ListingReader *reader, const Request *request, Decision *decision)
{
	Listing *listing = &decision->listing;
	Outcome outcome;

	read_listing(reader, request->listing_id, listing);
	outcome = quote_check(reader, listing, &request->stay, &decision->quote);
	if (outcome != OUTCOME_OK)
		return outcome;

	settings_read(&decision->settings);
	price_stay(listing, decision->quote.rates, read_taxes(reader, listing->id),
			   &decision->settings, &request->stay, &decision->price);
	if (request->has_expected_total && request->expected_total != decision->price.total)
		return OUTCOME_PRICE_CHANGED;
	if (guest_has_holds(request->guest_id,
						decision->settings.values[SETTING_MAX_OPEN_HOLDS]))
		return OUTCOME_TOO_MANY_HOLDS;
	return OUTCOME_OK;
}

/* Decides under the active snapshot.  True if a new booking is called for. */
static bool
decide(const Request *request, Decision *decision)
{
	ListingReader *reader;

	decision->outcome = OUTCOME_OK;
	decision->is_retry = key_find(&request->key, &decision->booking_id);
	if (decision->is_retry)
		return false;

	reader = reader_open();
	decision->outcome = decide_new(reader, request, decision);
	reader_close(reader);
	return decision->outcome == OUTCOME_OK;
}

/* Takes the guards.  True if a new booking is still called for. */
static bool
lock_and_recheck(const Request *request, Decision *decision)
{
	GuardResult guest = guest_guard_take(request->guest_id);
	GuardResult listing = listing_guard_take(request->listing_id);

	if (guest == GUARD_UNCHANGED && listing == GUARD_UNCHANGED)
		return true;
	writes_refresh();
	return decide(request, decision);
}

static void
write_hold(const Request *request, const Decision *decision, Booking *booking)
{
	const Listing *listing = &decision->listing;
	int64 ttl = listing->hold_ttl != UNSET
					? listing->hold_ttl
					: decision->settings.values[SETTING_HOLD_TTL];
	Occupancy occupancy;

	*booking = (Booking){.id = booking_new_id(listing->id),
						 .listing_id = listing->id,
						 .guest_id = request->guest_id,
						 .host_id = listing->host_id,
						 .nights = request->stay.nights,
						 .state = "hold",
						 .total = decision->price.total,
						 .currency = listing->currency,
						 .expires_at = clock_now() + ttl};
	occupancy = (Occupancy){.booking_id = booking->id,
							.nights = booking->nights,
							.prep_nights = listing->prep_nights,
							.expires_at = booking->expires_at};

	occupy(listing, &occupancy, decision->quote.any_expired);
	booking_insert(booking, listing, request->stay.guests, decision->quote.rates,
				   &decision->price);
	key_record(&request->key, booking->id);
	booking_emit("booking.held", booking);
}

/* The columns of stay.booking_result. */
enum
{
	OUTCOME,
	BOOKING_ID,
	STATE,
	TOTAL,
	CURRENCY,
	EXPIRES_AT
};

static Row
booking_row(const Booking *booking)
{
	bool expired = has_expired(booking->expires_at, clock_now());

	return (Row){{[OUTCOME] = CStringGetTextDatum(outcome_name(OUTCOME_OK)),
				  [BOOKING_ID] = Int64GetDatum(booking->id),
				  [STATE] = CStringGetTextDatum(expired ? "expired" : booking->state),
				  [TOTAL] = Int64GetDatum(booking->total),
				  [CURRENCY] = CStringGetTextDatum(booking->currency),
				  [EXPIRES_AT] = TimestampTzGetDatum(booking->expires_at)},
				 {[EXPIRES_AT] = TIMESTAMP_IS_NOEND(booking->expires_at)}};
}

/* A changed price comes back with the refusal, for the guest to agree to. */
static Row
refusal_row(const Decision *decision)
{
	bool priced = decision->outcome == OUTCOME_PRICE_CHANGED;

	return (Row){
		{[OUTCOME] = CStringGetTextDatum(outcome_name(decision->outcome)),
		 [TOTAL] = Int64GetDatum(priced ? decision->price.total : 0),
		 [CURRENCY] = CStringGetTextDatum(decision->listing.currency)},
		{[BOOKING_ID] = true, [STATE] = true, [TOTAL] = !priced, [EXPIRES_AT] = true}};
}

PG_FUNCTION_INFO_V1(stay_hold);
Datum
stay_hold(PG_FUNCTION_ARGS)
{
	Request request;
	Decision decision;
	Booking booking;
	Row row;

	read_request(fcinfo, &request);

	writes_begin();
	if (decide(&request, &decision) && lock_and_recheck(&request, &decision))
	{
		write_hold(&request, &decision, &booking);
		row = booking_row(&booking);
	}
	else if (decision.is_retry)
	{
		booking_read(decision.booking_id, &booking);
		row = booking_row(&booking);
	}
	else
		row = refusal_row(&decision);
	writes_end();

	return result_row(fcinfo, &row);
}
