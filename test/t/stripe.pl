#!/usr/bin/perl
# The background workers pay, refund and pay out over HTTP, against a double of
# Stripe.  Stripe's own package signs the webhooks, and makes each request again.
use strict;
use warnings;

use File::Copy qw(copy);
use HTTP::Tiny;
use IPC::Run;
use JSON::PP qw(encode_json decode_json);
use PostgreSQL::Test::Utils;
use StayTest qw(start_node);
use Test::More;

plan skip_all => 'needs npm' if system('npm --version >/dev/null') != 0;

my ($key, $wrong_key, $secret) = qw(sk_test_hush1 sk_test_hush2 whsec_hush3);
my $folder = PostgreSQL::Test::Utils::tempdir();
copy($_, $folder) or BAIL_OUT("cannot copy $_: $!") for glob 'test/stripe/*';
my $npm = IPC::Run::start([ qw(npm install --prefer-offline --ignore-scripts --no-audit --no-fund --prefix), $folder ]);

# The extension's owner is not the role that the workers have.
my $node = start_node('stripe');
ask('DROP EXTENSION stay; CREATE ROLE keeper SUPERUSER; SET ROLE keeper; CREATE EXTENSION stay');
ok($npm->finish, 'npm installs stripe');

my $port = q{};
my $double = IPC::Run::start([ 'node', "$folder/double.mjs", $key, $secret ], '>', \$port, IPC::Run::timeout(180));
END { local $? = $?; $double->kill_kill if $double; }
$double->pump until $port =~ s/\n//;
my $url = "http://127.0.0.1:$port";

sub control
{
	my ($name, @arguments) = @_;
	my $client = HTTP::Tiny->new(proxy => undef, http_proxy => undef, https_proxy => undef);
	return decode_json($client->post("$url/control/$name", { content => encode_json(\@arguments) })->{content});
}

sub ask { my ($sql) = @_; return $node->safe_psql('postgres', $sql); }

sub soon
{
	my ($sql, $name) = @_;
	return ok($node->poll_query_until('postgres', $sql), $name) || BAIL_OUT(ask('TABLE stay.operations'));
}

sub settled { my ($name) = @_; return soon('SELECT every(settled_at IS NOT NULL) FROM stay.operations', $name); }

sub pay
{
	my ($guest, $listing, $method) = @_;
	return ask(qq{SELECT h.booking_id
				  FROM stay.hold('k', $listing, $guest, current_date + 10 * $guest, current_date + 10 * $guest + 1) h,
					   stay.pay('k', h.booking_id, '$method')});
}

# Every event so far, the latest first.  Returns how many had each outcome.
sub deliver
{
	my $events = join ', ', map { "(convert_to(\$\$$_->[0]\$\$, 'UTF8'), '$_->[1]')" } reverse @{ control('events') };
	return ask(qq{SET ROLE stay_app;
				  SELECT outcome, count(*) FROM (VALUES $events) e (body, header), stay.receive_stripe_event(body, header)
				  GROUP BY 1 ORDER BY 1});
}

ask(qq{SET ROLE stay_admin;
	   SELECT stay.connect_stripe('$wrong_key', '$secret', base_url => '$url'),
			  stay.create_listing(1, 10, 0, 0, 'UTC', 'EUR', 10000),
			  stay.create_listing(2, 20, 0, 0, 'UTC', 'EUR', 10000, instant_book => false),
			  stay.set_host(10, 'acct_10', true, 'stripe');
	   RESET ROLE; SELECT stay.start_workers(1)});

my $card = pay(1, 1, 'pm_card');
soon(q{SELECT state = 'ready' AND reason = 'HTTP 401' FROM stay.operations}, 'with a wrong key, a payment waits');
control('fault', 'POST /v1/payment_intents$', 'busy_account');
control('fault', 'capture', 'lost_request');
ask("SELECT stay.connect_stripe('$key', '$secret', base_url => '$url')");
settled('it goes through, though a reply and a request are lost');

my $declined = pay(2, 1, 'pm_declined');
my $request = pay(3, 2, 'pm_request');
my $saved = pay(4, 1, 'cus_4/pm_3ds');
control('fault', 'POST /v1/refunds', 'lost_reply');
ask("SELECT stay.refund('k', $card, 2000, 'host')");
soon("SELECT status = 'requires_action' FROM stay.payment_status($saved)", 'a card asks for 3-D Secure');
my $intent = ask("SELECT client_action ->> 'payment_intent' FROM stay.payment_status($saved)");
is(ask("SELECT client_action ->> 'client_secret' FROM stay.payment_status($saved)"), "${intent}_secret_x", 'with its secret');
control('authorize', $intent);
ask("SELECT stay.pay('k', $saved, 'cus_4/pm_3ds')");
settled('the guest passes, and the refund is found');
is(ask("SELECT status, decline_reason FROM stay.payment_status($declined)"), 'failed|insufficient_funds', 'a decline says why');

