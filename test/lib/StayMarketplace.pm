# A database with something in every table, and what readers see in it.
package StayMarketplace;

use strict;
use warnings;

use Exporter 'import';
use PostgreSQL::Test::Utils;

our @EXPORT_OK = qw(fill ask tick answers found_by_search found_by_quote);

my $area = q{'SRID=4326;POLYGON((-10 38,-9 38,-9 39,-10 39,-10 38))'};
my $dates = q{'2027-03-12', '2027-03-15'};

# Runs SQL with an empty search_path, at the time where marketplace.sql stops.
sub ask
{
	my ($node, $database, $sql) = @_;
	return $node->safe_psql($database,
		"SET search_path = ''; SET stay.clock = '2027-01-10 13:00+00';\n$sql");
}

sub fill
{
	my ($node, $database) = @_;
	return ask($node, $database, slurp_file('test/lib/marketplace.sql'));
}

sub tick
{
	my ($node, $database) = @_;
	return ask($node, $database, 'DO $$ BEGIN WHILE stay.tick() > 0 LOOP COMMIT; END LOOP; END $$');
}

sub found_by_search
{
	my ($node, $database) = @_;
	return ask($node, $database,
		"SELECT listing_id, total, matches FROM stay.search($area, $dates, page_size => 200) ORDER BY 1");
}

sub found_by_quote
{
	my ($node, $database) = @_;
	return ask(
		$node, $database, qq{
		SELECT l.listing_id, q.total, count(*) OVER ()
		FROM stay.listings l, stay.quote(l.listing_id, $dates) q
		WHERE q.outcome = 'ok' AND l.longitude < -9 ORDER BY 1});
}

# A line for each call that reads and for each view: its name, rows and digest.
sub answers
{
	my ($node, $database) = @_;
	my %queries = (
		search => "SELECT * FROM stay.search($area, $dates) WITH ORDINALITY",
		filtered_search => "SELECT * FROM stay.search($area, $dates, amenities => '{extra 0}',
			order_by => 'price', currency => 'USD') WITH ORDINALITY",
		quote => "SELECT listing_id, stay.quote(listing_id, $dates, 2) FROM stay.listings",
		calendar => q{SELECT listing_id, stay.calendar(listing_id, '[2027-03-10,2027-03-17)')
			FROM stay.listings},
		balance => q{SELECT account, stay.balance(account, currency),
			stay.balance(account, currency, '2027-01-10 12:00+00') FROM stay.accounts},
		invariants => 'SELECT * FROM stay.check_invariants()',
		map { ($_ => "TABLE stay.$_") } split /\n/,
		ask($node, $database, q{SELECT viewname FROM pg_views WHERE schemaname = 'stay'}));

	return ask(
		$node, $database, join q{},
		'SET ROLE stay_admin;',
		map {
			"SELECT '$_', count(*), md5(string_agg(r::text, '' ORDER BY r::text)) FROM ($queries{$_}) r;"
		} sort keys %queries);
}

1;
