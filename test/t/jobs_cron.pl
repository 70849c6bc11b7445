# The real pg_cron, in stay's database and in another.  Its first call comes at the
# next whole minute, so both servers wait for that together.
use strict;
use warnings;

use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use StayRunners qw(eventually give_work work_gets_done);
use Test::More;

my ($sharedir) = run_command([ 'pg_config', '--sharedir' ]);
plan skip_all => 'pg_cron is not installed' unless -f "$sharedir/extension/pg_cron.control";

sub start_with_cron
{
	my ($name, $settings) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);

	$node->init;
	$node->append_conf('postgresql.conf',
		"shared_preload_libraries = 'pg_cron'\ncron.host = '" . $node->host . "'\n$settings");
	$node->start;
	return $node;
}

sub error_of
{
	my ($node, $database, $query) = @_;
	return ($node->psql($database, $query))[2];
}

# Here pg_cron shares the database, and runs its jobs in background workers.
my $same = start_with_cron('jobs_cron_same', 'cron.use_background_workers = on');
give_work($same, 'postgres');
$same->safe_psql('postgres', 'CREATE EXTENSION pg_cron; SELECT stay.schedule_cron()');

# Here it has its own, and connects as a role that is no superuser.
my $apart = start_with_cron('jobs_cron_apart', '');
$apart->safe_psql('postgres',
	'CREATE DATABASE market; CREATE ROLE keeper LOGIN; CREATE ROLE absent');
give_work($apart, 'market');
$apart->safe_psql('market', 'GRANT stay_admin TO keeper, absent');

my $schedule = q{SET ROLE keeper; SELECT stay.schedule_cron(2, region => 'we''st')};
like(
	error_of($apart, 'market', $schedule),
	qr/"pg_cron" is not installed\nDETAIL: .* "postgres"\.\nHINT:  Run CREATE EXTENSION pg_cron/,
	'a missing pg_cron is explained');
$apart->safe_psql('postgres', 'CREATE EXTENSION pg_cron');
like(
	error_of($apart, 'market', $schedule),
	qr/permission denied for schema cron\nHINT: .*GRANT/,
	'the call has only its role\'s rights in the other database');
like(
	error_of($apart, 'market', 'SET ROLE absent; SELECT stay.schedule_cron()'),
	qr/role "absent" is not permitted to log in/,
	'and needs a role that can log in');

$apart->safe_psql('postgres',
	'GRANT USAGE ON SCHEMA cron TO keeper; GRANT EXECUTE ON FUNCTION cron.schedule_in_database TO keeper');

# What others have made in that database must not stand in for the server's operators.
$apart->safe_psql(
	'postgres', q{
	CREATE FUNCTION twin(name, name) RETURNS boolean RETURN false;
	CREATE OPERATOR ~ (LEFTARG = name, RIGHTARG = name, FUNCTION = twin)});
$apart->safe_psql('market', "SET ROLE keeper; SELECT stay.schedule_cron(3); $schedule");
is($apart->safe_psql('postgres', 'SELECT count(*), username, database FROM cron.job GROUP BY 2, 3'),
	'2|keeper|market', 'a second call replaces the first');

work_gets_done($same, 'postgres');
work_gets_done($apart, 'market');
eventually($apart, 'market', q{SELECT count(*) = 2 FROM stay.workers WHERE region = 'we''st'},
	'both runners register');
$apart->safe_psql('market', q{SELECT stay.enqueue('obey', '"SELECT"')});
eventually(
	$apart, 'market',
	q{SELECT count(*) = 2 AND max(started_at) - min(started_at) < '55 seconds'
	  FROM stay.jobs WHERE task = 'obey' AND state = 'done'},
	'a new job does not wait for the next minute');

is($same->safe_psql('postgres', 'SELECT stay.unschedule_cron(), stay.unschedule_cron()'),
	'1|0', 'a call undoes the schedule');
is($apart->safe_psql('market', 'SET ROLE keeper; SELECT stay.unschedule_cron()'),
	2, 'also in another database');
eventually($apart, 'postgres', q{SELECT count(*) = 0 FROM pg_stat_activity WHERE datname = 'market'},
	'and the runners end');
is($apart->safe_psql('market', q{SELECT now() - max(started_at) < '45 seconds' FROM stay.jobs}),
	't', 'without seeing out their minute');

done_testing();
