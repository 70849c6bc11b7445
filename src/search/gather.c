/*
 * gather.c
 *		Visiting every listing in a search's area exactly once.
 *
 * Each place answers for the listings that are there now.  Its tile does so,
 * except for those with a change logged at that place, which are read from the
 * tables and judged if they have not moved away.  So it does not matter in which
 * order the two ends of a move are folded.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "search/search.h"

typedef struct Gatherer
{
	Search *search;
	MemoryContext scratch; /* reset after each tile or listing */

	/* places that hold the whole area, in order and apart */
	int nranges;
	PlaceRange ranges[AREA_MAX_COPIES * PLACE_COVER_MAX];

	List *unpacked; /* PlaceRanges */
} Gatherer;

static int
compare_ranges(const void *left, const void *right)
{
	const PlaceRange *a = left, *b = right;

	return (a->first > b->first) - (a->first < b->first);
}

static void
cover_area(Gatherer *gatherer)
{
	const Area *area = &gatherer->search->area;
	PlaceRange *ranges = gatherer->ranges;
	int total = 0, count = 0;

	for (int copy = 0; copy < area->ncopies; copy++)
		total += place_cover(&area->windows[copy], ranges + total);
	qsort(ranges, total, sizeof(PlaceRange), compare_ranges);

	for (int i = 0; i < total; i++)
		if (count > 0 && ranges[i].first <= ranges[count - 1].end)
			ranges[count - 1].end = Max(ranges[count - 1].end, ranges[i].end);
		else
			ranges[count++] = ranges[i];
	gatherer->nranges = count;
}

static Size
first_change_from(const ChangeList *changes, int64 place)
{
	Size low = 0, high = changes->count;

	while (low < high)
	{
		Size middle = (low + high) / 2;

		if (changes->items[middle].place < place)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static Slots
changed_slots(const ChangeList *changes, PlaceRange places, const TileListings *head)
{
	Slots changed = 0;

	for (Size i = first_change_from(changes, places.first);
		 i < changes->count && changes->items[i].place < places.end; i++)
		for (int slot = 0; slot < TILE_SLOTS; slot++)
			if (head->ids[slot] == changes->items[i].listing_id)
				changed |= SLOT(slot);
	return changed;
}

static void
note_unpacked(Gatherer *gatherer, PlaceRange places)
{
	MemoryContext caller = MemoryContextSwitchTo(gatherer->search->context);
	PlaceRange *copy = palloc(sizeof(PlaceRange));

	*copy = places;
	gatherer->unpacked = lappend(gatherer->unpacked, copy);
	MemoryContextSwitchTo(caller);
}

/* A tile that meets several of the area's windows belongs to the first. */
static bool
belongs_to(const Area *area, int copy, const BOX *bounds)
{
	for (int earlier = 0; earlier < copy; earlier++)
		if (boxes_meet(&area->windows[earlier], bounds))
			return false;
	return boxes_meet(&area->windows[copy], bounds);
}

/* Returns whether the index had any tile for the window. */
static bool
visit_tiles(Gatherer *gatherer, int copy)
{
	Search *search = gatherer->search;
	RowScan *tile = tiles_overlapping(&search->area.windows[copy]);
	MemoryContext caller = MemoryContextSwitchTo(gatherer->scratch);
	bool any = false;

	while (tile_next(tile))
	{
		const TileListings *head;
		int size;

		any = true;
		if (!belongs_to(&search->area, copy, tile_bounds(tile)))
			continue;

		head = tile_part(tile, PART_LISTINGS, 1, &size);
		if (head && head->format == TILE_FORMAT)
			sift_tile(search, tile, head,
					  changed_slots(&search->changes, tile_places(tile), head));
		else
			note_unpacked(gatherer, tile_places(tile));
		MemoryContextReset(gatherer->scratch);
	}

	MemoryContextSwitchTo(caller);
	scan_close(tile);
	return any;
}

static void
visit_unpacked(Gatherer *gatherer, const PlaceRange *places)
{
	ListingReader *reader = gatherer->search->reader;
	Listing listing;

	for (int i = 0; i < gatherer->nranges; i++)
	{
		read_listings_in(reader,
						 (PlaceRange){Max(places->first, gatherer->ranges[i].first),
									  Min(places->end, gatherer->ranges[i].end)});
		while (read_next_listing(reader, &listing))
		{
			judge_listing(gatherer->search, &listing);
			MemoryContextReset(gatherer->scratch);
		}
	}
}

static bool
is_unpacked(const Gatherer *gatherer, int64 place)
{
	ListCell *cell;

	foreach(cell, gatherer->unpacked)
	{
		const PlaceRange *places = lfirst(cell);

		if (places->first <= place && place < places->end)
			return true;
	}
	return false;
}

static void
visit_changed(Gatherer *gatherer)
{
	Search *search = gatherer->search;

	for (Size i = 0; i < search->changes.count; i++)
	{
		const Change *change = &search->changes.items[i];
		Listing listing;

		if (is_unpacked(gatherer, change->place))
			continue;
		read_listing(search->reader, change->listing_id, &listing);
		if (place_of(listing.id, listing.position) == change->place)
			judge_listing(search, &listing);
		MemoryContextReset(gatherer->scratch);
	}
}

/* Counts the search's matches, and fills its page. */
void
gather_matches(Search *search)
{
	Gatherer gatherer = {.search = search};
	bool any_tile = false;
	MemoryContext caller;
	ListCell *cell;

	gatherer.scratch =
		AllocSetContextCreate(CurrentMemoryContext, "search", ALLOCSET_DEFAULT_SIZES);
	cover_area(&gatherer);
	search->changes = changes_read(gatherer.ranges, gatherer.nranges,
								   search->has_dates ? &search->stay.nights : NULL);

	for (int copy = 0; copy < search->area.ncopies; copy++)
		any_tile |= visit_tiles(&gatherer, copy);
	if (!any_tile && !tiles_exist())
		note_unpacked(&gatherer, (PlaceRange){0, PLACE_END});

	caller = MemoryContextSwitchTo(gatherer.scratch);
	foreach(cell, gatherer.unpacked)
		visit_unpacked(&gatherer, lfirst(cell));
	visit_changed(&gatherer);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(gatherer.scratch);
}
