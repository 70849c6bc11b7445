\set ECHO none
-- Shorthand for the stories of swipes and stacks.

-- Profiles who all suit each other, in a row along the equator, about a metre apart.
CREATE FUNCTION add_people(first int, last int) RETURNS bigint
RETURN (SELECT count(stay.save_profile(id, id / 1e5, 0, '2000-01-01', 'x', '{x}', radius_km => 100))
        FROM generate_series(first, last) id);

CREATE FUNCTION swipe_on(swiper int, first int, last int, liked boolean) RETURNS bigint
RETURN (SELECT count(*) FROM generate_series(first, last) id, stay.swipe(swiper, id, liked) WHERE outcome = 'ok');

CREATE FUNCTION deal(viewer bigint, how_many int DEFAULT 100) RETURNS bigint[]
RETURN ARRAY(SELECT profile_id FROM stay.next_profiles(viewer, how_many));

-- Ids as runs, so that 2, 3, 4 and 7 are {[2,5),[7,8)}.
CREATE FUNCTION runs(ids bigint[]) RETURNS int8multirange
RETURN (SELECT range_agg(int8range(id, id + 1)) FROM unnest(ids) id);

CREATE PROCEDURE work() LANGUAGE plpgsql SECURITY DEFINER AS $$ BEGIN WHILE stay.tick() > 0 LOOP END LOOP; END $$;
\pset format unaligned
\pset tuples_only on
\set ECHO all
