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

typedef struct PriceLine
{
	const char *kind;
	const char *label;
	int64 amount;
} PriceLine;

typedef struct Price
{
	int64 total;
	int64 host_fee; /* taken from the host's share, so not a line */
	int nlines;
	PriceLine lines[5 + MAX_TAXES];
} Price;

extern void price_stay(const Listing *listing, List *rates, const Settings *settings,
					   const Stay *stay, Price *price);
extern Jsonb *price_lines(const Price *price);

#endif
