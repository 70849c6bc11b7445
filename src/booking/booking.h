/*
 * booking.h
 *		The rows of bookings, as far as C reads and writes them.
 */
#ifndef STAY_BOOKING_H
#define STAY_BOOKING_H

#include "listing/price.h"

/* The arguments of a hold. */
typedef struct Request
{
	text *key;
	int64 listing_id;
	int64 guest_id;
	Stay stay;
	bool has_expected_total;
	int64 expected_total;
	const char *currency; /* to pay in, or NULL for the listing's */
} Request;

/* What a call's result and an event tell of a booking. */
typedef struct Booking
{
	int64 id;
	int64 listing_id;
	int64 guest_id;
	int64 host_id;
	Nights nights;
	const char *state;
	int64 total; /* in the currency that the guest pays in */
	const char *currency;
	TimestampTz expires_at; /* infinity if it does not expire */
	TimestampTz ends_at;	/* infinity unless it is confirmed */
} Booking;

/* What a hold freezes, besides what it takes from the listing as it is. */
typedef struct Offer
{
	List *rates;
	Terms terms;
	Price price;
	ExchangeRate rate; /* from the listing's currency to the guest's */
} Offer;

/* booking.c */
extern int64 booking_new_id(int64 listing_id);
extern void booking_insert(const Booking *booking, const Request *request,
						   const Listing *listing, const Offer *offer);
extern bool booking_find_by_key(const Request *request, Booking *booking);
extern bool guest_has_holds(int64 guest_id, int64 count);
extern GuardResult guest_guard_take(int64 guest_id);
extern void booking_emit(const char *event, const Booking *booking);
extern Booking booking_of_row(HeapTupleHeader row);

/* states.c */
extern HeapTupleHeader booking_lock(int64 id);
extern HeapTupleHeader booking_move(HeapTupleHeader given, const char *to,
									NullableDatum expires_at);

/* hold.c */
extern Row booking_result(const Booking *booking);

#endif
