-- A made-up city on the site of Lisbon, as the two files that Inside Airbnb would
-- publish: 400 listings, each with 120 nights from 10 January 2027.
CREATE TABLE files AS
WITH listing AS (
    SELECT id, 60 + id * 37 % 140 AS price, 1 + id % 4 AS min_nights FROM generate_series(1, 400) id
)
SELECT (SELECT convert_to(
            E'id,host_id,longitude,latitude,name,room_type,accommodates,price,cleaning_fee,'
            'minimum_nights,instant_bookable,review_scores_rating\n' ||
            string_agg(concat_ws(',',
                id, 1000 + id / 3, -9.19 + id * 61 % 400 * 0.00025, 38.70 + id * 149 % 397 * 0.00015,
                (ARRAY['Sunny', 'Quiet', 'Tiled', 'Hilltop', 'Garden'])[1 + id % 5] || ' ' ||
                (ARRAY['room', 'loft', 'flat'])[1 + id % 3],
                CASE id % 3 WHEN 0 THEN 'Private room' ELSE 'Entire home/apt' END,
                2 + id % 3 * 2, price, 15 + id % 3 * 10, min_nights, id % 7 < 4,
                4 + id * 13 % 101 * 0.01), E'\n' ORDER BY id), 'UTF8')
        FROM listing) AS listings,
       -- One week in three is taken, and Fridays and Saturdays cost 20 more.
       (SELECT convert_to(
            E'listing_id,date,available,price\n' ||
            string_agg(concat_ws(',',
                id, to_char(date '2027-01-10' + day, 'YYYY-MM-DD'), (day + id * 11) / 7 % 3 > 0,
                price + CASE WHEN day % 7 >= 5 THEN 20 ELSE 0 END), E'\n' ORDER BY id, day), 'UTF8')
        FROM listing, generate_series(0, 119) day) AS calendar;
