SELECT * FROM stay.search(ST_MakeEnvelope(:west, :south, :east, :north, 4326),
                          date '2027-01-10' + :day::int, date '2027-02-10' + :day::int,
                          guests => 2, max_price => 25000, room_type => 'entire home', nights => 3);
