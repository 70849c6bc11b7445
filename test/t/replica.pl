#!/usr/bin/perl
# Whatever reads gives the same answers on a streaming standby.
use strict;
use warnings;

use IPC::Run;
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use StayMarketplace qw(fill ask tick answers found_by_search found_by_quote);
use StayTest qw(start_node calls_not_made);
use Test::More;

my $primary = start_node('replica_primary', allows_streaming => 1);
my $standby = PostgreSQL::Test::Cluster->new('replica_standby');

# The standby gets all the data through WAL.
$primary->backup('empty');
$standby->init_from_backup($primary, 'empty', has_streaming => 1);
$standby->append_conf('postgresql.conf', "hot_standby_feedback = on\ntrack_functions = all\nlog_statement = all");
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
is( ask($standby, 'postgres', q{
		SELECT stay.prometheus_text() LIKE '%stay_unfolded_changes%', EXISTS (SELECT FROM stay.doctor() WHERE problem = 'clock_fixed')}),
	't|t', 'the metrics and the doctor tell of the standby');
is(calls_not_made($standby, 'postgres', q{provolatile = 's'}),
	q{}, 'no call that reads was left out; a new one goes among the answers of StayMarketplace.pm');

tick($primary, 'postgres');
compare('after folding');

ask($primary, 'postgres', q{
	SELECT stay.configure('guest_fee_percent', 5), stay.set_exchange_rate('EUR', 'USD', 2),
	       stay.rebuild_tiles()});
compare('with new settings and no tiles');

# One session on the standby outlasts changes to what it keeps: the model and the phrases.
my $area = q{'SRID=4326;POLYGON((-10 38,-9 38,-9 39,-10 39,-10 38))'};
my $kept = qq{
	SELECT (stay.screen_message('It is in the jar')).flagged, array_agg(listing_id) FROM stay.search($area, NULL, NULL);};
my $first = ask($primary, 'postgres', $kept);
my @seen = split /\n/, ask($standby, 'postgres', qq{
	$kept
	\\! psql -Xq -o /dev/null "${\ $primary->connstr('postgres')}" -c "SELECT stay.set_phrases('en', 'pay_outside', ARRAY['in the jar']), stay.use_ranking_model(NULL)"
	DO \$\$ BEGIN WHILE NOT EXISTS (SELECT FROM stay.phrases p WHERE p::text LIKE '%in the jar%') LOOP PERFORM pg_sleep(0.01); END LOOP; END \$\$;
	$kept});
is_deeply(\@seen, [ $first, ask($primary, 'postgres', $kept) ], 'a session follows a new model and new phrases');
isnt($seen[0], $seen[1], 'which change its answer');

# While the primary books and folds, each snapshot of the standby's has a search that agrees with the quotes.
{
	local $ENV{PGOPTIONS} = '-c stay.clock=2027-01-10T13:00Z';
	my $writes = $primary->basedir . '/writes.sql';

	append_to_file($writes, <<'SQL');
\set listing random(50, 150)
\set other random(50, 150)
\set guest random(1000, 1000000000)
SELECT stay.cancel(booking_id) FROM stay.bookings WHERE listing_id = :listing AND state = 'hold';
SELECT stay.hold('load', :other, :guest, '2027-04-12', '2027-04-15');
SELECT stay.tick() WHERE :guest % 5 = 0;
SQL
	my $writer = IPC::Run::start(
		[ qw(pgbench --no-vacuum --random-seed=1 --client=2 --rate=200 --time=600 --file), $writes, $primary->connstr('postgres') ],
		'>&', $primary->logfile . '.pgbench');
	is( ask($standby, 'postgres', qq{
		SET statement_timeout = '${PostgreSQL::Test::Utils::timeout_default}s';
		DO \$\$
		DECLARE
		    searched bigint[];
		    quoted bigint[];
		    previous bigint[];
		    changes integer := 0;
		BEGIN
		    WHILE changes < 100 LOOP
		        SELECT ARRAY(SELECT listing_id FROM stay.search($area, '2027-04-12', '2027-04-15', page_size => 200) ORDER BY 1),
		               ARRAY(SELECT listing_id FROM stay.listings, stay.quote(listing_id, '2027-04-12', '2027-04-15')
		                     WHERE outcome = 'ok' AND longitude < -9 ORDER BY 1)
		        INTO searched, quoted;
		        ASSERT searched = quoted, format('search has %s, and quotes %s', searched, quoted);
		        changes := changes + (searched IS DISTINCT FROM previous)::integer;
		        previous := searched;
		    END LOOP;
		END \$\$;
		SELECT 'agreed'}),
		'agreed', 'under load, search is exact in 100 different states');
	$writer->kill_kill;
	$primary->poll_query_until('postgres', q{SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name = 'pgbench'});
}
compare('after the load');

# A standby that lags offers what is gone, and the primary decides.  A hold expires with no WAL.
my $quote = q{SELECT outcome FROM stay.quote(45, '2027-08-12', '2027-08-15')};
my $take = q{SELECT outcome FROM stay.hold('lag', 45, %d, '2027-08-12', '2027-08-15')};
$standby->safe_psql('postgres', 'SELECT pg_wal_replay_pause()');
$standby->poll_query_until('postgres', 'SELECT pg_get_wal_replay_pause_state()', 'paused');
is(ask($primary, 'postgres', sprintf $take, 61), 'ok', 'nights are held');
my $has_replayed = sprintf q{SELECT pg_last_wal_replay_lsn() >= '%s'}, $primary->lsn('flush');
is(ask($standby, 'postgres', "$quote; $has_replayed"), "ok\nf", 'a standby that is behind still offers them, and can tell that it is behind');
is(ask($primary, 'postgres', sprintf $take, 62), 'unavailable', 'but they are not sold again');
$standby->safe_psql('postgres', 'SELECT pg_wal_replay_resume()');
$standby->poll_query_until('postgres', $has_replayed);
is(ask($standby, 'postgres', "$quote; SET stay.clock = '2027-01-10 13:20+00'; $quote"),
	"unavailable\nok", 'once it has caught up they are taken, until the hold expires by its own clock');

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
