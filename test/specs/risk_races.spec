# A guest's attempts are counted exactly, and no payout slips past a change of destination.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    CREATE SEQUENCE IF NOT EXISTS run;
    CREATE OR REPLACE FUNCTION id(n int) RETURNS bigint RETURN (SELECT last_value * 10 + n FROM run);
    DO $$ BEGIN
        PERFORM nextval('run'), stay.configure('destination_delay', '72 hours'),
                stay.define_risk_rule('hold', 'once', 'attempts_in_hour', decision => 'refuse', at_least => 1),
                stay.define_risk_rule('payout', 'new', 'account_days', decision => 'step_up', below => 30);
        PERFORM stay.create_listing(id(n), id(0), 0, 0, 'UTC', 'EUR', 100) FROM generate_series(1, 2) n;
        PERFORM stay.set_host(id(0), 'old', verified => true);
        PERFORM stay.confirm(booking_id, booking_id::text) FROM stay.hold('k', id(1), id(1), '2027-01-11', '2027-01-12');
    END $$;
}

session app
setup { SET stay.clock = '2027-01-13 12:00+00'; }
step begin { BEGIN; }
step hold { SELECT outcome FROM stay.hold('a', id(1), id(2), '2027-03-12', '2027-03-15'); }
step change { DO $$ BEGIN PERFORM stay.set_host(id(0), 'new', verified => true); END $$; }
step newcomer { DO $$ BEGIN PERFORM stay.save_person('host', id(0), '2027-01-01'); END $$; }
step verify { DO $$ BEGIN PERFORM stay.record_check('host', id(0), 'identity'); END $$; }
step hold_more { SELECT outcome FROM stay.hold('c', id(2), id(2), '2027-04-12', '2027-04-15'); }
step lenient_here { DO $$ BEGIN PERFORM stay.drop_risk_rule('hold', 'once'); END $$; }
step commit { COMMIT; }
step rollback { ROLLBACK; }

session other
setup { SET stay.clock = '2027-01-13 12:00+00'; }
step other_begin { BEGIN; }
step hold_too { SELECT outcome FROM stay.hold('b', id(2), id(2), '2027-03-12', '2027-03-15'); }
step round { DO $$ BEGIN PERFORM stay_internal.pay_hosts(); END $$; }
step lenient { DO $$ BEGIN PERFORM stay.drop_risk_rule('hold', 'once'); END $$; }
step other_commit { COMMIT; }
step payouts { SELECT held_for, status FROM stay.hosts LEFT JOIN stay.disbursements ON payee_id = host_id WHERE host_id = id(0); }

permutation begin change round commit round payouts
permutation other_begin round change other_commit payouts

# A check that comes while a round is holding the payout back frees it at the next.
permutation newcomer other_begin round verify other_commit round payouts

permutation begin hold hold_too commit

# A session that has read the rules learns of a change when it commits, and not if it is undone.
permutation hold other_begin lenient hold_more other_commit hold_more
permutation hold begin lenient_here hold_more rollback hold_more
