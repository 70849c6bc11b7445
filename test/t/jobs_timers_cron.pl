#!/usr/bin/perl
# Timers with the real pg_cron, in stay's database and in another.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use StayTest qw(start_node);
use Test::More;

my $node = start_node('timers_cron');
plan skip_all => 'needs pg_cron'
  if !$node->safe_psql('postgres', q{SELECT count(*) FROM pg_available_extensions WHERE name = 'pg_cron'});

sub ask { my ($sql, $database) = @_; return $node->safe_psql($database // 'postgres', $sql); }
sub error_of { my ($sql) = @_; return ($node->psql('postgres', $sql))[2]; }

$node->append_conf('postgresql.conf', "shared_preload_libraries = 'pg_cron'\ncron.use_background_workers = on");
$node->restart;
ask(q{CREATE DATABASE "other one"});
ask(q{CREATE EXTENSION stay CASCADE; SELECT stay.define_task('t')}, 'other one');
ask(q{SELECT stay.define_task('t')});

like(error_of(q{SELECT stay.define_timer('x', 't', cron => '0 3 * * *')}),
	qr/needs pg_cron\nHINT:  Run CREATE EXTENSION/, 'pg_cron is loaded, but not installed');
ask('CREATE EXTENSION pg_cron');
like(error_of(q{SELECT stay.define_timer('x', 't', cron => 'often')}), qr/invalid schedule: often/, 'a bad expression');

# The 30th of February never comes, so here the test rings in pg_cron's place.
ask(q{SET ROLE stay_admin; SELECT stay.define_timer('it''s', 't', cron => '0 3 29 2 *');
	  SELECT stay.define_timer('it''s', 't', cron => '0 3 30 2 *')});
is(ask('SELECT schedule FROM cron.job'), '0 3 30 2 *', 'defining it again replaces the schedule');
my $ring = ask('SELECT command FROM cron.job');
is(join(q{ }, map { ask("SET stay.clock = '2020-01-01 $_+00'; $ring") } qw(03:00:01 03:00:59 03:01:00 03:00:30)),
	'1 0 1 0', 'a minute fires once');
ask(q{SELECT stay.define_timer('it''s', 't', '1 day')});
is(ask('SELECT count(*) FROM cron.job'), 0, 'an interval takes it out of pg_cron');
like(error_of($ring), qr/cron timer "it's" does not exist/, 'and a stray call is an error');

# The same name in two databases.  "@reboot" fires as pg_cron starts, which saves waiting for a minute.
my $define = q{SELECT stay.define_timer('start', 't', cron => '@reboot', payload => '[1]')};
is(ask($define), q{}, 'nothing is left to do in the database of pg_cron');
my (undef, $statement, $warning) = $node->psql('other one', $define);
like($warning, qr/WARNING: .*\nHINT: .* in database "postgres"/, 'elsewhere there is a warning');
ask($statement);
$node->restart;
for my $database ('postgres', 'other one')
{
	ok($node->poll_query_until($database, q{SELECT count(*) = 1 FROM stay.jobs WHERE payload = '[1]'}),
		"pg_cron fires the timer of $database");
}

ask(q{SELECT stay.drop_timer('start')});
is(ask('SELECT database FROM cron.job'), 'other one', 'dropping one leaves the other');
ask(ask(q{SET client_min_messages = error; SELECT stay.drop_timer('start')}, 'other one'));
is(ask('SELECT count(*) FROM cron.job'), 0, 'which goes by the statement returned');

done_testing();
