# PgBouncer in transaction mode, in front of a test's server.  It has three
# connections for each database and role, and uses them in turn.
package StayPooler;

use strict;
use warnings;

use IPC::Run;
use PostgreSQL::Test::Utils;
use Test::More;
use Time::HiRes qw(usleep);

my $pool_size = 3;
my ($program) = grep { -x } map { "$_/pgbouncer" } split(/:/, $ENV{PATH}), '/usr/sbin';

sub is_installed { return defined $program; }

# It listens only on a socket in a new folder, so the port is just part of a file's name.
sub start
{
	my ($class, $node, @users) = @_;
	my $folder = PostgreSQL::Test::Utils::tempdir_short();
	my ($host, $port) = ($node->host, $node->port);

	append_to_file("$folder/users", qq{"$_" ""\n}) for @users, $node->safe_psql('postgres', 'SELECT current_user');
	append_to_file("$folder/pgbouncer.ini", <<"INI");
[databases]
* = host=$host port=$port
[pgbouncer]
unix_socket_dir = $folder
listen_port = $port
auth_type = trust
auth_file = $folder/users
pool_mode = transaction
default_pool_size = $pool_size
server_round_robin = 1
server_check_query =
server_idle_timeout = 0
INI
	my $self = bless { node => $node, host => $folder }, $class;
	$self->{process} = IPC::Run::start([ $program, "$folder/pgbouncer.ini" ], '>&', $node->logfile . '.pgbouncer');
	for (1 .. 100 * $PostgreSQL::Test::Utils::timeout_default)
	{
		return $self if system(qw(pg_isready --quiet --dbname), $self->connstr('postgres')) == 0;
		usleep(10_000);
	}
	return BAIL_OUT('PgBouncer does not start');
}

sub host { my ($self) = @_; return $self->{host}; }

sub connstr
{
	my ($self, $database) = @_;
	return "host=$self->{host} port=" . $self->{node}->port . " dbname=$database";
}

# Opens all of a pool's connections, by starting each transaction inside the one before.
sub fill_pool
{
	my ($self, $database) = @_;
	my $script = "$self->{host}/fill_$database.sql";
	my $connstr = $self->connstr($database);

	append_to_file($script, <<"SQL");
BEGIN;
SELECT :left > 1 AS more, :left - 1 AS left \\gset
\\if :more
\\setenv LEFT :left
\\! psql -Xq "$connstr" -v left=\$LEFT -f $script
\\endif
COMMIT;
SQL
	system_or_bail(qw(psql -Xq), $connstr, '-v', "left=$pool_size", '-f', $script);
	return;
}

# Runs a statement once on each connection of a full pool.
sub on_each
{
	my ($self, $database, $sql) = @_;
	return split /\n/, $self->{node}->safe_psql($database, "$sql;\n" x $pool_size, connstr => $self->connstr($database));
}

# As a node's.  The script's own session state is made to last: its settings go to each
# connection until it ends, and its temporary objects to the schema "scratch".
sub safe_psql
{
	my ($self, $database, $sql) = @_;

	$sql =~ s/\bCREATE TEMP\b/CREATE/g;
	$sql =~ s/\bpg_temp[.]/scratch./g;
	$sql =~ s/\bSET search_path = '';/SET search_path = scratch;/g;
	$sql .= ";\nRESET ROLE; RESET search_path; RESET stay.clock;";
	$sql =~ s/(\b(?:RE)?SET (?:ROLE|search_path|stay[.]clock)\b[^;\n]*;)/$1 x $pool_size/ge;
	return $self->{node}->safe_psql($database, $sql, connstr => $self->connstr($database));
}

sub stop
{
	my ($self) = @_;
	my $process = delete $self->{process};

	$process->kill_kill if $process;
	return;
}

sub DESTROY
{
	my ($self) = @_;

	local $? = $?;
	return $self->stop;
}

1;
