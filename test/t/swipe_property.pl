# A seeded history of some years, against a model: no swiped profile is dealt inside its
# window, and all others can be, across folds, rotation, late commits and restores.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use StayTest qw(start_node);
use Test::More;

my $seed = $ENV{STAY_SEED} // 1;
srand $seed;
note "seed $seed";

my $node = start_node('swipe_property');
$node->append_conf('postgresql.conf', 'max_prepared_transactions = 1');
$node->restart;

my $PEOPLE = 700;
my ($database, $day) = ('postgres', 0);
my (%liked, %passed_on, @too_soon, @lost, $returned, $rotated);

sub sql
{
	my ($query) = @_;
	my $clock = 'SET stay.clock = ' . instant_of($day);
	return $node->safe_psql($database, "$clock; $query");
}

sub instant_of
{
	my ($days) = @_;
	return q{'} . gmtime(1_800_000_000 + $days * 86_400) . q{ UTC'};
}

# The SQL of some swipes, which the model learns of.  It leaves out passes that may or may not be repeats.
sub swipes
{
	my $query = q{};
	for (0 .. rand 150)
	{
		my ($id, $like) = (2 + int rand $PEOPLE - 1, rand() < 0.08);
		next if !$like && defined $passed_on{$id} && $day - $passed_on{$id} < 180;
		($like ? $liked{$id} : $passed_on{$id}) = $day;
		$query .= sprintf 'SELECT stay.swipe(1, %d, %s);', $id, $like ? 'true' : 'false';
	}
	return $query;
}

sub check_deals
{
	my %dealt = map { $_ => 1 } split /\n/, sql('SELECT profile_id FROM stay.next_profiles(1, 100);' x 9);
	for my $id (2 .. $PEOPLE)
	{
		my $age = defined $passed_on{$id} ? $day - $passed_on{$id} : 'Inf';
		my $is_liked = defined $liked{$id};
		push @too_soon, "$id on day $day" if $dealt{$id} && ($is_liked || $age <= 90);
		push @lost, "$id on day $day" if !$dealt{$id} && !$is_liked && $age >= 180;
		$returned++ if $dealt{$id} && defined $passed_on{$id};
	}
	return;
}

sub restore
{
	my ($copy) = @_;
	my $file = PostgreSQL::Test::Utils::tempdir() . '/dump';
	sql("CREATE DATABASE $copy");
	system_or_bail('pg_dump', '--format=custom', "--file=$file", $node->connstr($database));
	system_or_bail('pg_restore', '--exit-on-error', '--dbname=' . $node->connstr($copy), $file);
	$database = $copy;
	return;
}

sql("SELECT stay.save_profile(id, id / 1e4, 0, '2000-01-01', 'x', '{x}') FROM generate_series(1, $PEOPLE) id");
my $deal = 'SELECT stay.next_profiles(1, 5);';
my $fold = 'SELECT stay_internal.refresh_stack(1);';
for my $step (1 .. 30)
{
	my $dice = rand;
	if ($dice < 0.3)
	{
		# A fold comes between the swipes and their commit.
		sql('BEGIN;' . swipes() . "PREPARE TRANSACTION 'late'; SELECT stay_internal.fold_swipes(1); COMMIT PREPARED 'late'");
	}
	else
	{
		sql($deal . swipes() . ($dice < 0.6 ? $fold : $dice < 0.9 ? 'SELECT stay.tick()' : 'TRUNCATE stay_internal.seen'));
	}
	restore("copy_$step") if $step == 18;
	check_deals();

	my ($earlier, @broken) = split /\n/,
	  sql('SELECT count(earlier_passes) FROM stay_internal.seen; SELECT * FROM stay.check_invariants()');
	$rotated += $earlier;
	is("@broken", q{}, "day $day: no invariant is broken");
	$day += (1, 10, 30, 45, 90)[ rand 5 ];
}

is("@too_soon", q{}, 'nobody was dealt inside their window');
is("@lost", q{}, 'everybody else was dealt, by day 180 if passed');
cmp_ok($returned, '>', 100, 'passed profiles came back');
cmp_ok($rotated, '>', 0, 'filters rotated');

done_testing();
