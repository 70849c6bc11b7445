#!/usr/bin/perl
# The ledger and exchange rates survive a dump, a crash and a prepared transaction.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use StayTest qw(start_node);
use Test::More;

my $node = start_node('ledger_restore');
my $dump = $node->basedir . '/dump';
$node->append_conf('postgresql.conf', 'max_prepared_transactions = 1');
$node->restart;

# Pays the shop 2,500 times 3, and writes the checkpoints that are due.
sub trade
{
	my ($database) = @_;
	$node->safe_psql(
		$database, q{
		SELECT stay.transfer(gen_random_uuid()::text, 'bank', 'shop', 3, 'USD')
		FROM generate_series(1, 2500);
		SELECT stay_internal.checkpoint_balances();});
	return;
}

sub shop
{
	my ($database) = @_;
	return $node->safe_psql($database, q{SELECT stay.balance('shop', 'USD')});
}

sub contents
{
	my ($database) = @_;
	my @tables = qw(account funds ledger_transaction entry balance_checkpoint
	  checkpoint_progress exchange_rate);

	return $node->safe_psql(
		$database, join q{},
		(map { "SELECT md5(string_agg(t::text, '' ORDER BY t)) FROM stay_internal.$_ t;" } @tables),
		map { "SELECT last_value FROM stay_internal.$_;" } qw(account_id ledger_transaction_id));
}

$node->safe_psql(
	'postgres', q{
	SET stay.clock = '2001-01-01 00:00+00';
	SELECT stay.set_exchange_rate('EUR', 'USD', 1.25);
	SELECT stay.open_account('bank', 'USD'), stay.open_account('shop', 'USD'),
	       stay.open_account('ann', 'USD', false);
	SELECT stay.transfer('first', 'bank', 'ann', 100, 'USD', 'top-up');
	SELECT stay_internal.post_legs(7, 'confirm', '{"(guest:1,USD,-3)", "(tax:a,USD,2)", "(tax:b,USD,1)"}');
	BEGIN;
	SELECT stay.transfer('prepared', 'bank', 'shop', 1000000, 'USD');
	PREPARE TRANSACTION 'late';});
trade('postgres');
$node->stop('immediate');
$node->start;
trade('postgres');
is(shop('postgres'), 15_000, 'a prepared transfer does not count yet');
$node->safe_psql('postgres', q{COMMIT PREPARED 'late'});
trade('postgres');
is(shop('postgres'), 1_022_500, 'no checkpoint passed it, even after a crash');

my $original = contents('postgres');
unlike($original, qr/^$/m, 'every table has rows');
command_ok([ 'pg_dump', '--format=custom', "--file=$dump", $node->connstr('postgres') ], 'dump');

# The third restore loads the tables backwards, entries before their accounts.
my ($listing) = run_command([ 'pg_restore', '--list', $dump ]);
my @items = split /^/, "$listing\n";
my @data = sort { ($b =~ / entry /) <=> ($a =~ / entry /) } reverse grep { /TABLE DATA/ } @items;
append_to_file("$dump.list", join q{}, (grep { !/TABLE DATA/ } @items), @data);

my %restores = (
	plain => '--single-transaction',
	parallel => '--jobs=4',
	backwards => "--use-list=$dump.list");
for my $name (sort keys %restores)
{
	my $database = "restored_$name";

	$node->safe_psql('postgres', "CREATE DATABASE $database");
	command_ok(
		[
			'pg_restore', '--exit-on-error', $restores{$name},
			'--dbname=' . $node->connstr($database), $dump
		],
		"$name restore");
	is(contents($database), $original, "$name: the same rows and sequences");
	is( $node->safe_psql(
			$database, q{
			SELECT stay.transfer('first', 'bank', 'ann', 100, 'USD', 'top-up');
			SELECT stay.balance('ann', 'USD'), stay.balance('bank', 'USD', '2002-01-01');
			SELECT count(stay.open_account('bob', 'USD'))}),
		"1\n100|-1000100\n1",
		"$name: keys, funds and history are kept");
	trade($database);
	is(shop($database), 1_030_000, "$name: postings and checkpoints go on");
}

done_testing();
