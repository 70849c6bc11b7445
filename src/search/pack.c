/*
 * pack.c
 *		Turning listings and their calendars into the parts of a tile.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "core/compat.h"
#include "listing/rules.h"
#include "nightset/nightset.h"
#include "search/area.h"
#include "search/tile.h"

/* A tile that lacks part of a calendar moves its horizon on after this many days. */
#define REFRESH_DAYS 30

typedef struct Packer
{
	ListingReader *reader;
	TermCache *dictionary;
	TileListings *head;
	Slots closed[TILE_HORIZON];
	int nclosed;

	/* growing arrays */
	StringInfoData zones;
	StringInfoData currencies;
	StringInfoData terms;
	StringInfoData holds;
	StringInfoData rules;
} Packer;

/* Yesterday in UTC: no zone's today is earlier. */
DateADT
tile_origin(void)
{
	return zone_local_time(zone_lookup("UTC"), clock_now()).day - 1;
}

static void
add_term(Packer *packer, StringInfo array, TermKind kind, const char *name, int slot)
{
	TileTerm term = {term_find_or_add(packer->dictionary, kind, name), SLOT(slot)};

	appendBinaryStringInfo(array, (char *) &term, sizeof(term));
}

static int
compare_terms(const void *left, const void *right)
{
	const TileTerm *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

/* Sorts an array of TileTerms and makes one of those with the same id. */
static int
merge_terms(StringInfo array)
{
	TileTerm *terms = (TileTerm *) array->data;
	int total = array->len / sizeof(TileTerm), count = 0;

	qsort(terms, total, sizeof(TileTerm), compare_terms);
	for (int i = 0; i < total; i++)
		if (count > 0 && terms[count - 1].id == terms[i].id)
			terms[count - 1].slots |= terms[i].slots;
		else
			terms[count++] = terms[i];

	array->len = count * sizeof(TileTerm);
	return count;
}

static void
pack_terms(Packer *packer, const TileEntry *entry, int slot)
{
	const Listing *listing = &entry->listing;
	Datum *amenities;
	int count;

	add_term(packer, &packer->zones, TERM_TIME_ZONE, listing->time_zone, slot);
	add_term(packer, &packer->currencies, TERM_CURRENCY, listing->currency, slot);
	if (listing->room_type)
		add_term(packer, &packer->terms, TERM_ROOM_TYPE, listing->room_type, slot);

	deconstruct_array(entry->amenities, TEXTOID, -1, false, TYPALIGN_INT, &amenities,
					  NULL, &count);
	for (int i = 0; i < count; i++)
		add_term(packer, &packer->terms, TERM_AMENITY,
				 TextDatumGetCString(amenities[i]), slot);
}

/* The same rules for any stay, in numbers that fit a tile. */
static DateRules
narrow_rules(DateRules rules)
{
	rules.min_nights = Min(rules.min_nights, MAX_STAY_NIGHTS + 1);
	rules.max_nights = Min(rules.max_nights, MAX_STAY_NIGHTS);
	return rules;
}

static void
pack_columns(TileListings *head, const Listing *listing, int slot)
{
	DateRules rules = narrow_rules(listing->base.rules);

	head->used |= SLOT(slot);
	head->ids[slot] = listing->id;
	head->positions[slot] = listing->position;
	slices_set(head->arrival_days, slot, listing->arrival_days);
	slices_set(head->max_guests, slot, listing->max_guests);
	slices_set(head->min_nights, slot, rules.min_nights);
	slices_set(head->max_nights, slot, rules.max_nights);
	slices_set(head->booking_window_days, slot, listing->booking_window_days);
	slices_set(head->same_day_cutoff, slot, listing->same_day_cutoff);
	slices_set(head->nightly_price, slot, listing->base.price);
	slices_set(head->best_rank, slot, best_rank(listing));
	slices_set(head->rating_rank, slot, rating_rank(listing));
}

/* The nights that the tile knows, counted from its origin.  Notes any later ones. */
static Nights
within_horizon(TileListings *head, Nights nights, int slot)
{
	if (nights.end - head->origin > TILE_HORIZON)
		head->beyond_horizon |= SLOT(slot);
	return (Nights){Max(nights.first - head->origin, 0),
					Min(nights.end - head->origin, TILE_HORIZON)};
}

static void
close_nights(Packer *packer, Nights nights, int slot)
{
	Nights known = within_horizon(packer->head, nights, slot);

	for (int night = known.first; night < known.end; night++)
		packer->closed[night] |= SLOT(slot);
	if (known.first < known.end)
		packer->nclosed = Max(packer->nclosed, known.end);
}

static void
pack_closed_nights(Packer *packer, const Listing *listing, int slot)
{
	Nights future = {packer->head->origin, DATEVAL_NOEND};
	ListCell *cell;

	foreach(cell, read_occupancy(packer->reader, listing->id, future))
	{
		const Occupancy *occupancy = lfirst(cell);
		TileHold hold = {nights_denied(occupancy, listing->prep_nights),
						 occupancy->expires_at, SLOT(slot)};

		if (occupancy->booked)
			close_nights(packer, hold.nights, slot);
		else
			appendBinaryStringInfo(&packer->holds, (char *) &hold, sizeof(hold));
	}

	foreach(cell, read_closures(packer->reader, listing->id))
	{
		const Closure *closure = lfirst(cell);
		Nights run = {.end = future.first};

		while (nightset_next_run(closure->nights, run.end, &run.first, &run.end))
			close_nights(packer, run, slot);
	}
}

static bool
same_rules(DateRules a, DateRules b)
{
	return a.min_nights == b.min_nights && a.max_nights == b.max_nights &&
		   a.closed_to_arrival == b.closed_to_arrival &&
		   a.closed_to_departure == b.closed_to_departure;
}

static void
pack_rules(Packer *packer, const Listing *listing, int slot)
{
	TileListings *head = packer->head;
	Nights future = {head->origin, DATEVAL_NOEND};
	ListCell *cell;

	foreach(cell, read_rates(packer->reader, listing, future))
	{
		const Rate *rate = lfirst(cell);
		DateRules rules = narrow_rules(rate->rules);
		Nights known;
		TileRule rule;

		if (same_rules(rules, narrow_rules(listing->base.rules)))
			continue;
		known = within_horizon(head, rate->nights, slot);
		if (known.first >= known.end)
			break;

		memset(&rule, 0, sizeof(rule));
		rule.first = known.first;
		rule.end = known.end;
		rule.min_nights = rules.min_nights;
		rule.max_nights = rules.max_nights;
		rule.closed_to_arrival = rules.closed_to_arrival;
		rule.closed_to_departure = rules.closed_to_departure;
		appendBinaryStringInfo(&packer->rules, (char *) &rule, sizeof(rule));
		head->has_rules |= SLOT(slot);
	}
	head->first_rule[slot + 1] = packer->rules.len / sizeof(TileRule);
}

/* Whole words as a bigint[], or NULL for none. */
static ArrayType *
make_part(const void *words, Size size)
{
	ArrayType *part;

	if (size == 0)
		return NULL;

	Assert(size % sizeof(int64) == 0);
	part = palloc0(ARR_OVERHEAD_NONULLS(1) + size);
	SET_VARSIZE(part, ARR_OVERHEAD_NONULLS(1) + size);
	part->ndim = 1;
	part->elemtype = INT8OID;
	ARR_DIMS(part)[0] = size / sizeof(int64);
	ARR_LBOUND(part)[0] = 1;
	memcpy(ARR_DATA_PTR(part), words, size);
	return part;
}

static ArrayType *
finish_listings(Packer *packer)
{
	TileListings *head = packer->head;

	head->nzones = merge_terms(&packer->zones);
	head->ncurrencies = merge_terms(&packer->currencies);
	memcpy(head->groups, packer->zones.data, packer->zones.len);
	memcpy(head->groups + head->nzones, packer->currencies.data,
		   packer->currencies.len);
	return make_part(head, offsetof(TileListings, groups) + packer->zones.len +
							   packer->currencies.len);
}

static BOX *
bounds_of(const TileEntry *entries, int count)
{
	BOX *box = palloc(sizeof(BOX));

	box->low = box->high = entries[0].listing.position;
	for (int i = 1; i < count; i++)
		box_extend(box, entries[i].listing.position);
	return box;
}

/* Fills in all of a tile but its places, from up to TILE_SLOTS entries. */
void
tile_pack(ListingReader *reader, TermCache *terms, const TileEntry *entries, int count,
		  Tile *tile)
{
	Packer packer = {.reader = reader, .dictionary = terms};

	packer.head =
		palloc0(offsetof(TileListings, groups) + 2 * count * sizeof(TileTerm));
	packer.head->format = TILE_FORMAT;
	packer.head->origin = tile_origin();
	initStringInfo(&packer.zones);
	initStringInfo(&packer.currencies);
	initStringInfo(&packer.terms);
	initStringInfo(&packer.holds);
	initStringInfo(&packer.rules);

	for (int slot = 0; slot < count; slot++)
	{
		pack_columns(packer.head, &entries[slot].listing, slot);
		pack_terms(&packer, &entries[slot], slot);
		pack_closed_nights(&packer, &entries[slot].listing, slot);
		pack_rules(&packer, &entries[slot].listing, slot);
	}
	merge_terms(&packer.terms);

	tile->bounds = count > 0 ? bounds_of(entries, count) : NULL;
	tile->refresh_on = packer.head->beyond_horizon ? packer.head->origin + REFRESH_DAYS
												   : DATEVAL_NOEND;
	tile->parts[PART_LISTINGS] = count > 0 ? finish_listings(&packer) : NULL;
	tile->parts[PART_CLOSED] = make_part(packer.closed, packer.nclosed * sizeof(Slots));
	tile->parts[PART_HOLDS] = make_part(packer.holds.data, packer.holds.len);
	tile->parts[PART_RULES] = make_part(packer.rules.data, packer.rules.len);
	tile->parts[PART_TERMS] = make_part(packer.terms.data, packer.terms.len);
}

/* Its listings could be anywhere, so every search meets it. */
Tile
tile_unpacked(PlaceRange places, DateADT refresh_on)
{
	static BOX world = {.high = {180, 90}, .low = {-180, -90}};

	return (Tile){.places = places, .refresh_on = refresh_on, .bounds = &world};
}
