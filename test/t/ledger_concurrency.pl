#!/usr/bin/perl
# Many clients post, retry and checkpoint at once, at each isolation level.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use StayTest qw(start_node run_clients);
use Test::More;

my $node = start_node('ledger_concurrency');
$node->safe_psql(
	'postgres', q{
	SELECT stay.open_account('bank', 'USD'), stay.open_account('shop', 'USD');
	SELECT stay.open_account('purse ' || i, 'USD', false),
	       stay.transfer('fund ' || i, 'bank', 'purse ' || i, 100, 'USD')
	FROM generate_series(0, 4) i;

	CREATE TABLE answer (key text, transaction_id bigint);
	CREATE SEQUENCE refusals;
	CREATE SEQUENCE calls;

	-- Takes from one purse and gives to two, in any order of names.
	CREATE PROCEDURE share(a int, b int, c int, amount int) LANGUAGE plpgsql AS $$
	BEGIN
		PERFORM stay.post(gen_random_uuid()::text, jsonb_agg(jsonb_build_object(
			'account', 'purse ' || purse, 'currency', 'USD', 'amount', part * amount)))
		FROM (VALUES (a, -2), (b, 1), (c, 1)) v (purse, part);
	EXCEPTION WHEN SQLSTATE 'ST007' THEN
		PERFORM nextval('refusals');
	END $$;

	-- Fails if, in one snapshot, the balance is not the sum of the entries.
	CREATE PROCEDURE audit() LANGUAGE plpgsql AS $$
	BEGIN
		ASSERT (SELECT stay.balance('shop', 'USD') = coalesce(sum(amount), 0)
		        FROM stay.ledger_entries WHERE account = 'shop');
	END $$;});

sub query { my ($sql) = @_; return $node->safe_psql('postgres', $sql); }

my $level = 0;
for my $isolation ('read committed', 'repeatable read', 'serializable')
{
	my %run = (isolation => $isolation, clients => 8);
	$level++;

	query('ALTER SEQUENCE refusals RESTART');
	run_clients(
		$node, %run,
		name => 'purses',
		each => 100,
		scripts => [
			    "\\set a random(0, 4)\n\\set b random(0, 4)\n\\set c random(0, 4)\n"
			  . "\\set amount random(1, 50)\nCALL share(:a, :b, :c, :amount)"
		]);
	is( query(
			q{SELECT min(balance) >= 0, (SELECT last_value > 10 FROM refusals)
			  FROM (SELECT sum(amount) OVER (PARTITION BY account ORDER BY transaction_id) AS balance
			        FROM stay.ledger_entries WHERE account LIKE 'purse %') history}),
		't|t',
		'no purse was ever overdrawn, though many tried');

	# Runs of eight calls share a key, or a pair of accounts that is not yet open.
	query('TRUNCATE answer; ALTER SEQUENCE calls RESTART WITH ' . $level * 1_000_000);
	run_clients(
		$node, %run,
		name => 'retries',
		each => 50,
		scripts => [
			q{INSERT INTO answer SELECT key, stay.transfer(key, 'bank', 'shop', 1, 'USD')
			  FROM concat('retry ', nextval('calls') / 8) key}
		]);
	is( query(
			q{SELECT count(*), count(DISTINCT key) = count(DISTINCT a.transaction_id)
			  FROM answer a JOIN stay.ledger_entries e
			    ON (e.transaction_id, e.idempotency_key, e.leg) = (a.transaction_id, a.key, 1)}),
		'400|t',
		'every retry got the one transaction of its key');

	run_clients(
		$node, %run,
		name => 'new accounts',
		each => 50,
		scripts => [
			q{SELECT stay_internal.post_legs(n, NULL, CASE n % 2
			      WHEN 0 THEN stay_internal.move('guest:' || n / 8, 'host_pending:' || n / 8, 1, 'USD')
			      ELSE stay_internal.move('host_pending:' || n / 8, 'guest:' || n / 8, 1, 'USD') END)
			  FROM nextval('calls') n}
		]);
	is( query('SELECT count(booking_id) FROM stay.ledger_entries'),
		$level * 800,
		'every booking was posted');

	my $checkpoints = 'SELECT count(*) FROM stay_internal.balance_checkpoint';
	my $before = query($checkpoints);
	my $pay = q{SELECT count(stay.transfer(gen_random_uuid()::text, 'bank', 'shop', 1, 'USD'))
	            FROM generate_series(1, 20);};
	run_clients(
		$node, %run,
		name => 'checkpoints',
		each => 100,
		scripts => [
			$pay,
			"BEGIN;\n$pay\n\\sleep 20 ms\nCOMMIT;",
			"BEGIN;\n$pay\nROLLBACK;",
			'SELECT stay_internal.checkpoint_balances()',
			'CALL audit()'
		]);
	cmp_ok(query($checkpoints), '>', $before, 'checkpoints were written under load');
	is(query(q{SELECT * FROM stay.check_invariants() WHERE starts_with(invariant, 'ledger_')}), '', 'the invariants hold');
}

done_testing();
