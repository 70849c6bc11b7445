# Mutual likes from many clients, and then all the calls at once, beside workers.
use strict;
use warnings;

use StayTest qw(start_node run_clients);
use Test::More;

my $node = start_node('swipe_load');

sub sql { return $node->safe_psql('postgres', shift) }

sql(q{CREATE FUNCTION save(id int, place float8) RETURNS stay.result
      RETURN stay.save_profile(id, place, 0, '2000-01-01', 'x', '{x}');
      CREATE TABLE returned (client int, match_id text);
      CREATE PROCEDURE try(call text, a int, b int) LANGUAGE plpgsql AS $$
      BEGIN
          EXECUTE 'SELECT ' || call USING a, b;
      EXCEPTION WHEN SQLSTATE 'ST001' THEN -- erased
      END $$;
      SELECT stay.start_workers()});

my $first = 0;
for my $isolation ('read committed', 'repeatable read', 'serializable')
{
	# Clients 2n and 2n + 1 go through the same 50 pairs, from their two sides.
	$first += 1000;
	sql("SELECT save(id, 0) FROM generate_series($first, $first + 399) id; TRUNCATE returned");
	run_clients(
		$node,
		name => 'mutual likes',
		isolation => $isolation, clients => 8, each => 50,
		scripts => [
			"INSERT INTO returned SELECT :client_id, match_id
			 FROM (SELECT $first + :client_id + 8 * count(*) FROM returned WHERE client = :client_id) t (me),
			      stay.swipe(me, me # 1, true);"
		]);
	is( sql("SELECT count(match_id), count(DISTINCT match_id) FROM returned
	         UNION ALL SELECT count(*), count(DISTINCT match_id) FROM stay.matches WHERE low_id >= $first
	         UNION ALL SELECT count(*), count(DISTINCT payload) FROM stay.events
	                   WHERE name = 'match.created' AND (payload->'low_id')::int >= $first"),
		"200|200\n200|200\n200|200",
		'each pair has one match and one event, and one call returned it');

	my $pick = "\\set a $first + random(0, 11)\n\\set b $first + (:a - $first + random(1, 11)) % 12\n";
	run_clients(
		$node,
		name => 'all the calls',
		isolation => $isolation, clients => 8, each => 100,
		scripts => [
			map { "$pick CALL try('$_', :a, :b);" } (
				('stay.swipe($1, $2, random() < 0.5)', 'stay.next_profiles($1, 90)', 'save($1, random() / 10)') x 3,
				'stay.swipe($1, $2 + 12 * (1 + (random() * 30)::int), false)',
				'stay.undo_pass($1)', 'stay.unmatch($1, $2)', 'stay.block_profile($1, $2)', 'stay.who_liked($1)',
				'stay.pause_profile($1, random() < 0.2)', 'stay.erase_profile($1)', 'stay.tick()')
		]);
	ok( $node->poll_query_until('postgres', q{
			SELECT stay.tick() = 0 AND NOT EXISTS (
				SELECT FROM stay.jobs WHERE task = 'stay.finish_erasure' AND state IN ('running', 'ready'))}),
		'the work gets done');
	is(sql('SELECT * FROM stay.check_invariants()'), q{}, 'no invariant is broken');
}

done_testing();
