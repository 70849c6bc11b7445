#!/usr/bin/perl
# In a small simulated market, what stay learns beats what it starts with.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use StayTest qw(start_node);
use Test::More;

plan skip_all => 'needs psycopg' if system('/usr/bin/python3', '-c', 'import psycopg') != 0;

my $node = start_node('market');
$node->safe_psql('template1', 'CREATE DATABASE market TEMPLATE postgres');

sub play
{
	my ($part, $status, $output, $name) = @_;

	$node->command_checks_all(
		[ qw(/usr/bin/python3 -B test/market/market.py), $part, qw(--small --seeds 1) ],
		$status, [$output], [ $status ? qr/\Afailed on some seed: $part$/ : qr/\A\z/ ], $name);
	return;
}

play('ranking', 0, qr/^ +1( +0[.]\d{3}){8}$/m, 'the learned order has the highest NDCG');
play('pricing', 0, qr/^ +1 .* x\S+ +\d+ \S+ +[+]/m, 'suggested prices earn more than fixed ones');
play('agreement', 0, qr/^ +1 +([1-9]\d+) +\1$/m, 'fixed prices earn the same without the server');

$node->safe_psql('market', q{SELECT stay.configure('guest_fee_percent', 15)});
play('agreement', 1, qr/^ +1 +\d+ +\d+$/m, 'another fee makes them disagree');

done_testing();
