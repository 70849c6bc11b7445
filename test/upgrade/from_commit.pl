#!/usr/bin/perl
# Fills an earlier commit's stay, installs the present one over it, and updates.
# scripts/test-upgrade.sh has built them: "earlier" is installed, and "staged" waits.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use StayApi qw(read_api current_api broken_promises);
use StayMarketplace qw(ask);
use StayTest qw(start_node);
use StayUpgrade qw(columns_of unsteady_columns schema_differences data_differences carries_on);
use Test::More;

my $node = start_node('from_commit');
my $fill = slurp_file('fill.sql');

sub version
{
	my ($database) = @_;
	return ask($node, $database, q{SELECT extversion FROM pg_extension WHERE extname = 'stay'});
}

ask($node, 'postgres', $fill);
my $before = columns_of($node, 'postgres');
my $from = version('postgres');

$node->stop;
system_or_bail(qw(cp -r staged/. install));
$node->append_conf('postgresql.conf', "shared_preload_libraries = 'stay'");
$node->start;

for my $database (qw(fresh again))
{
	$node->safe_psql('postgres', "CREATE DATABASE $database");
	$node->safe_psql($database, 'CREATE EXTENSION stay CASCADE');
	ask($node, $database, $fill);
}

my ($status, undef, $error) = $node->psql('postgres', 'ALTER EXTENSION stay UPDATE');
is($status, 0, "version $from can be updated") or BAIL_OUT($error);
is(version('postgres'), version('fresh'), 'to the version of a fresh database');

my @kept = (
	unsteady_columns($node, 'fresh', 'again'),
	slurp_file(glob "present/stay--$from--*.sql") =~ /^-- keeps: ([\w.]+)/mg);
note "compared with the old database: @kept";

sub none
{
	my ($name, @lines) = @_;
	return ok(!@lines, $name) || diag join "\n", @lines;
}

none('it has the same schema', schema_differences($node, 'postgres', 'fresh'));
none('and the same data',
	data_differences($node, updated => 'postgres', fresh => 'fresh', before => $before, kept => \@kept));
carries_on($node, 'postgres');

SKIP:
{
	skip 'that commit has no snapshot of its API', 1 if !-f 'earlier/test/api.txt';
	none('all that it promised still holds',
		broken_promises(read_api('earlier/test/api.txt'), current_api($node->connstr('postgres'))));
}

done_testing();
