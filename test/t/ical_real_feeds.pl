# Feeds as booking sites and Exchange write them.  The nights were worked out from the files.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use StayTest qw(start_node);
use Test::More;

my $folder = ($ENV{STAY_DATA} // '') . '/ical';
plan skip_all => 'the real feeds are absent' if !-d $folder;

my $node = start_node('ical_real_feeds');

# Imports a file at noon in UTC, and tests the result and the nights from that day on.
sub imports
{
	my (%case) = @_;
	my $nights = join ',', map { '[' . s{/}{,}r . ')' } split ' ', $case{nights};
	my $id = $case{listing} // 'max(listing_id) + 1';
	my $zone = $case{zone} // 'Europe/Paris';
	is( $node->safe_psql(
			'postgres', qq{
		SET stay.clock = '$case{on} 12:00+00';
		SELECT coalesce($id, 100) AS id FROM stay.listings HAVING count(*) >= 0 \\gset
		SELECT FROM stay.create_listing(:id, 1, 0, 0, '$zone', 'EUR', 100) \\gset
		SELECT outcome, nights_opened, cardinality(problems)
		FROM stay.import_ical(:id, 'site', pg_read_binary_file('$folder/$case{file}.ics'));
		SELECT coalesce(range_agg(daterange(night, night + 1)), '{}')
		FROM stay.calendar(:id, '[$case{on},2035-01-01)') WHERE status = 'external'}),
		'ok|0|' . ($case{problems} // 0) . "\n{$nights}",
		"$case{file} in $zone");
	return;
}

imports(
	file => 'airbnb_2022_a',
	on => '2022-09-20',
	nights => '2022-09-20/2022-10-13 2022-10-14/2022-11-23 2022-12-07/2022-12-16 2022-12-22/2023-01-23'
	  . ' 2023-02-13/2023-02-24 2023-03-26/2023-09-28');
imports(file => 'airbnb_blocks_blank_lines', on => '2023-02-26', nights => '2023-02-26/2023-02-27 2023-05-27/2024-02-27');
imports(
	file => 'airbnb_end_before_start',
	on => '2025-02-26',
	nights => '2025-02-26/2025-02-27 2025-04-03/2025-05-25',
	problems => 1);
imports(
	file => 'vrbo_abritel_2020',
	on => '2019-12-01',
	nights => '2019-12-24/2019-12-29 2020-01-01/2020-01-24 2020-02-29/2020-03-05 2020-03-09/2020-03-16'
	  . ' 2020-05-15/2020-05-19 2020-10-13/2020-10-24 2020-11-15/2020-12-06');
imports(file => 'calendarlabs_dtend_equals_dtstart', on => '2025-12-06', nights => '2025-12-08/2025-12-09');
imports(file => 'ownerrez_timed', on => '2022-05-01', nights => '2022-05-10/2023-02-23');

# Empty feeds, and meetings within a day.
imports(file => $_, on => '2015-07-01', nights => '')
  for qw(bom morningcroissant_empty exchange_cdo exchange_tzid office365_custom_tz office365_nz);
imports(file => 'office365_invalid_tz', on => '2024-04-01', nights => '', problems => 1);

# From the right place, a meeting runs up to midnight: 17:00 to 18:00 in New York ends at
# 22:00 in UTC, and 11:00 to 12:00 in Warsaw at 10:00.
imports(file => 'exchange_tzid', on => '2024-10-01', zone => 'Africa/Johannesburg', nights => '2024-10-28/2024-10-29');
imports(file => 'office365_custom_tz', on => '2024-04-01', zone => 'Pacific/Honolulu', nights => '2024-05-01/2024-05-02');

# Every other Tuesday at 15:00 in Warsaw ends at midnight in Tokyo, but only in winter,
# and two are excepted.
imports(
	file => 'office365_custom_tz',
	on => '2024-12-01',
	zone => 'Asia/Tokyo',
	nights => join ' ',
	qw(2024-12-03/2024-12-04 2024-12-17/2024-12-18 2025-01-14/2025-01-15 2025-01-28/2025-01-29
	  2025-02-11/2025-02-12 2025-03-11/2025-03-12 2025-03-25/2025-03-26 2025-11-04/2025-11-05
	  2025-11-18/2025-11-19 2025-12-02/2025-12-03 2025-12-16/2025-12-17 2025-12-30/2025-12-31
	  2026-01-13/2026-01-14 2026-01-27/2026-01-28 2026-02-10/2026-02-11 2026-02-24/2026-02-25
	  2026-03-10/2026-03-11 2026-03-24/2026-03-25));

# One feed on five days, in which nothing ever opens.
for my $n (1 .. 5)
{
	my $today = '2026-08-' . (17 + $n);
	imports(
		file => "booking_series_$n",
		listing => 1,
		on => $today,
		nights => join ' ',
		"$today/2026-08-31 2026-09-05/2026-09-07", $n >= 4 ? '2026-09-11/2026-09-12' : (),
		'2026-09-19/2026-09-20 2026-09-21/2026-09-24', $n >= 3 ? '2026-10-09/2026-10-11' : (),
		'2027-02-01/2028-02-' . (17 + $n));
}

done_testing();
