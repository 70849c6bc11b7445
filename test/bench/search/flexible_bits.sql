-- Any 3 of 31 nights in plain SQL.  The first night is the highest bit.  It knows
-- that only minimums and closed arrivals occur, and leaves out fees and taxes.
WITH free AS (
    SELECT listing_id, nightly_price, rating, min_nights, has_rates,
           substring(free FROM :day::int + 1 FOR 31)::bit(31)::bigint AS nights
    FROM plain_bits
    WHERE position && ST_MakeEnvelope(:west, :south, :east, :north, 4326)
      AND max_guests >= 2 AND nightly_price <= 25000 AND entire_home
    OFFSET 0
), open AS (
    SELECT listing_id, nightly_price, rating, nights & (nights << 1) & (nights << 2) & CASE WHEN has_rates THEN (
               SELECT ~coalesce(bit_or((1::bigint << 31 - greatest(r.first_night - date '2027-01-10' - :day::int, 0))
                                       - (1::bigint << 31 - least(r.end_night - date '2027-01-10' - :day::int, 31))), 0)
               FROM stay_internal.rate r
               WHERE r.listing_id = free.listing_id AND (r.min_nights > 3 OR r.closed_to_arrival)
                 AND r.end_night > date '2027-01-10' + :day::int AND r.end_night < date '2027-02-17' + :day::int
                 AND r.first_night < date '2027-02-10' + :day::int) ELSE -1 END AS arrivals
    FROM free WHERE nights & (nights << 1) & (nights << 2) <> 0 AND min_nights <= 3
    OFFSET 0
), page AS (
    SELECT *, count(*) OVER () AS matches FROM open WHERE arrivals <> 0 ORDER BY rating DESC, listing_id LIMIT 18)
SELECT listing_id, best.check_in, best.price, matches
FROM page, LATERAL (
    SELECT a.check_in, 3 * nightly_price + coalesce(sum(
               (r.price - nightly_price) * (least(r.end_night, a.check_in + 3) - greatest(r.first_night, a.check_in))), 0)
    FROM (SELECT date '2027-01-10' + :day::int + i FROM generate_series(0, 28) i WHERE arrivals >> 30 - i & 1 = 1) a (check_in)
    LEFT JOIN (SELECT * FROM stay_internal.rate r
               WHERE r.listing_id = page.listing_id AND r.end_night > date '2027-01-10' + :day::int LIMIT 6) r
           ON r.first_night < a.check_in + 3 AND r.end_night > a.check_in
    GROUP BY a.check_in ORDER BY 2, 1 LIMIT 1) best (check_in, price)
ORDER BY rating DESC, listing_id;
