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
	int64 total;
	const char *currency;
	TimestampTz expires_at; /* infinity if it does not expire */
} Booking;

extern int64 booking_new_id(int64 listing_id);
extern void booking_insert(const Booking *booking, const Request *request,
						   const Listing *listing, List *rates, const Price *price);
extern bool booking_find_by_key(const Request *request, Booking *booking);
extern bool guest_has_holds(int64 guest_id, int64 count);
extern GuardResult guest_guard_take(int64 guest_id);
extern void booking_emit(const char *event, const Booking *booking);

#endif
