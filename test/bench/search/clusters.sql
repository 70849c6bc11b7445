SELECT * FROM stay.search_clusters(ST_MakeEnvelope(-180, -90, 180, 90, 4326),
                                   date '2027-01-10' + :day::int, date '2027-01-13' + :day::int,
                                   zoom => 2, guests => 2);
