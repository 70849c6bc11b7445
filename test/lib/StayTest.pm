# What the TAP tests share.
package StayTest;

use strict;
use warnings;

use Exporter 'import';
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT_OK = qw(start_node run_clients);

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

# Runs pgbench scripts from concurrent clients, seeded, and tests that no call
# raised an error.  Above READ COMMITTED a serialization failure is retried.
sub run_clients
{
	my ($node, %run) = @_;
	my $isolation = $run{isolation} // 'read committed';
	my $database = $run{database} // 'postgres';
	my $tries = $isolation eq 'read committed' ? 1 : 10_000;
	my %files = map { ("script_$_" => $run{scripts}[$_]) } keys @{ $run{scripts} };

	local $ENV{PGOPTIONS} =
	  ($ENV{PGOPTIONS} // '') . ' -c default_transaction_isolation=' . ($isolation =~ s/ /\\ /r);
	$node->pgbench(
		"--no-vacuum --random-seed=1 --client=$run{clients} --transactions=$run{each} "
		  . "--max-tries=$tries $database",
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
