INSERT INTO bare VALUES (:listing, :guest, daterange(date '2027-01-10' + :first::int, date '2027-01-10' + :last::int))
ON CONFLICT DO NOTHING;
