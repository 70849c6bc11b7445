SELECT listing_id, nightly_price * 3, count(*) OVER ()
FROM plain
WHERE position && ST_MakeEnvelope(:west, :south, :east, :north, 4326)
  AND max_guests >= 2 AND nightly_price <= 25000 AND entire_home
  AND NOT EXISTS (SELECT FROM stay_internal.occupancy o
                  WHERE o.listing_id = plain.listing_id
                    AND o.check_out > date '2027-01-10' + :day::int AND o.check_in < date '2027-01-13' + :day::int)
ORDER BY rating DESC, listing_id
LIMIT 18;
