/*
 * price.h
 *		What a stay costs.  The only place where a price is worked out.
 *
 * Each line is rounded once, and the total is their sum.  The limits on a
 * listing keep every figure here below 2^61.
 */
#ifndef STAY_PRICE_H
#define STAY_PRICE_H

#include "utils/jsonb.h"

#include "core/settings.h"
#include "listing/rules.h"
#include "money/money.h"

/* All that goes into a price but the nights.  A booking freezes them. */
typedef struct Terms
{
	int64 cleaning_fee;
	int64 extra_guest_fee;
	int32 guests_included;
	int32
		weekly_discount; /* these four in parts per million; a discount can be UNSET */
	int32 monthly_discount;
	int32 guest_fee;
	int32 host_fee;
	ArrayType *taxes;
} Terms;

typedef struct PriceLine
{
	const char *kind;
	const char *label;
	int64 amount;
} PriceLine;

#define MAX_PRICE_LINES (7 + MAX_TAXES)

typedef struct Price
{
	int64 total;
	int64 host_fee; /* taken from the host's share, so not a line */
	int nlines;
	PriceLine lines[MAX_PRICE_LINES];
} Price;

/* price.c */
extern Terms listing_terms(const Listing *listing, const Settings *settings);
extern void price_stay(const Listing *listing, List *rates, const Settings *settings,
					   const Stay *stay, Price *price);
extern void price_altered(const Terms *terms, int64 nightly, int32 nights, int32 guests,
						  int64 forfeit, int64 most, Price *price);
extern void price_kept(const Terms *terms, int64 accommodation, int32 spent_nights,
					   int32 guests, Price *price);
extern void price_convert(Price *price, ExchangeRate rate);

/* price_sql.c */
extern ArrayType *nightly_prices(const Listing *listing, List *rates, Nights nights);
extern Jsonb *price_lines(const Price *price);
extern void price_read_lines(Jsonb *lines, Price *price);
extern Datum terms_datum(const Terms *terms, Oid type);

#endif
