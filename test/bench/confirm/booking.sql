SELECT booking_id
FROM stay.hold(:number, :listing, :guest, date '2027-01-10' + :first::int, date '2027-01-10' + :last::int) \gset
SELECT * FROM stay.confirm(:booking_id, md5(:booking_id::text));
