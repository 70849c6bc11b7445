-- Goes after a line that sets "side": a night after the storm, inside its area or outside.
\set listing :side * random(1, :listings)
\set first random(90, 700)
\set guest random(1000000000, 1000000000000)
SELECT stay.hold('k', :listing, :guest, date '2027-01-10' + :first::int, date '2027-01-11' + :first::int);
