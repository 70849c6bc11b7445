#!/usr/bin/perl
# Whatever reads gives the same answers on a streaming standby.
use strict;
use warnings;

use PostgreSQL::Test::Cluster;
use StayMarketplace qw(fill ask tick answers found_by_search found_by_quote);
use StayTest qw(start_node);
use Test::More;

my $primary = start_node('replica_primary', allows_streaming => 1);
my $standby = PostgreSQL::Test::Cluster->new('replica_standby');

# The standby gets all the data through WAL.
$primary->backup('empty');
$standby->init_from_backup($primary, 'empty', has_streaming => 1);
$standby->start;

sub compare
{
	my ($when) = @_;

	$primary->wait_for_catchup($standby);
	is(answers($standby, 'postgres'), answers($primary, 'postgres'), "$when: the same answers");
	is(found_by_search($standby, 'postgres'), found_by_quote($primary, 'postgres'), "$when: search is right");
	return;
}

fill($primary, 'postgres');
compare('with unfolded changes');

tick($primary, 'postgres');
compare('after folding');

ask($primary, 'postgres', q{
	SELECT stay.configure('guest_fee_percent', 5), stay.set_exchange_rate('EUR', 'USD', 2),
	       stay.rebuild_tiles()});
compare('with new settings and no tiles');

my $hold = q{
	SET stay.clock = '2027-01-10 13:00+00';
	SELECT outcome FROM stay.hold('k', 3, 60, '2027-03-12', '2027-03-15')};
for my $write (
	$hold,
	q{SELECT stay.transfer('k', 'bank', 'wallet', 1, 'EUR')},
	q{SELECT stay.open_account('new', 'EUR')},
	q{SELECT stay.confirm(1025, 'new')},
	q{SELECT stay.block(1, '[2027-06-01,2027-06-02)')},
	q{SELECT stay.tick()})
{
	my (undef, undef, $error) = $standby->psql('postgres', $write, extra_params => ['--set=VERBOSITY=sqlstate']);
	like($error, qr/ERROR:  25006/, 'a standby refuses ' . ($write =~ /stay[.](\w+)[(]/)[0]);
}

$standby->promote;
is($standby->safe_psql('postgres', $hold), 'ok', 'once promoted, it takes holds');
tick($standby, 'postgres');
is(found_by_search($standby, 'postgres'), found_by_quote($standby, 'postgres'), 'and builds its own tiles');

done_testing();
