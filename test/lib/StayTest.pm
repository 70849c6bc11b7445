# What the TAP tests share.
package StayTest;

use strict;
use warnings;

use Exporter 'import';
use List::Util qw(uniq);
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT_OK = qw(start_node run_clients sqlstate_of calls_not_made);

# Starts a server with stay in its database "postgres".  Options go to init.
sub start_node
{
	my ($name, %options) = @_;
	my $node = PostgreSQL::Test::Cluster->new($name);

	$node->init(%options);
	$node->append_conf('postgresql.conf',
		"max_connections = 80\nlog_statement = none\ntimezone = 'UTC'");
	$node->start;
	$node->safe_psql('postgres', 'CREATE EXTENSION stay CASCADE');
	return $node;
}

# The SQLSTATE with which some SQL fails, or "no error".
sub sqlstate_of
{
	my ($node, $database, $sql) = @_;
	my (undef, undef, $error) = $node->psql($database, $sql, extra_params => ['--set=VERBOSITY=sqlstate']);

	return $error =~ /ERROR:  (\w{5})/ ? $1 : 'no error';
}

# The names of the calls in stay that meet a condition on pg_proc, and that a server with
# track_functions = all has not counted.  It first waits for the database's clients to go.
# A function in SQL is not counted if it is inlined, so for those log_statement = all will do.
sub calls_not_made
{
	my ($node, $database, $condition) = @_;

	$node->poll_query_until('template1',
		"SELECT count(*) = 0 FROM pg_stat_activity WHERE datname = '$database' AND backend_type = 'client backend'")
	  or BAIL_OUT("$database still has clients");
	my $logged = join q{,}, uniq(slurp_file($node->logfile) =~ /\bstay[.](\w+)[(]/g);
	return $node->safe_psql($database, qq{
		SELECT string_agg(proname, ' ' ORDER BY proname) FROM pg_proc
		WHERE pronamespace = 'stay'::regnamespace AND prorettype <> 'trigger'::regtype AND proname !~ '^(nightset|bloom)'
		  AND pg_stat_get_function_calls(oid) IS NULL AND $condition
		  AND NOT (prolang = (SELECT oid FROM pg_language WHERE lanname = 'sql') AND proname = ANY ('{$logged}'))});
}

# Runs pgbench scripts from concurrent clients, seeded, and tests that no call
# raised an error.  Above READ COMMITTED a serialization failure is retried.
# With "pooler" they go through that, at the server's own level, which a pooler cannot be asked to change.
sub run_clients
{
	my ($node, %run) = @_;
	my $isolation = $run{isolation} // 'read committed';
	my $database = $run{database} // 'postgres';
	my $tries = $isolation eq 'read committed' ? 1 : 10_000;
	my %files = map { ("script_$_" => $run{scripts}[$_]) } keys @{ $run{scripts} };
	my $route = $run{pooler} ? '--protocol=extended --host=' . $run{pooler}->host : q{};

	local $ENV{PGOPTIONS} = $run{pooler} ? q{} :
	  ($ENV{PGOPTIONS} // '') . ' -c default_transaction_isolation=' . ($isolation =~ s/ /\\ /r);
	$node->pgbench(
		"--no-vacuum --random-seed=1 --client=$run{clients} --transactions=$run{each} "
		  . "--max-tries=$tries $route $database",
		0,
		[ qr/number of failed transactions: 0 / ],
		[qr/\A(pgbench: setting random seed to 1\n)?\z/],
		"$run{name} at $isolation",
		\%files);
	unlink map { $node->basedir . "/$_" } keys %files;
	unlike(slurp_file($node->logfile), qr/deadlock detected/, "$run{name}: no deadlock");
	return;
}

1;
