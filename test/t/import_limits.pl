#!/usr/bin/perl
# Imports that are too large, are cancelled, or run at the same time.
use strict;
use warnings;

use IO::Compress::Gzip qw(gzip);
use StayTest qw(start_node run_clients);
use Test::More;

my $node = start_node('limits');
my $header = 'id,host_id,latitude,longitude,price';

sub import_call
{
	my ($listings, $calendar) = @_;
	return "SELECT imported, rejected FROM stay.import_listings($listings, $calendar, 'USD', 'UTC');";
}

sub error_of
{
	my ($sql) = @_;
	my (undef, undef, $stderr) = $node->psql('postgres', "\\set VERBOSITY verbose\n$sql");
	return $stderr;
}

# SQL for a gzip file with this many members, each a megabyte of blank lines.
sub blank_megabytes
{
	my ($count) = @_;
	gzip(\("\n" x 2**20), \my $member);
	return sprintf q{decode(repeat('%s', %d), 'hex')}, unpack('H*', $member), $count;
}

like(
	error_of(import_call("'$header'", blank_megabytes(1001))),
	qr/54000: calendar file is larger than 1000 MB when decompressed/,
	'a small file that inflates above the limit is refused');
like(
	error_of(import_call("repeat(repeat('x', 1024), 256 * 1024 + 1)::bytea", 'NULL')),
	qr/54000: listings file is larger than 256 MB/,
	'so is a file that is above the limit as it is');

# A cancellation in the middle of a listing must not pass for that row's problem.
$node->safe_psql(
	'postgres', q{
	CREATE FUNCTION cancel_self() RETURNS trigger LANGUAGE plpgsql AS
		'BEGIN PERFORM pg_cancel_backend(pg_backend_pid()), pg_sleep(180); RETURN NEW; END';
	CREATE TRIGGER cancel_self BEFORE INSERT ON stay_internal.listing
		FOR EACH ROW WHEN (NEW.listing_id = 2) EXECUTE FUNCTION cancel_self()});
like(error_of(import_call("'$header\n1,1,42,-71,50\n2,1,42,-71,50'", 'NULL')),
	qr/57014: canceling statement/, 'an import can be cancelled');
is($node->safe_psql('postgres', 'SELECT count(*) FROM stay.listings'), 0, 'and leaves nothing');
$node->safe_psql('postgres', 'DROP FUNCTION cancel_self CASCADE');

# Two files with the same listings in opposite orders, and at different prices.
sub city
{
	my ($price, @ids) = @_;
	my $rows = join "\n", $header, map { "$_,1,42,-71,$price" } @ids;
	return import_call("'$rows'", 'NULL');
}

run_clients(
	$node,
	name => 'concurrent imports',
	clients => 4,
	each => 5,
	scripts => [ city(50, 1 .. 20), city(60, reverse 1 .. 20) ]);
is( $node->safe_psql(
		'postgres', 'SELECT count(*), count(DISTINCT nightly_price) FROM stay.listings'),
	'20|1',
	'the last import wins for every listing');

# Text arrives in the database's own encoding.
$node->safe_psql('postgres',
	q{CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'});
$node->safe_psql('latin', 'CREATE EXTENSION stay CASCADE');
$node->safe_psql('latin', import_call("'$header,name\n1,1,42,-71,50,Caf\\303\\251'", 'NULL'));
is($node->safe_psql('latin', 'SELECT length(title), ascii(right(title, 1)) FROM stay.listings'),
	'4|233', 'UTF-8 is converted for a LATIN1 database');

done_testing();
