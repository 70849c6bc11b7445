/*
 * search.h
 *		One search in progress.
 *
 * A listing is judged in one of two ways.  Nearly all are judged in their tile,
 * 64 at a time.  Those that a tile cannot answer for (changed since it was
 * packed, not packed at all, or busy beyond its horizon) are judged one by one,
 * by the code behind stay.quote().  The two ways must agree on every listing.
 */
#ifndef STAY_SEARCH_H
#define STAY_SEARCH_H

#include "listing/changes.h"
#include "listing/rules.h"
#include "money/money.h"
#include "search/area.h"
#include "search/page.h"
#include "search/tile.h"

/* A room type or an amenity that a listing must have. */
typedef struct Wanted
{
	TermKind kind;
	char *name;
	int64 id; /* or NO_TERM */
} Wanted;

/* How the prices in one currency compare with the search's. */
typedef struct Conversion
{
	int64 term; /* NO_TERM until a tile has shown it */
	const char *currency;
	ExchangeRate rate;
} Conversion;

/* The time in one zone. */
typedef struct ZoneTime
{
	int64 term;
	LocalTime now;
} ZoneTime;

typedef struct Search
{
	/* what was asked */
	Area area;
	bool has_dates;
	Stay stay;
	bool uses_price; /* for bounds or for the order */
	int64 min_price;
	int64 max_price;
	const char *currency; /* or NULL */
	List *wanted;

	/* on the way */
	MemoryContext context; /* for what must outlast a tile or a listing */
	ListingReader *reader;
	TimestampTz now;
	double centre[3];
	List *conversions;
	List *zone_times;
	ChangeList changes;

	/* what was found */
	int64 matches;
	ResultPage page;
} Search;

/* judge.c */
extern void find_centre(Search *search);
extern int64 distance_key(const Search *search, Point position);
extern Conversion *conversion_from(Search *search, const char *currency);
extern bool price_qualifies(const Search *search, const Conversion *conversion,
							int64 *price);
extern void judge_listing(Search *search, const Listing *listing);

/* sift.c */
extern void sift_tile(Search *search, RowScan *tile, const TileListings *head,
					  Slots changed);

/* gather.c */
extern void gather_matches(Search *search);

#endif
