#!/usr/bin/perl
# The European Central Bank's own files.  The figures were worked out from them
# with Python's csv and decimal modules.
use strict;
use warnings;

use IO::Compress::Zip qw(zip);
use StayTest qw(start_node);
use Test::More;

my $data = ($ENV{STAY_DATA} // '') . '/rates';
plan skip_all => 'the real files are absent' unless -d $data;

my $node = start_node('rates');
my $archive = $node->basedir . '/eurofxref-hist.zip';
zip("$data/eurofxref-hist.csv" => $archive) or BAIL_OUT('cannot zip the history');

sub import_rates
{
	my ($path) = @_;
	return $node->safe_psql('postgres', "SELECT * FROM stay.import_exchange_rates(pg_read_binary_file('$path'))");
}

my $withdrawn = '{CYP,EEK,LTL,LVL,MTL,ROL,SIT,SKK,TRL}';
is(import_rates("$data/eurofxref.csv"), '2026-02-06|2026-02-06|29|0|0|{}', 'the daily file');
is( import_rates("$data/eurofxref-hist.csv"),
	"2023-10-03|2026-02-06|17915|0|29|$withdrawn",
	'the history, which agrees with it');
is(import_rates($archive), "2023-10-03|2026-02-06|0|0|17944|$withdrawn", 'the same again, zipped');
is($node->safe_psql('postgres', 'SELECT sum(rate) FROM stay.exchange_rates'),
	'12270757.97361', 'the rates add up');
is( $node->safe_psql(
		'postgres', q{
		SET stay.clock = '2026-02-08 12:00+00';
		SELECT stay_internal.exchange(10000, 'USD', 'JPY')}),
	15_709,
	"on a Sunday, a cross rate comes from Friday's");

done_testing();
