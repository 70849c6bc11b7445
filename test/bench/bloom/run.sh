# shellcheck shell=bash disable=SC2154
# bloom_contains over a million rows with a stored filter, beside a trivial test.

# Prints the nanoseconds a row of the fastest of five scans: the test.
# A million rows make those the scan's milliseconds.
scan() {
	local query="SELECT count(*) FROM item WHERE $1;"
	printf '%s\n' 'SET max_parallel_workers_per_gather = 0;' '\timing on' \
		"$query"{,,,,} | sql | awk '/^Time:/ && (!best || $2 < best) { best = $2 } END { print best }'
}

# Each baseline reads the same column, and passes about as many rows.
trivial() { scan "$column > 0"; }
filtered() { scan "stay.bloom_contains((SELECT filter FROM seen WHERE name = '$name'), $column)"; }

sql -f setup.sql
for filter in 'usual:6 kB' 'small:0.6 kB, inline' 'large:12 MB'; do
	name=${filter%:*}
	target=
	[[ $name != usual ]] || target='target: under 40 ns'
	for column in "member_of_$name" stranger; do
		compare trivial filtered
		report "bloom_contains: ${filter#*:}, ${column%%_*}s, more a row" \
			"$(median filtered) - $(median trivial)" '%.0f ns' "$target"
	done
done
