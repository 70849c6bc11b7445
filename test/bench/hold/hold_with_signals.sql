SELECT * FROM stay.hold(:key, :listing, :guest, date '2027-01-10' + :first::int, date '2027-01-10' + :last::int,
                        signals => jsonb_build_object('device', :guest::text, 'card_country', 'FR'));
