-- Keeping the tiles up to date; see fold.c.

CREATE OR REPLACE FUNCTION stay_internal.tiles_are_due() RETURNS boolean
    LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'stay_tiles_are_due';

CREATE OR REPLACE FUNCTION stay_internal.pack_tiles(
    start_place bigint, most integer, OUT packed integer, OUT next_place bigint)
    LANGUAGE c STRICT AS 'MODULE_PATHNAME', 'stay_pack_tiles';

-- Returns how many tiles it wrote: 0 if none is due, or someone else is folding.
CREATE OR REPLACE FUNCTION stay_internal.fold_tiles(most integer DEFAULT 256)
RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    place bigint;
    packed integer;
BEGIN
    IF NOT stay_internal.tiles_are_due() THEN
        RETURN 0;
    END IF;

    SELECT g.next_place INTO place FROM stay_internal.tile_guard g FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN 0;
    END IF;

    SELECT p.packed, p.next_place INTO packed, place FROM stay_internal.pack_tiles(place, most) p;
    UPDATE stay_internal.tile_guard SET next_place = place WHERE only_row;
    RETURN packed;
END
$$;

CREATE OR REPLACE FUNCTION stay.rebuild_tiles() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    UPDATE stay_internal.tile_guard SET next_place = 0 WHERE only_row;
    DELETE FROM stay_internal.tile;
    DELETE FROM stay_internal.tile_sheet;
    DELETE FROM stay_internal.term;
END
$$;
COMMENT ON FUNCTION stay.rebuild_tiles IS
    'Discards the search tiles, for tick to build again.  Search stays exact meanwhile, but is slower.';
