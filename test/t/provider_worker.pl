# The example worker for a payment provider, against a real server and clock.
use strict;
use warnings;

use IPC::Run;
use StayTest qw(start_node);
use Test::More;

plan skip_all => 'needs psycopg' if system('/usr/bin/python3', '-c', 'import psycopg') != 0;

my $node = start_node('provider_worker');
$node->safe_psql('postgres', <<'SQL');
CREATE ROLE runner LOGIN IN ROLE stay_worker;
SELECT stay.define_provider('acme'), stay.create_listing(1, 1, 0, 0, 'UTC', 'EUR', 10000);
SELECT stay.pay('k', booking_id, method)
FROM unnest('{card, declined, 3ds, slow}'::text[]) WITH ORDINALITY m (method, guest),
     stay.hold('k', 1, guest, current_date + 10 + guest::int, current_date + 11 + guest::int);
SQL

local @ENV{qw(PGHOST PGPORT PGDATABASE PGUSER)} = ($node->host, $node->port, 'postgres', 'runner');
my $errors = q{};
my $worker = IPC::Run::start([qw(/usr/bin/python3 docs/examples/provider_worker.py acme 0.1)], '2>', \$errors);
END { local $? = $?; $worker->kill_kill if $worker; }
delete $ENV{PGUSER};

ok( $node->poll_query_until('postgres',
		'SELECT state, status, decline_reason, client_action FROM stay.bookings, stay.payment_status(booking_id) ORDER BY guest_id',
		join "\n",
		'confirmed|succeeded||', 'hold|failed|insufficient_funds|', 'hold|requires_action||{"url": "/3ds"}',
		'confirmed|succeeded||'),
	'each payment ends as its method calls for, the slow one after a lookup');

$node->safe_psql('postgres', 'SELECT stay.cancel(booking_id) FROM stay.bookings WHERE guest_id = 1');
ok($node->poll_query_until('postgres', "SELECT stay.balance('provider:acme', 'EUR') = -11000"), 'a refund goes out');

$worker->kill_kill;
is($errors, q{}, 'it prints no error');

done_testing();
