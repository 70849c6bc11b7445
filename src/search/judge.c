/*
 * judge.c
 *		Judging one listing, as it is in the tables, against a search.
 */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/float.h"

#include "core/errors.h"
#include "listing/quote.h"
#include "search/search.h"

static void
unit_vector(Point position, double *vector)
{
	double longitude = position.x * RADIANS_PER_DEGREE;
	double latitude = position.y * RADIANS_PER_DEGREE;

	vector[0] = cos(latitude) * cos(longitude);
	vector[1] = cos(latitude) * sin(longitude);
	vector[2] = sin(latitude);
}

/* The middle of the area's box; of several polygons, the mean of their middles. */
void
find_centre(Search *search)
{
	double *centre = search->centre;
	double length;

	for (int i = 0; i < search->area.npolygons; i++)
	{
		const BOX *box = &search->area.polygons[i].box;
		double middle[3];

		unit_vector(
			(Point){(box->low.x + box->high.x) / 2, (box->low.y + box->high.y) / 2},
			middle);
		for (int axis = 0; axis < 3; axis++)
			centre[axis] += middle[axis];
	}

	length = hypot(hypot(centre[0], centre[1]), centre[2]);
	for (int axis = 0; axis < 3 && length > 0; axis++)
		centre[axis] /= length;
}

/* The chord to the centre, which sorts as the great circle does, in about mm. */
int64
distance_key(const Search *search, Point position)
{
	double vector[3], square = 0;

	unit_vector(position, vector);
	for (int axis = 0; axis < 3; axis++)
	{
		double difference = vector[axis] - search->centre[axis];

		square += difference * difference;
	}
	return llround(sqrt(square) * 6.371e9);
}

/* To be asked only for a listing that qualifies in all but its price. */
Conversion *
conversion_from(Search *search, const char *currency)
{
	MemoryContext caller;
	Conversion *conversion;
	ListCell *cell;

	foreach(cell, search->conversions)
	{
		conversion = lfirst(cell);
		if (strcmp(conversion->currency, currency) == 0)
			return conversion;
		if (search->currency == NULL)
			ereport(ERROR, errcode(ERRCODE_STAY_MIXED_CURRENCIES),
					errmsg("cannot compare prices in %s and %s",
						   strcmp(currency, conversion->currency) < 0
							   ? currency
							   : conversion->currency,
						   strcmp(currency, conversion->currency) < 0
							   ? conversion->currency
							   : currency),
					errhint("Give the search a currency to convert them into."));
	}

	caller = MemoryContextSwitchTo(search->context);
	conversion = palloc(sizeof(Conversion));
	conversion->term = NO_TERM;
	conversion->currency = pstrdup(currency);
	conversion->rate =
		exchange_rate(currency, search->currency ? search->currency : currency);
	search->conversions = lappend(search->conversions, conversion);
	MemoryContextSwitchTo(caller);
	return conversion;
}

/*
 * Converts a nightly price, and says whether it is within the bounds.  One that
 * would overflow counts as the highest, so that it fails nobody's search.
 */
bool
price_qualifies(const Search *search, const Conversion *conversion, int64 *price)
{
	ExchangeRate rate = conversion->rate;

	if ((int128) *price * rate.numerator >= (int128) PG_INT64_MAX * rate.denominator)
		*price = PG_INT64_MAX;
	else
		*price = money_scale(*price, rate.numerator, rate.denominator);
	return search->min_price <= *price && *price <= search->max_price;
}

static bool
has_amenity(ListingReader *reader, const char *name)
{
	Datum *amenities;
	int count;

	deconstruct_array(read_amenities(reader), TEXTOID, -1, false, TYPALIGN_INT,
					  &amenities, NULL, &count);
	for (int i = 0; i < count; i++)
		if (strcmp(TextDatumGetCString(amenities[i]), name) == 0)
			return true;
	return false;
}

static bool
has_wanted(const Search *search, const Listing *listing)
{
	ListCell *cell;

	foreach(cell, search->wanted)
	{
		const Wanted *wanted = lfirst(cell);

		if (wanted->kind == TERM_AMENITY
				? !has_amenity(search->reader, wanted->name)
				: !listing->room_type || strcmp(listing->room_type, wanted->name) != 0)
			return false;
	}
	return true;
}

/* Counts the listing that the reader read last, and offers it, if it qualifies. */
void
judge_listing(Search *search, const Listing *listing)
{
	int64 key = listing->base.price;
	Quote quote;

	if (!listing->listed || search->stay.guests > listing->max_guests ||
		!area_contains(&search->area, listing->position) ||
		!has_wanted(search, listing))
		return;
	if (search->has_dates &&
		quote_check(search->reader, listing, &search->stay, &quote) != OUTCOME_OK)
		return;
	if (search->uses_price &&
		!price_qualifies(search, conversion_from(search, listing->currency), &key))
		return;

	if (search->page.order == ORDER_BEST)
		key = best_rank(listing);
	else if (search->page.order == ORDER_RATING)
		key = rating_rank(listing);
	else if (search->page.order == ORDER_DISTANCE)
		key = distance_key(search, listing->position);

	search->matches++;
	page_offer(&search->page, key, listing->id);
}
