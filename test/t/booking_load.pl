# Many clients at once, at each isolation level: no error, no night sold twice,
# no cent posted twice, and every search exact for its snapshot.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use StayTest qw(start_node run_clients);
use Test::More;

local $ENV{PGOPTIONS} = '-c stay.clock=2027-01-10T12:00Z';
my $node = start_node('booking_load');

sub sql { return $node->safe_psql('postgres', shift) }

sql('CREATE UNLOGGED TABLE answers (listing_id bigint, outcome text, booking_id bigint)');

my $listing = 0;
for my $isolation ('read committed', 'repeatable read', 'serializable')
{
	my ($race, $retry, $cap, $mixed) = map { $listing += 100 } 1 .. 4;
	sql("SELECT stay.create_listing(id, 1, 0, 0, 'UTC', 'EUR', 10000, prep_nights => (id % 2)::int)
	     FROM generate_series($race, $mixed + 99) id");
	my $answers = sub {
		return sql("SELECT string_agg(outcome || ' ' || n, ', ' ORDER BY outcome)
		            FROM (SELECT outcome, count(*) n FROM answers
		                  WHERE listing_id / 100 = $_[0] / 100 GROUP BY 1) a");
	};

	run_clients(
		$node,
		name => '64 guests want the same nights',
		isolation => $isolation, clients => 64, each => 1,
		scripts => [<<"SQL"]);
INSERT INTO answers SELECT $race, outcome, booking_id
FROM stay.hold('race', $race, $race * 1000 + :client_id, '2027-03-12', '2027-03-15');
SQL
	is($answers->($race), 'ok 1, unavailable 63', 'one of them gets them');

	run_clients(
		$node,
		name => 'one guest retries a hold and its payment',
		isolation => $isolation, clients => 16, each => 3,
		scripts => [<<"SQL"]);
SELECT booking_id FROM stay.hold('retry', $retry, $retry, '2027-03-12', '2027-03-15') \\gset
INSERT INTO answers SELECT $retry, outcome, booking_id FROM stay.confirm(:booking_id, 'pay-$retry');
SQL
	is($answers->($retry), 'ok 48', 'each retry is answered');
	is( sql("SELECT count(DISTINCT booking_id), sum(amount) FROM stay.ledger_entries WHERE account = 'guest:$retry'"),
		'1|-33000', 'and they pay once');

	run_clients(
		$node,
		name => 'one guest holds 32 listings',
		isolation => $isolation, clients => 32, each => 1,
		scripts => [<<"SQL"]);
INSERT INTO answers SELECT $cap, outcome, booking_id
FROM stay.hold('cap' || :client_id, $cap + :client_id, $cap, '2027-03-12', '2027-03-15');
SQL
	is($answers->($cap), 'ok 10, too_many_holds 22', 'the cap is exact');

	# On the running clock, with holds that expire while others wait for them.
	local $ENV{PGOPTIONS} = '';
	sql("SELECT stay.update_listing(id, hold_ttl => '5 milliseconds') FROM generate_series($mixed, $mixed + 7) id");
	my $pick = "\\set id $mixed + random(0, 7)\n\\set day random(10, 70)\n\\set guest random(1, 20)\n";
	my $nights = 'current_date + :day, current_date + :day + 2';
	run_clients(
		$node,
		name => 'holds, payments, blocks and ticks',
		isolation => $isolation, clients => 12, each => 120,
		scripts => [
			"$pick SELECT stay.hold(gen_random_uuid()::text, :id, :guest, $nights);",
			"$pick SELECT stay.hold(gen_random_uuid()::text, :id, :guest, $nights, 2);",
			"$pick SELECT stay.confirm(max(booking_id), max(booking_id) || '-' || :guest % 2)
			       FROM stay.bookings WHERE listing_id = :id HAVING count(*) > 0;",
			"$pick SELECT stay.extend_hold(max(booking_id), now() + interval '20 milliseconds')
			       FROM stay.bookings WHERE listing_id = :id HAVING count(*) > 0;",
			"$pick SELECT stay.block(:id, daterange($nights));",
			"$pick SELECT stay.unblock(:id, daterange(current_date, current_date + :day));",
			'SELECT stay.tick();'
		]);
	cmp_ok(sql("SELECT count(*) FROM stay.bookings WHERE listing_id >= $mixed AND state = 'confirmed'"),
		'>', 10, 'some were confirmed');
	is(sql('SELECT * FROM stay.check_invariants()'), '', 'nothing is broken');
	is( sql("SELECT (SELECT sum(amount) FROM stay.payments)
	              + (SELECT sum(amount) FROM stay.ledger_entries WHERE account LIKE 'guest:%')"),
		'0', 'the ledger has each payment once');
}

# market.compare() is STABLE, so its search and its quotes share a snapshot.
$node->safe_psql('postgres', 'CREATE DATABASE market');
$node->safe_psql('market',
	    'CREATE EXTENSION stay CASCADE;'
	  . slurp_file('test/lib/market.sql')
	  . 'SELECT setseed(0.5); SELECT count(market.open(id)) FROM generate_series(1, 200) id');
run_clients(
	$node,
	name => 'searches beside changes and folding',
	database => 'market', clients => 6, each => 250,
	scripts => [
		("\\set id random(1, 200)\nSELECT market.act(:id);") x 3,
		'SELECT stay_internal.fold_tiles(1);',
		'SELECT market.compare();'
	]);

done_testing();
