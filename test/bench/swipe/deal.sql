\set turn :turn + 1
\set viewer :turn % 96 + 1
SELECT * FROM stay.next_profiles(:viewer, 20);
