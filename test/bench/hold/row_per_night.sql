SELECT hold_nights(:listing, :guest, date '2027-01-10' + :first::int, date '2027-01-10' + :last::int);
