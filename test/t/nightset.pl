#!/usr/bin/perl
# A nightset's ways out of the server and back: COPY BINARY and pg_dump.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use StayTest qw(start_node);
use Test::More;

my $node = start_node('nightset');
my $file = $node->basedir . '/nights.bin';

sub sql { my ($query) = @_; return $node->safe_psql('postgres', $query); }

# A binary COPY file of one row and one field.
sub copy_file
{
	my ($field) = @_;
	return "PGCOPY\n\xff\r\n\0" . pack('N N n N/a* s>', 0, 0, 1, $field, -1);
}

# The binary form: first word, count of words, words.
sub binary { my (@fields) = @_; return pack('l> l> Q>*', @fields); }

# The set that a field is read as, or else the SQLSTATE of its refusal.
sub receive
{
	my ($field) = @_;

	unlink $file;
	append_to_file($file, copy_file($field));
	my (undef, $out, $error) = $node->psql(
		'postgres',
		"CREATE TEMP TABLE t (n stay.nightset); COPY t FROM '$file' (FORMAT binary); TABLE t",
		extra_params => [ '-v', 'VERBOSITY=sqlstate' ]);
	return $error =~ /ERROR:\s+(\w+)/ ? $1 : $out;
}

my $new_year = '{[1999-12-31,2000-01-03)}';
sql("COPY (SELECT '$new_year'::stay.nightset) TO '$file' (FORMAT binary)");
is(slurp_file($file), copy_file(binary(-1, 2, 1 << 63, 3)), 'the documented bytes are sent');

# Night 75,000 is bit 56 of word 1171.
my @gap = (0) x 1170;
for my $case (
	[ 'two words', binary(-1, 2, 1 << 63, 3), $new_year ],
	[ 'the empty set', binary(0, 0), '{}' ],
	[
		'the widest set',
		binary(0, 1172, 1, @gap, 1 << 55),
		'{[2000-01-01,2000-01-02),[2205-05-05,2205-05-06)}'
	],
	[ 'one night wider', binary(0, 1172, 1, @gap, 1 << 56), '54000' ],
	[ 'no header', '', '08P01' ],
	[ 'a negative count', binary(0, -1), '22P03' ],
	[ 'an enormous count', binary(0, 2**31 - 1, 1), '22P03' ],
	[ 'too few words', binary(0, 2, 1), '22P03' ],
	[ 'too many words', binary(0, 1, 1, 1), '22P03' ],
	[ 'a zero first word', binary(0, 2, 0, 1), '22P03' ],
	[ 'a zero last word', binary(0, 2, 1, 0), '22P03' ],
	[ 'a misplaced empty set', binary(5, 0), '22P03' ],
	[ 'a word above any night', binary(2**25 - 1, 1, 1 << 63), '22P03' ],
	[ 'a word below any night', binary(-2**31, 1, 1), '22P03' ],
	[ 'a night before the first date', binary(-2**25, 1, 1), '22008' ],
	[ 'a night after the last date', binary(2**25 - 2, 1, 1), '22008' ])
{
	my ($name, $field, $expected) = @$case;
	is(receive($field), $expected, "receive $name");
}

sql(<<'SQL');
CREATE TABLE calendar (id int, nights stay.nightset,
                       EXCLUDE USING gist (id WITH =, nights WITH &&));
SELECT setseed(0.5);
INSERT INTO calendar
SELECT id, ARRAY(SELECT date '1999-01-01' + id + i FROM generate_series(1, id * 3) i
                 WHERE random() < 0.5)
FROM generate_series(0, 300) id;
CREATE INDEX ON calendar USING btree (nights);
CREATE INDEX ON calendar USING hash (nights);
CREATE INDEX ON calendar USING gist (nights);
CREATE INDEX ON calendar USING brin (nights);

CREATE TABLE parted (LIKE calendar) PARTITION BY HASH (nights);
CREATE TABLE part_0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE part_1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);

CREATE VIEW new_year AS
SELECT id, stay.nightset_count(nights) FROM calendar
WHERE nights @> daterange('1999-12-31', '2000-01-02');
SQL

sql("COPY calendar TO '$file' (FORMAT binary); COPY parted FROM '$file' (FORMAT binary)");
is(sql('TABLE parted ORDER BY id'), sql('TABLE calendar ORDER BY id'), 'binary round trip');

# pg_restore runs with an empty search_path, and so do these checks.
my $dump = $node->basedir . '/dump';
sql('CREATE DATABASE restored');
$node->command_ok([ 'pg_dump', '--format=custom', "--file=$dump", 'postgres' ], 'dump');
$node->command_ok([ 'pg_restore', '--exit-on-error', '--dbname=restored', $dump ], 'restore');

local $ENV{PGOPTIONS} = '-c search_path= -c enable_seqscan=off';
for my $query (
	'TABLE public.calendar ORDER BY nights, id',
	'TABLE public.part_0 ORDER BY id',
	'TABLE public.new_year ORDER BY id',
	"SELECT indexdef FROM pg_indexes WHERE tablename = 'calendar' ORDER BY 1")
{
	my $original = sql($query);

	isnt($original, '', "has rows: $query");
	is($node->safe_psql('restored', $query), $original, "restored: $query");
}

my (undef, undef, $error) =
  $node->psql('restored', 'INSERT INTO public.calendar SELECT * FROM public.calendar');
like($error, qr/violates exclusion constraint/, 'the restored constraint holds');

done_testing();
