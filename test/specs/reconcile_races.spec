# Two reports that overlap, imported at once.  Both have the line for the payment
# of 100.00 with its fee of 3.00; "first" adds a fee of 1.00, and "second" one of
# 0.10.  Each permutation has a provider of its own.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    CREATE SEQUENCE IF NOT EXISTS run;
    CREATE OR REPLACE FUNCTION id() RETURNS bigint RETURN (SELECT last_value FROM run);
    CREATE OR REPLACE FUNCTION import(provider text, fee text, OUT repeated bigint, OUT matched bigint)
    BEGIN ATOMIC
        SELECT repeated, matched FROM stay.import_settlement(provider || id(), convert_to(format(
            E'balance_transaction_id,created,reporting_category,source_id,currency,gross,fee,net\n'
            'a,2027-01-10,charge,pay%s,eur,100,3,97\nfee %2$s,2027-01-10,fee,,eur,-%2$s,0,-%2$s', id(), fee),
            'UTF8'), 'stripe', expect => ARRAY[]::text[]);
    END;
    CREATE OR REPLACE FUNCTION resolve(note text) RETURNS text
    RETURN (stay.resolve_settlement_line(
        (SELECT line_id FROM stay.settlement_lines WHERE provider = 'q' || id() AND kind = 'payment'), note)).outcome;
    DO $$ BEGIN
        PERFORM nextval('run'), stay.configure('guest_fee_percent', 0);
        PERFORM stay.create_listing(id(), 1, 0, 0, 'UTC', 'EUR', 10000);
        PERFORM stay.confirm(booking_id, 'pay' || id()) FROM stay.hold('k', id(), id(), '2027-03-12', '2027-03-13');
    END $$;
}

teardown
{
    SELECT stay.balance('provider:p' || id(), 'EUR') AS p, stay.balance('provider:q' || id(), 'EUR') AS q,
           (SELECT count(*) FROM stay.check_invariants()) AS violations;
}

session first
setup { SET stay.clock = '2027-01-10 12:00+00'; }
step first_begin { BEGIN; }
step first_import { SELECT * FROM import('p', '1.00'); }
step first_resolve { SELECT resolve('mine'); }
step first_commit { COMMIT; }
step first_rollback { ROLLBACK; }

session second
setup { SET stay.clock = '2027-01-10 12:00+00'; SET default_transaction_isolation = 'read committed'; }
step repeatable { SET default_transaction_isolation = 'repeatable read'; }
step second_import { SELECT * FROM import('p', '0.10'); }
step other_provider { SELECT * FROM import('q', '0.10'); }
step second_resolve { SELECT resolve('no, mine'); }

permutation first_begin first_import second_import first_commit
permutation first_begin first_import second_import first_rollback
permutation repeatable first_begin first_import second_import first_commit second_import

# Only one provider gets the payment, and only one operator resolves the other's line.
permutation first_begin first_import other_provider first_commit first_begin first_resolve second_resolve first_commit
