# What the tests of outgoing requests share: a database, and http_server.js.
package StayHttp;

use strict;
use warnings;

use Exporter 'import';
use IPC::Run;
use JSON::PP qw(decode_json);
use PostgreSQL::Test::Utils;
use StayTest qw(start_node);
use Test::More;
use Time::HiRes ();

our @EXPORT_OK = qw(start_both sql soon received await_requests release http_task);

my ($node, $server, $folder);
END { local $? = $?; $server->kill_kill if $server; }

# Returns the database's node, and the server's origins by name.
sub start_both
{
	my ($name, $server_folder) = @_;
	my $origins = q{};

	$folder = $server_folder // PostgreSQL::Test::Utils::tempdir();
	append_to_file("$folder/requests", q{});
	$server = IPC::Run::start([ 'node', 'test/lib/http_server.js', $folder ], '>', \$origins);
	$node = start_node($name);
	$server->pump until $origins =~ /\n/;
	return ($node, %{ decode_json($origins) });
}

sub sql
{
	my ($query) = @_;
	return $node->safe_psql('postgres', $query);
}

sub soon
{
	my ($query, $name) = @_;
	local $Test::Builder::Level = $Test::Builder::Level + 1;    ## no critic (ProhibitPackageVars)
	return ok($node->poll_query_until('postgres', $query), $name);
}

# The requests that have come for a path, or how many.
sub received
{
	my ($path) = @_;
	my @lines = slurp_file("$folder/requests") =~ /^(.*"path":"\Q$path\E".*)\n/mg;
	return wantarray ? map { decode_json($_) } @lines : scalar @lines;
}

sub await_requests
{
	my ($path, $count) = @_;
	my $patience = time + $PostgreSQL::Test::Utils::timeout_default;    ## no critic (ProhibitPackageVars)

	while (received($path) < $count)
	{
		BAIL_OUT("$path did not get $count requests") if time > $patience;
		Time::HiRes::sleep(0.05);
	}
	return received($path);
}

# Answers the requests that are held.
sub release { return $server->signal('USR2'); }

# The SQL for an HTTP task with some jobs.  "task" and "handler" are further arguments.
sub http_task
{
	my ($name, $url, %more) = @_;
	my ($task, $handler) = map { $_ ? ", $_" : q{} } @more{qw(task handler)};
	my $jobs = $more{jobs} // 1;
	return qq{
		SELECT stay.define_task('$name'$task), stay.set_http_handler('$name', '$url'$handler);
		SELECT count(stay.enqueue('$name', '{"to": "Zoe"}')) FROM generate_series(1, $jobs);};
}

1;
