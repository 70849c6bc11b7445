/*
 * tiles.c
 *		Finding, reading and writing the rows of stay_internal.tile.
 */
#include "postgres.h"

#include "core/compat.h"
#include "search/tile.h"

enum
{
	COL_FIRST_PLACE,
	COL_END_PLACE,
	COL_REFRESH_ON,
	COL_BOUNDS,
	COL_PARTS
};

static Table tile_table = {"tile",
						   {"first_place", "end_place", "refresh_on", "bounds",
							"listings", "closed", "holds", "rules", "terms"}};

bool
tiles_exist(void)
{
	RowScan *scan = scan_open(&tile_table, "tile_pkey");
	bool found = scan_next(scan);

	scan_close(scan);
	return found;
}

/* A scan of the tiles whose bounds meet the box, which must outlive it. */
RowScan *
tiles_overlapping(const BOX *box)
{
	RowScan *scan = scan_open(&tile_table, "tile_bounds");

	scan_where(scan, 1, RTOverlapStrategyNumber, PointerGetDatum(box));
	return scan;
}

/*
 * Moves to the next tile, and asks for all of it from memory.  Each part's length
 * says where the next begins, so otherwise the cache misses come one by one.
 */
bool
tile_next(RowScan *scan)
{
	if (!scan_next(scan))
		return false;
#ifdef __GNUC__
	{
		HeapTuple row = ExecFetchSlotHeapTuple(scan->slot, false, NULL);

		for (Size offset = 0; offset < row->t_len; offset += 64)
			__builtin_prefetch((char *) row->t_data + offset);
	}
#endif
	return true;
}

PlaceRange
tile_places(RowScan *scan)
{
	return (PlaceRange){DatumGetInt64(scan_value(scan, COL_FIRST_PLACE)),
						DatumGetInt64(scan_value(scan, COL_END_PLACE))};
}

const BOX *
tile_bounds(RowScan *scan)
{
	return DatumGetBoxP(scan_value(scan, COL_BOUNDS));
}

/* A part of the current tile, in place if it can be, and how many items it has. */
const void *
tile_part(RowScan *scan, TilePart part, Size item_size, int *count)
{
	ArrayType *words;

	*count = 0;
	if (scan_is_null(scan, COL_PARTS + part))
		return NULL;
	words = DatumGetArrayTypeP(scan_value(scan, COL_PARTS + part));
	*count = (VARSIZE(words) - ARR_OVERHEAD_NONULLS(1)) / item_size;
	return (char *) words + ARR_OVERHEAD_NONULLS(1);
}

/* Finds a place in a tile that is to be packed again by this day. */
bool
tile_due_for_refresh(DateADT day, int64 *place)
{
	RowScan *scan = scan_open(&tile_table, "tile_refresh");
	bool found;

	scan_where(scan, 1, BTLessEqualStrategyNumber, DateADTGetDatum(day));
	found = scan_next(scan);
	if (found)
		*place = tile_places(scan).first;
	scan_close(scan);
	return found;
}

/* Deletes the tile that has this place, and returns all of its places. */
PlaceRange
tile_delete_at(int64 place)
{
	RowScan *scan = scan_open(&tile_table, "tile_pkey");
	PlaceRange places = {0, PLACE_END};

	scan->direction = BackwardScanDirection;
	scan_where(scan, 1, BTLessEqualStrategyNumber, Int64GetDatum(place));
	if (scan_next(scan))
	{
		places = tile_places(scan);
		row_delete(scan);
	}
	scan_close(scan);
	return places;
}

void
tile_insert(const Tile *tile)
{
	Row row = {{[COL_FIRST_PLACE] = Int64GetDatum(tile->places.first),
				[COL_END_PLACE] = Int64GetDatum(tile->places.end),
				[COL_REFRESH_ON] = DateADTGetDatum(tile->refresh_on),
				[COL_BOUNDS] = PointerGetDatum(tile->bounds)},
			   {[COL_REFRESH_ON] = DATE_IS_NOEND(tile->refresh_on),
				[COL_BOUNDS] = tile->bounds == NULL}};

	for (int part = 0; part < PART_COUNT; part++)
	{
		row.values[COL_PARTS + part] = PointerGetDatum(tile->parts[part]);
		row.nulls[COL_PARTS + part] = tile->parts[part] == NULL;
	}
	row_insert(&tile_table, &row);
}
