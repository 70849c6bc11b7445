# What the tests of background workers and of pg_cron share.
package StayRunners;

use strict;
use warnings;

use Exporter 'import';
use Test::More;

our @EXPORT_OK = qw(eventually give_work work_gets_done);

# Tests that a query comes to return true.
sub eventually
{
	my ($node, $database, $query, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;    ## no critic (ProhibitPackageVars)
	return ok($node->poll_query_until($database, $query), $name);
}

# Installs stay, with a listing to fold, a hold that expires at once, and a job.
sub give_work
{
	my ($node, $database) = @_;
	$node->safe_psql(
		$database, q{
		CREATE EXTENSION stay CASCADE;
		CREATE TABLE note (job_id bigint, attempt int);
		CREATE FUNCTION obey(payload jsonb) RETURNS void LANGUAGE plpgsql AS $$
		BEGIN
			INSERT INTO note SELECT job_id, attempt FROM stay.current_job();
			EXECUTE payload #>> '{}';
		END $$;
		SELECT stay.define_task('obey', 'obey'), stay.configure('hold_ttl', '1 second');
		SELECT stay.create_listing(1, 1, -9.1, 38.7, 'Europe/Lisbon', 'EUR', 10000);
		SELECT stay.hold('key', 1, 1, current_date + 30, current_date + 33);
		SELECT stay.enqueue('obey', '"SELECT"')});
	return;
}

sub work_gets_done
{
	my ($node, $database) = @_;
	eventually($node, $database, 'SELECT count(*) = 1 FROM note', "$database: the job runs");
	eventually(
		$node, $database,
		q{SELECT count(*) = 1 FROM stay.events WHERE name = 'booking.expired'},
		"$database: the hold is swept");
	eventually(
		$node, $database,
		'SELECT count(*) > 0 AND NOT stay_internal.tiles_are_due() FROM stay_internal.tile',
		"$database: the tiles fold");
	return;
}

1;
