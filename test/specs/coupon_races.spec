# A coupon's last use goes to one booking, though they are at different listings.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    CREATE SEQUENCE IF NOT EXISTS run;
    CREATE OR REPLACE FUNCTION id(n int) RETURNS bigint RETURN (SELECT last_value * 10 + n FROM run);
    CREATE OR REPLACE FUNCTION hold(n int) RETURNS text
    RETURN (stay.hold('k', id(n), id(n), '2027-03-12', '2027-03-15', coupon => id(0)::text)).outcome;
    DO $$ BEGIN
        PERFORM nextval('run');
        PERFORM stay.create_listing(id(n), 1, 0, 0, 'UTC', 'EUR', 100) FROM generate_series(1, 2) n;
        PERFORM stay.define_coupon(id(0)::text, 10, max_uses => 1), stay.define_provider('bank');
    END $$;
}

session first
setup { SET stay.clock = '2027-01-10 12:00+00'; BEGIN; }
step hold { SELECT hold(1); }
step pay { SELECT outcome FROM stay.confirm((SELECT booking_id FROM stay.bookings WHERE listing_id = id(1)), id(1)::text); }
step extend { SELECT outcome FROM stay.extend_hold((SELECT booking_id FROM stay.bookings WHERE listing_id = id(1)), '2027-01-10 12:30+00'); }
step charge { SELECT outcome FROM stay.pay('k', (SELECT booking_id FROM stay.bookings WHERE listing_id = id(1)), 'card', 'bank'); }
step commit { COMMIT AND CHAIN; }
step rollback { ROLLBACK AND CHAIN; }
teardown { COMMIT; }

session second
setup { SET stay.clock = '2027-01-10 12:00+00'; }
step begin { BEGIN; }
step repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step later { SET stay.clock = '2027-01-10 12:15+00'; }
step hold_too { SELECT hold(2); }
step end { COMMIT; }

permutation hold hold_too commit
permutation hold hold_too rollback
permutation hold repeatable hold_too commit end

# The hold is paid in its last moment, when it has expired by the other's clock.
permutation hold commit later pay hold_too commit
permutation hold commit later begin hold_too pay end commit

# Nor can a hold that has lost its use be made longer, or have a card charged for it.
permutation hold commit later begin hold_too extend end commit
permutation hold commit later begin hold_too charge end commit
permutation hold commit later extend hold_too commit
