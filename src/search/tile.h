/*
 * tile.h
 *		A tile: up to 64 neighbouring listings in one row, column by column.
 *
 * Tiles divide the places of place.h among themselves, with no gap.  A tile is
 * as its places were at some snapshot, and every later change to them is in the
 * change log.  So a tile and the log together are exact for any reader.
 *
 * A tile with no parts is unpacked: its listings have to be read from their
 * tables.  No tiles at all stand for one unpacked tile over every place.
 *
 * The layout is the machine's own.  Tiles are never dumped, and one of another
 * TILE_FORMAT counts as unpacked.
 */
#ifndef STAY_TILE_H
#define STAY_TILE_H

#include "listing/listing.h"
#include "search/slices.h"
#include "search/terms.h"

#define TILE_FORMAT 1
#define TILE_SLOTS 64

/* How many nights a tile knows, from its origin. */
#define TILE_HORIZON 400

/* The listings that have a term. */
typedef struct TileTerm
{
	int64 id;
	Slots slots;
} TileTerm;

/* What every search reads, with the columns that most of them need first. */
typedef struct TileListings
{
	int32 format;
	DateADT origin; /* a date that was nowhere in the future when it was packed */
	int32 nzones;
	int32 ncurrencies;
	Slots used;
	Slots has_rules;	  /* have TileRules */
	Slots beyond_horizon; /* have closed nights or rules that the tile lacks */

	Slots arrival_days[7];
	Slots max_guests[10];
	Slots min_nights[12];
	Slots max_nights[12];
	Slots booking_window_days[12];
	Slots best_rank[9];
	Slots rating_rank[9];
	Slots same_day_cutoff[17];
	Slots nightly_price[44];

	uint16 first_rule[TILE_SLOTS + 1]; /* a slot's rules end where the next begin */
	int64 ids[TILE_SLOTS];
	Point positions[TILE_SLOTS];
	TileTerm groups[FLEXIBLE_ARRAY_MEMBER]; /* the zones, then the currencies */
} TileListings;

/* Nights that are closed until a hold expires. */
typedef struct TileHold
{
	Nights nights;
	TimestampTz expires_at;
	Slots slot;
} TileHold;

/* A run of dates, counted from the origin, whose rules are not the listing's own. */
typedef struct TileRule
{
	uint64 first : 9;
	uint64 end : 9;
	uint64 min_nights : 12;
	uint64 max_nights : 12;
	uint64 closed_to_arrival : 1;
	uint64 closed_to_departure : 1;
} TileRule;

/* The parts after TileListings are arrays, and NULL when empty. */
typedef enum TilePart
{
	PART_LISTINGS,
	PART_CLOSED, /* Slots per night, with prep nights; the rest are open */
	PART_HOLDS,
	PART_RULES, /* by slot, then date */
	PART_TERMS, /* room types and amenities, by id */
	PART_COUNT
} TilePart;

/* A row of stay_internal.tile, to be written. */
typedef struct Tile
{
	PlaceRange places;
	DateADT refresh_on; /* when to pack it again even if nothing changes */
	BOX *bounds;		/* NULL if it has no listings */
	ArrayType *parts[PART_COUNT];
} Tile;

/* What a tile needs of a listing. */
typedef struct TileEntry
{
	int64 place;
	Listing listing;
	ArrayType *amenities;
} TileEntry;

/* Smaller ranks come first. */
static inline int
rating_rank(const Listing *listing)
{
	return listing->rating == UNSET ? 501 : 500 - listing->rating;
}

/* By rating, a new listing counting as 4.0, with a tenth more for instant book. */
static inline int
best_rank(const Listing *listing)
{
	return 510 - (listing->rating == UNSET ? 400 : listing->rating) -
		   (listing->instant_book ? 10 : 0);
}

/* pack.c */
extern DateADT tile_origin(void);
extern void tile_pack(ListingReader *reader, TermCache *terms, const TileEntry *entries,
					  int count, Tile *tile);
extern Tile tile_unpacked(PlaceRange places, DateADT refresh_on);

/* tiles.c */
extern bool tiles_exist(void);
extern RowScan *tiles_overlapping(const BOX *box);
extern bool tile_next(RowScan *scan);
extern PlaceRange tile_places(RowScan *scan);
extern const BOX *tile_bounds(RowScan *scan);
extern const void *tile_part(RowScan *scan, TilePart part, Size item_size, int *count);
extern bool tile_due_for_refresh(DateADT day, int64 *place);
extern PlaceRange tile_delete_at(int64 place);
extern void tile_insert(const Tile *tile);

#endif
