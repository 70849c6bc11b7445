-- Goes before each query: 1 to 7 nights in the next year, half of them on 1% of the listings.
\set listing CASE WHEN random(0, 1) = 0 THEN random(1, 100) ELSE random(101, 10000) END
\set first random(1, 365)
\set last :first + random(1, 7)
\set guest random(1, 1000000)
\set key random(1, 1000000000000000000)
