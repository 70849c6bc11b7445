# shellcheck shell=bash
# A payout run, from due earnings to payouts reported paid, at two sizes.
# BENCH_PAYOUT_BOOKINGS has them, each a multiple of 20.

read -r small large <<<"${BENCH_PAYOUT_BOOKINGS:-10000 100000}"

# Prints the seconds of a run on a copy of the database payouts_N, having checked
# its sum.  Each booking earns its host 97.00.
time_run() {
	local owed=$(($1 * 9700))
	[[ $unverified == false ]] || owed=$((owed / 2))
	createdb --template="payouts_$1" payout_run
	sql -d payout_run -c "SET stay.clock = '2027-04-01 12:00+00'" -c '\timing on' -c 'CALL pay()' |
		awk '/^Time:/ { print $2 / 1000 }'
	sql -d payout_run -c "DO \$\$ BEGIN ASSERT
		(SELECT sum(amount + withheld) FROM stay.disbursements WHERE status = 'paid') = $owed; END \$\$"
	dropdb payout_run
}
small_run() { time_run "$small"; }
large_run() { time_run "$large"; }

# Label, bookings to a host, and whether half of the hosts are unverified.
measure_payouts() {
	local size unverified=$3
	for size in "$small" "$large"; do
		say "making $size bookings, with $1"
		create_database "payouts_$size"
		sql -d "payouts_$size" -v bookings="$size" -v hosts=$(((size + $2 - 1) / $2)) \
			-v unverified="$unverified" -f setup.sql
	done
	compare small_run large_run
	dropdb "payouts_$small"
	dropdb "payouts_$large"

	report "payouts: $1, $small bookings" "$(median small_run)" '%.2f s'
	report "payouts: $1, $large bookings" "$(median large_run)" '%.2f s'
	report "payouts: $1, growth in time per booking" \
		"$(median large_run) / $large / ($(median small_run) / $small)" '%.2fx' 'linear is 1x'
}

measure_payouts 'many hosts' 10 false
measure_payouts 'one host' "$large" false
measure_payouts 'half unverified' 10 true
