SELECT format('ALTER DATABASE %I SET stay.clock = %L', current_database(), '2027-01-10 12:00+00') \gexec

SELECT count(stay.create_listing(id, id / 3, random() * 10, 40 + random() * 10, 'Europe/Paris', 'EUR', 10000,
                                 cleaning_fee => 4000, weekly_discount_percent => 10)),
       count(stay.set_tax(id, 'city tax', per_guest_night => 200)),
       count(stay.set_nights(id, '[2027-06-01,2027-09-01)', price => 15000, weekdays => '{5,6}'))
           FILTER (WHERE id % 10 = 0)
FROM generate_series(1, 10000) id;

-- An exclusion constraint and nothing else.
CREATE TABLE bare (
    listing_id bigint,
    guest_id   bigint,
    nights     daterange,
    EXCLUDE USING gist (listing_id WITH =, nights WITH &&)
);

-- A row for each night.
CREATE TABLE night (listing_id bigint, night date, guest_id bigint, PRIMARY KEY (listing_id, night));
CREATE FUNCTION hold_nights(listing bigint, guest bigint, check_in date, check_out date)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO night SELECT listing, check_in + i, guest FROM generate_series(0, check_out - check_in - 1) i;
    RETURN true;
EXCEPTION WHEN unique_violation THEN
    RETURN false;
END $$;

-- A lock on the listing's row, and a look.
CREATE TABLE lockable AS SELECT listing_id FROM stay.listings;
ALTER TABLE lockable ADD PRIMARY KEY (listing_id);
CREATE TABLE locked (listing_id bigint, guest_id bigint, check_in date, check_out date, PRIMARY KEY (listing_id, check_out));
CREATE FUNCTION hold_locked(listing bigint, guest bigint, first date, last date)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM lockable WHERE listing_id = listing FOR UPDATE;
    INSERT INTO locked SELECT listing, guest, first, last
    WHERE coalesce((SELECT check_in FROM locked WHERE listing_id = listing AND check_out > first
                    ORDER BY check_out LIMIT 1) >= last, true);
    RETURN FOUND;
END $$;

VACUUM ANALYZE;
