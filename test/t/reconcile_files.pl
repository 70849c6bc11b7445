#!/usr/bin/perl
# Reports as Stripe and Adyen write them.  The figures were read off the files.
use strict;
use warnings;

use StayTest qw(start_node);
use Test::More;

my $data = ($ENV{STAY_DATA} // '') . '/settlement';
plan skip_all => 'the real files are absent' unless -d $data;

# Of each line: kind, class, amount and fee.
my %reports = (
	adyen_chargeback =>
	  'chargeback missing_in_ledger -100 200, fee posted -180 0, bank_transfer posted -403 0',
	adyen_chargeback_reversed => 'chargeback missing_in_ledger 5200 11',
	adyen_deposit_correction => 'internal posted -50000 0, internal posted 30000 0',
	adyen_donation => 'payment matched 100 24, bank_transfer posted -76 0',
	adyen_invoice_deduction => 'fee posted -6 0, fee posted 3 0',
	adyen_refund => 'refund missing_in_ledger -100 0, fee posted -180 0, bank_transfer posted -403 0',
	stripe_itemized => 'payment matched 2500 95, refund missing_in_ledger -1000 0, '
	  . 'payment missing_in_ledger 1000 0, fee posted -50 0, fee posted -50 0, '
	  . 'chargeback missing_in_ledger 335 0, bank_transfer posted 2400 95');

my $node = start_node('reports');
$node->safe_psql(
	'postgres', q{
	SELECT stay.configure('guest_fee_percent', 0),
		stay.create_listing(1, 1, 0, 0, 'UTC', 'USD', 100), stay.create_listing(2, 1, 0, 0, 'UTC', 'USD', 2500);
	SELECT stay.confirm(h.booking_id, ref)
	FROM (VALUES (1, '5364893193133131'), (2, 'pi_123')) p (id, ref),
		stay.hold('k', id, id, current_date + 10, current_date + 11) h});

# Imports a file, and returns how many lines it has and how many were known.
sub import_report
{
	my ($provider, $name) = @_;
	my ($format) = split /_/, $name;

	return $node->safe_psql(
		'postgres', qq{
		SELECT lines, repeated
		FROM stay.import_settlement('$provider', pg_read_binary_file('$data/$name.csv'), '$format')});
}

for my $name (sort keys %reports)
{
	my $count = split /,/, $reports{$name};

	is(import_report($name, $name), "$count|0", "$name: every line is read");
	is( $node->safe_psql(
			'postgres', qq{
			SELECT string_agg(concat_ws(' ', kind, class, amount, fee), ', ' ORDER BY line)
			FROM stay.settlement_lines WHERE provider = '$name'}),
		$reports{$name},
		"$name: and classed");
	is(import_report($name, $name), "$count|$count", "$name: a second import adds nothing");
}

is(import_report('adyen_donation', 'adyen_donation_reordered'), '2|2', 'nor do columns in another order');
is(import_report('adyen_refund', 'adyen_chargeback'), '3|2', 'two reports share a fee and a payout');
is($node->safe_psql('postgres', q{SELECT stay.balance('provider:adyen_donation', 'USD')}),
	0, 'a batch that was paid out leaves nothing at the provider');
is($node->safe_psql('postgres', 'SELECT * FROM stay.check_invariants()'), '', 'the invariants hold');

done_testing();
