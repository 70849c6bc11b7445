#!/usr/bin/perl
# A filter's format, against a second implementation, across encodings, and with forged fields.
use strict;
use warnings;

use IPC::Run;
use StayTest qw(start_node);
use Test::More;

my $node = start_node('bloom', extra => [ '--encoding=UTF8', '--locale=C' ]);
local $ENV{PGCLIENTENCODING} = 'UTF8';

sub sql { my ($query) = @_; return $node->safe_psql('postgres', $query); }

sub model
{
	my (@lines) = @_;
	my $input = join("\n", @lines);

	IPC::Run::run([ '/usr/bin/python3', 'test/lib/bloom_model.py' ], \$input, \my $output)
	  or BAIL_OUT('the model failed');
	chomp $output;
	return $output;
}

# The query for a filter of items, which for bytea are in hex.
sub filter_of
{
	my ($shape, $type, @items) = @_;
	my $prefix = $type eq 'bytea' ? '\x' : '';
	my $array = join(',', map { "'$prefix$_'" } @items);

	return "SELECT stay.bloom_add_many(stay.bloom_new($shape), ARRAY[$array]::${type}[])";
}

# These bytes are a promise: filters that users have stored must go on working.
my $golden = 'AQEBAAMAAACAlpgAAAcIAAAAEQAAAAQqnCAbBQgCA1oi/sCdn5I=';
is(model("fill $golden 1 2 3"), $golden, 'the model makes the documented example');
is(sql(filter_of(3, 'bigint', 1, 2, 3)), $golden, 'and so does the server');

my @words = ('Zoë', 'Ångström', map { 'é' x $_ } 1 .. 200);
for my $case (
	[ '20', 'bigint', '-9223372036854775808', '9223372036854775807', -500 .. 500 ],
	[ '1000000', 'bigint', 1 .. 2000 ],
	[ '50, 0.001', 'text', @words ],
	[ '1, 0.5', 'bytea', map { '00ff' x $_ } 1 .. 50 ],
	[ '10, 1e-9', 'uuid', map { sprintf('%032x', $_) } 1 .. 50 ])
{
	my ($shape, $type, @items) = @$case;
	my $filter = sql(filter_of(@$case));

	ok(model("fill $filter @items") eq $filter, "bloom_new($shape) of $type is as documented");
}

sql("CREATE DATABASE latin1 ENCODING 'LATIN1' TEMPLATE template0");
$node->safe_psql('latin1', 'CREATE EXTENSION stay CASCADE');
my $of_words = filter_of(50, 'text', '', @words);
is($node->safe_psql('latin1', $of_words), sql($of_words), 'text hashes the same in LATIN1');

# A stored form in hex: a sound one, but for the given fields.
sub forge
{
	my (%changes) = @_;
	my %field = (
		version => 1, type => 1, layers => 2, capacity => 1, rate => 10_000_000,
		first_level => 0, level => 1, probes => 7, size => 2, ones => 3, bits => "\x01\x03",
		%changes);

	return unpack('H*',
		pack('C C v V V', @field{qw(version type layers capacity rate)})
		  . pack('C C V V a', $field{first_level}, 7, 1, 1, "\x80")
		  . pack('C C V V a*', @field{qw(level probes size ones bits)}));
}

my @forgeries = (
	[ 'Its format is version 2, and this library reads 1.', version => 2 ],
	[ 'Its item type is unknown.', type => 5 ],
	[ 'It has items but no item type.', type => 0 ],
	(map { [ 'Its number of layers is out of range.', layers => $_ ] } 0, 1001),
	[ 'It has bytes after its last layer.', layers => 1 ],
	[ 'It is too short.', layers => 3 ],
	(map { [ 'Its capacity is out of range.', capacity => $_ ] } 0, 100_000_001),
	(map { [ 'Its error rate is out of range.', rate => $_ ] } 0, 500_000_001),
	[ 'Its layers are out of order.', first_level => 1 ],
	[ 'Its layers are out of order.', level => 2 ],
	(map { [ "A layer's number of probes is out of range.", probes => $_ ] } 0, 65),
	[ 'A layer has no bits.', size => 0, ones => 0, bits => '' ],
	(map { [ 'It is too short.', size => $_ ] } 3, 2**31, 2**32 - 1),
	[ "A layer's bits do not agree with their count.", ones => 4 ]);
my ($sound, $saturated, @forged) = split /\n/,
  model(map { "seal $_" } forge(), forge(ones => 16, bits => "\xff\xff"),
	map { forge(@$_[ 1 .. $#$_ ]) } @forgeries);

# Each is read as text, and then as binary.
my @answers = split /\n/,
  sql(  "\\i test/lib/bloom.sql\n\\set ECHO none\n"
	  . join('', map { "SELECT pg_temp.read(text '$_'), pg_temp.read(decode('$_', 'base64'));\n" } $sound, @forged));
@answers = @answers[ -@forged - 1 .. -1 ];
is(shift @answers, "$sound|$sound", 'a sound form is read');
for my $forgery (@forgeries)
{
	my ($problem, @field) = @$forgery;
	is(shift @answers, "22P02 $problem|22P03 $problem", "@field[0, 1] is refused");
}

is( sql("SELECT stay.bloom_estimated_error(f), stay.bloom_estimated_count(f) BETWEEN 1 AND 100
		 FROM (SELECT stay.bloom '$saturated') s (f)"),
	'1|t',
	'a layer with every bit set has finite estimates');

done_testing();