control('fault', 'cancel', 429);
ask("SELECT stay.respond($request, false), stay.alter_booking('k', booking_id, check_in, check_out + 1)
	 FROM stay.bookings WHERE booking_id = $saved");
settled('a request is voided, and an alteration charged to the saved card');
is(ask('SELECT last_halved_at IS NOT NULL FROM stay.downstreams'), 't', 'the 429 has cut the limit');

my @ours = @{ control('requests') };
my $paid = ask("SELECT provider_ref FROM stay.payments WHERE booking_id = $card");
control('official', 'refunds', 'create', { payment_intent => $paid, amount => 500 }) for 1, 2;

# Three payments have two events each, one has three and one has one, and there are three refunds.
is(deliver(), 'ok|13', 'all events verify, and apply in reverse');
is(deliver(), 'repeated|13', 'and only once');

# Two damage deposits: part of one is claimed, though the first request is lost, and the other is released.
ask(q{SELECT stay.create_listing(l, 30, 0, 0, 'UTC', 'EUR', 5000, check_in_time => '00:00'), stay.set_damage_deposit(l, 30000)
	  FROM generate_series(5, 6) l});
my ($claimed, $spared) = map {
	ask(qq{SELECT h.booking_id FROM stay.hold('k', $_, $_, (now() AT TIME ZONE 'UTC')::date, (now() AT TIME ZONE 'UTC')::date + 2) h,
									stay.pay('k', h.booking_id, 'cus_$_/pm_card')})
} 5, 6;
soon(q{SELECT count(*) = 2 FROM stay.damage_deposits, stay.damage_status(booking_id) s WHERE s.card_status = 'authorized'},
	'damage deposits are authorized on the saved cards');
control('fault', 'capture', 'lost_request');
ask("SELECT stay.claim_damage($claimed, 4500), stay.answer_damage_claim($claimed, true), stay.release_damage_deposit($spared)");
settled('a claim is captured, and a deposit released');
is(deliver(), "ok|8\nrepeated|13", 'the event of a partial capture is matched');
is(ask(q{SELECT amount FROM stay.host_statements WHERE kind = 'damage'}), 4500, 'the host has the claim whole');
my $deposit = ask(q{SELECT payment_ref FROM stay_internal.operation WHERE kind = 'capture' AND amount = 4500});

# The host has 97.00 less 20.00 of one booking, and 194.00 of the other.
ask(q{SELECT format('ALTER SYSTEM SET stay.clock = %L', stay.now() + interval '60 days') \gexec
	  SELECT pg_reload_conf()});
soon(q{SELECT count(*) > 0 AND sum(amount) = 27100 FROM stay.disbursements WHERE kind = 'payout' AND status = 'paid'},
	'the host is paid');
push @ours, @{ control('requests') };
is( join(', ', sort map { join q{ }, $_->{object}, $_->{amount}, $_->{status} // $_->{destination} } @{ control('objects') }),
	join(', ', 'payment_intent 11000 canceled', 'payment_intent 11000 requires_payment_method',
		('payment_intent 11000 succeeded') x 5, 'payment_intent 30000 canceled', 'payment_intent 30000 succeeded',
		'refund 2000 succeeded', ('refund 500 succeeded') x 2, 'transfer 27100 acct_10'),
	'Stripe has done each thing once');
is(ask(q{SELECT stay.balance('provider:stripe', 'EUR')}), -(55_000 + 4500 - 3000 - 27_100), 'the ledger has what Stripe holds');
is(ask('SELECT * FROM stay.check_invariants()'), q{}, 'no invariant is broken');

# What we sent, under each key or to each path, is what the package sends for the call that we mean.
sub same_request
{
	my ($name, $sent, @call) = @_;
	return is_deeply($sent, control('official', @call), "$name: as the package sends it");
}

sub same_post
{
	my ($where, $resource, $method, $fields, %more) = @_;
	my ($operation, $booking) = split /[|]/, ask("SELECT operation_key, booking_id FROM stay.operations WHERE $where");
	my ($sent) = grep { ($_->{key} // q{}) eq $operation } reverse @ours;
	my %metadata = (stay_operation => $operation, $booking ? (stay_booking => $booking) : ());
	return same_request("$resource.$method", $sent, $resource, $method,
		ref $fields ? { %{$fields}, metadata => \%metadata } : ($fields, \%more), { idempotencyKey => $operation });
}

my %manual = (amount => 11_000, currency => 'eur', capture_method => 'manual', confirm => \1,
	automatic_payment_methods => { enabled => \1, allow_redirects => 'never' });
my %customer = (%manual, customer => 'cus_4', payment_method => 'pm_3ds');
my $voided = ask("SELECT provider_ref FROM stay.operations WHERE booking_id = $request AND kind = 'authorize'");
my $payout = ask(q{SELECT disbursement_id FROM stay.disbursements WHERE kind = 'payout'});
same_post("booking_id = $card AND kind = 'authorize'", 'paymentIntents', 'create', { %manual, payment_method => 'pm_card' });
same_post("provider_ref = '$intent'", 'paymentIntents', 'create', { %customer, setup_future_usage => 'off_session' });
same_post("booking_id = $saved AND provider_ref <> '$intent'", 'paymentIntents', 'create', { %customer, off_session => \1 });
same_post("booking_id = $card AND kind = 'capture'", 'paymentIntents', 'capture', $paid, amount_to_capture => 11_000);
same_post(q{kind = 'capture' AND amount = 4500}, 'paymentIntents', 'capture', $deposit, amount_to_capture => 4500);
same_post("provider_ref = '$deposit'", 'paymentIntents', 'create',
	{ %manual, amount => 30_000, customer => 'cus_5', payment_method => 'pm_card', off_session => \1 });
same_post("booking_id = $request AND kind = 'void'", 'paymentIntents', 'cancel', $voided);
same_post(q{kind = 'refund'}, 'refunds', 'create', { payment_intent => $paid, amount => 2000 });
same_post(q{kind = 'payout'}, 'transfers', 'create',
	{ amount => 27_100, currency => 'eur', destination => 'acct_10', transfer_group => "stay_payout_$payout" });

# The first payment is pi_0, and 150 others came after it.
my %lookups = map { ($_->{path} => $_) } grep { $_->{method} eq 'GET' } @ours;
my ($from, $until) = split /[|]/, ask(qq{SELECT floor(extract(epoch FROM created_at)) - 300, ceil(extract(epoch FROM sent_at)) + 7500
										 FROM stay_internal.operation WHERE provider_ref = '$paid'});

# On a slow machine it may have been sent again, or have timed out before all the others had come.
my ($second_page) = grep { $_->{path} eq '/v1/payment_intents' && $_->{fields}{starting_after} } @ours;
my ($asked_until, $after) = @{ $second_page->{fields} }{qw(created[lte] starting_after)};
ok($asked_until >= $from + 7800 && $asked_until <= $until, 'a lookup goes on to two hours after the last send');
like($after, qr/\Api_([1-4]?\d|5[01])\z/, 'and from the end of its first page');
same_request('a second page', $second_page, 'paymentIntents', 'list',
	{ limit => 100, starting_after => $after, created => { gte => $from, lte => $asked_until } });
same_request('a payment', $lookups{"/v1/payment_intents/$paid"}, 'paymentIntents', 'retrieve', $paid);
same_request('its refunds', $lookups{'/v1/refunds'}, 'refunds', 'list', { limit => 100, payment_intent => $paid });

# Mistakes with the secrets in the statement, and then all that anyone but the owner can read.
my (undef, undef, $errors) = $node->psql('postgres', qq{
	SELECT stay.connect_stripe('$secret', '$key', base_url => '$url');
	SELECT stay.connect_stripe('$key', '$secret', base_url => '$key');
	SELECT stay.receive_stripe_event('${intent}_secret_x', 't=1', '$secret');}, on_error_stop => 0);
is(scalar(() = $errors =~ /ERROR/g), 3, 'three mistakes are errors');
my $views = ask(q{SET jit = off; SELECT format('TABLE stay.%I', viewname) FROM pg_views WHERE schemaname = 'stay' \gexec});
ask('SELECT stay.stop_workers()');
like($views, qr/refund[.]created/, 'the views were read');
like(slurp_file($node->logfile), qr/api_key must be/, 'the log has the errors');
unlike($errors . $views . slurp_file($node->logfile), qr/hush|_secret_x/, 'no error, view or line of the log has a secret');

done_testing();
