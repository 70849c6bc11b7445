#!/usr/bin/perl
# URLs from outside: where they may lead, and how much they may cost.  Every one
# leads to this test's own server or file; sql/http_address.sql has other addresses.
use strict;
use warnings;

use JSON::PP qw(encode_json);
use PostgreSQL::Test::Utils;
use StayHttp qw(start_both sql soon received http_task);
use Test::More;

my ($node, %at) = start_both('http_foreign');
my ($port) = $at{here} =~ /(\d+)$/;
my $idle = q{SELECT count(*) = 0 FROM stay.jobs WHERE task !~ '^stay' AND state IN ('waiting', 'running')};
my $file = $node->basedir . '/file';
append_to_file($file, 'private');

sub probe
{
	my (%payloads) = @_;
	sql(join q{}, map { "SELECT stay.enqueue('probe', \$j\$" . encode_json({ name => $_, %{ $payloads{$_} } }) . '$j$);' }
		sort keys %payloads);
	return soon($idle, 'the probes end');
}

# Each case has a URL, and its status, error and whether it was sent.
sub fetches
{
	my (%cases) = @_;
	probe(map { ($_ => { url => $cases{$_}[0], timeout => $cases{$_}[2] }) } keys %cases);
	my %got = split /[|\n]/, sql(q{
		SELECT name, concat_ws(' ', (response).status, (response).error, CASE WHEN (response).was_sent THEN 'sent' END) FROM seen});
	is($got{$_}, $cases{$_}[1], "$_: $cases{$_}[1]") for sort keys %cases;
	return;
}

my $refused = '0 address_not_allowed';
sql(slurp_file('test/lib/http_probe.sql') . 'SELECT stay.start_workers(1)');
fetches(
	loopback => [ "$at{here}/closed", $refused ],
	localhost => [ "http://localhost:$port/closed", $refused ],
	decimal => [ "http://2130706433:$port/closed", $refused ],
	hexadecimal => [ "http://0x7f.1:$port/closed", $refused ],
	mapped => [ "http://[::ffff:127.0.0.1]:$port/closed", $refused ],
	file => [ "file://$file", '0 bad_url' ],
	gopher => [ "gopher://127.0.0.1:$port/", '0 bad_url' ]);

# The second request shows that the first one's connection was there to be used.
sql(http_task('own', "$at{here}/own", jobs => 2, task => 'max_concurrency => 1'));
soon($idle, 'an administrator\'s task needs no permission');
my @own = received('/own');
is($own[0]{port}, $own[1]{port}, 'and leaves its connection open');
fetches(reused => [ "$at{here}/closed", $refused ]);

sql(q{SELECT stay.allow_network('127.0.0.1')});
fetches(
	allowed => [ "$at{here}/", '200 sent' ],
	allowed_name => [ "http://localhost:$port/", '200 sent' ],
	allowed_name_silent => [ "http://localhost:$port/?delay=600000", '0 timeout sent', '1 second' ],
	neighbour => [ "$at{there}/closed", $refused ],
	to_neighbour => [ "$at{here}/?status=302&location=$at{there}/closed", "$refused sent" ],
	to_file => [ "$at{here}/?status=302&location=file://$file", '0 bad_url sent' ],
	to_ftp => [ "$at{here}/?status=302&location=ftp://127.0.0.1:$port/", '0 bad_url sent' ],
	five_hops => [ "$at{here}/?hops=5", '200 sent' ],
	six_hops => [ "$at{here}/six?hops=6", '0 too_many_redirects sent' ],
	unchanged => [ "$at{here}/?status=304", '304 sent' ],
	largest => [ "$at{here}/?bytes=100000", '200 sent' ],
	too_large => [ "$at{here}/?bytes=100001", '200 too_large sent' ],
	largest_gzip => [ "$at{here}/?bytes=100000&gzip", '200 sent' ],
	too_large_gzip => [ "$at{here}/?bytes=10000000&gzip", '200 too_large sent' ],
	headers => [ "$at{here}/?headers=100", '200 sent' ],
	too_many_headers => [ "$at{here}/?headers=2000", '200 too_large sent' ],
	stalled => [ "$at{here}/?stall", '200 timeout sent', '1 second' ]);
is(received('/six'), 6, 'five redirects are followed');
is(sql(q{SELECT count(*) FROM seen WHERE name ~ '^largest' AND (response).body = repeat('x', 100000)::bytea}),
	2, 'a body comes whole, and uncompressed');
is(sql(q{SELECT (response).headers ->> 'x-99' FROM seen WHERE name = 'headers'}), 'caf?', 'headers come as ASCII');
is(sql(q{SELECT state, error FROM stay.jobs WHERE payload ->> 'name' = 'stalled'}),
	'dead|timeout', 'part of a body is a failure');

# The faults of a kind's own functions cost only their jobs.
my $worker = q{SELECT pid FROM pg_stat_activity WHERE backend_type = 'stay http'};
my $pid = sql($worker);
sql('CREATE TABLE locked ()');
my $locker = $node->background_psql('postgres');
$locker->query_safe('BEGIN; LOCK locked');
probe(
	two => { url => "$at{here}/first", next => "$at{here}/second", method => 'POST' },
	bad_request => { url => "$at{here}/closed", timeout => 'soon' },
	bad_header => { url => "$at{here}/closed", header => "a\r\nHost: b" },
	bad_response => { url => "$at{here}/", then => 'SELECT 1 / 0' },
	blocked => { url => "$at{here}/", then => 'TABLE public.locked' });
is( sql(q{SELECT string_agg(left(error, 5), ' ' ORDER BY payload ->> 'name') FROM stay.jobs WHERE payload ->> 'name' ~ '^b'}),
	'22023 22007 22012 55P03', 'an error or a long wait fails its attempt');
$locker->quit;
is(sql($worker), $pid, 'and the worker goes on');
is_deeply([ map { $_->{headers}{'content-length'} } received('/first'), received('/second') ],
	[ 0, 0 ], 'a response can lead to another request, and an empty POST has a length');

sql(q{SELECT stay.allow_network('127.0.0.1', false)});
fetches(withdrawn => [ "$at{here}/closed", $refused ]);
is(received('/closed'), 0, 'nothing that was refused arrived');
is(received('connection to 127.0.0.2'), 0, 'nor was a connection made');
unlike(slurp_file($node->logfile), qr{127\.0\.0|localhost}, 'the log has no URL');

done_testing();
