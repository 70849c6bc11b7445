# An import and a hold for the same nights.  Whichever is second sees the first: the
# hold is refused, or the import finds a conflict.

setup
{
    SET stay.clock = '2027-01-10 12:00+00';
    CREATE TABLE feed AS
    SELECT E'BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20270313\nEND:VEVENT\nEND:VCALENDAR'::bytea AS body
    FROM stay.create_listing(1, 1, 0, 0, 'UTC', 'EUR', 10000);
}

teardown { SET client_min_messages = warning; DROP TABLE feed; DROP EXTENSION stay; CREATE EXTENSION stay; }

session guest
setup { SET stay.clock = '2027-01-10 12:00+00'; BEGIN; }
step hold { SELECT outcome FROM stay.hold('k', 1, 7, '2027-03-12', '2027-03-15'); }
step guest_commit { COMMIT; }

session host
setup { SET stay.clock = '2027-01-10 12:00+00'; BEGIN; }
step import { SELECT nights_closed, conflicts FROM feed, stay.import_ical(1, 'a', body); }
step host_commit { COMMIT; }

permutation hold import guest_commit host_commit
permutation import hold host_commit guest_commit
