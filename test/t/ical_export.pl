# The export, read by ical.js and measured against RFC 5545.
use strict;
use warnings;

use Encode qw(decode);
use File::Copy qw(copy);
use PostgreSQL::Test::Utils;
use StayTest qw(start_node);
use Test::More;

plan skip_all => 'needs npm' if system('npm --version >/dev/null') != 0;

my $folder = PostgreSQL::Test::Utils::tempdir();
copy('test/lib/read_ical.mjs', $folder) or BAIL_OUT("cannot copy the reader: $!");
command_ok([ qw(npm install --prefer-offline --ignore-scripts --no-audit --no-fund --prefix), $folder, 'ical.js@2.2.1' ],
	'npm installs ical.js');

my $node = start_node('ical_export', extra => ['--encoding=UTF8', '--no-locale']);
local $ENV{PGCLIENTENCODING} = 'UTF8';
local $ENV{PGOPTIONS} = '-c stay.clock=2027-01-10T12:00Z';

# Characters of two, three and four bytes fall on the folds.
my $title = "Sea; sun, \\ and\n" . "\xC3\xA9\xE6\xB5\xB7\xF0\x9F\x8C\x8A" x 30;
$node->safe_psql('postgres', <<"END");
SELECT stay.create_listing(1, 1, 0, 0, 'UTC', 'EUR', 10000), stay.update_listing(1, title => '$title');
END

sub check_export
{
	my ($name, @events) = @_;
	my $feed = pack 'H*',
	  $node->safe_psql('postgres', q{SELECT encode(convert_to(stay.export_ical(1), 'UTF8'), 'hex')});

	like($feed, qr/\A(?:[^\r\n]{1,75}\r\n)+\z/, "$name: lines of at most 75 octets end in CRLF");
	unlike(decode('UTF-8', $feed), qr/\x{FFFD}/, "$name: no fold splits a character");
	unlike($feed, qr/987654321|private/, "$name: nothing is of the guest");

	append_to_file("$folder/$name.ics", $feed);
	my ($read, $errors) = run_command([ 'node', "$folder/read_ical.mjs", "$folder/$name.ics" ]);
	is($read . $errors, join("\n", $title, @events), "$name: ical.js reads the name and the events");
	return;
}

check_export('empty');
$node->safe_psql(
	'postgres', q{
	SELECT stay.confirm(booking_id, 'private') FROM stay.hold('private', 1, 987654321, '2027-03-12', '2027-03-15');
	SELECT stay.block(1, '[2027-12-30,2028-01-02)')});
check_export(
	'booked',
	'2027-03-12 2027-03-15 Reserved 0 2027-01-10T12:00:00Z',
	'2027-12-30 2028-01-02 Not available 0 2000-01-01T00:00:00Z');

done_testing();
