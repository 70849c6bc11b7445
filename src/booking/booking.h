/*
 * booking.h
 *		The rows of bookings, as far as C reads and writes them.
 */
#ifndef STAY_BOOKING_H
#define STAY_BOOKING_H

#include "listing/price.h"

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
extern void booking_insert(const Booking *booking, const Listing *listing, int32 guests,
						   List *rates, const Price *price);
extern void booking_read(int64 id, Booking *booking);
extern bool guest_has_holds(int64 guest_id, int64 count);
extern GuardResult guest_guard_take(int64 guest_id);
extern void booking_emit(const char *event, const Booking *booking);

#endif
