# shellcheck shell=bash disable=SC2154 # scripts/bench.sh sets scratch
# One client searches windows of about 15,000 listings, out of 100,000 and then 1M.

add_cities() {
	say "loading cities $1 to $2, of 25,000 listings each"
	sql -v first="$1" -v last="$2" -f cities.sql >/dev/null
	sql -c 'DO $$ BEGIN WHILE stay.tick() > 0 LOOP COMMIT; END LOOP; END $$' \
		-c 'VACUUM ANALYZE' -c CHECKPOINT
	cities=$(($2 + 1))
}

milliseconds() {
	cat window.sql "$1" >"$scratch/$1"
	throughput "$scratch/$1" 1 --define=cities="$cities" | awk '{ print 1000 / $1 }'
}

tiles() { milliseconds tiles.sql; }
multirange() { milliseconds multirange.sql; }
not_exists() { milliseconds not_exists.sql; }

# Arguments: what is being searched, and the target.
report_search() {
	report "search, $1: PostGIS and a datemultirange" "$(median multirange)" '%.2f ms'
	report "search, $1: stay.search" "$(median tiles)" '%.3f ms'
	report "search, $1: ratio" "$(median multirange) / $(median tiles)" '%.1fx' "${2:-}"
}

sql -f setup.sql

add_cities 0 3
compare multirange tiles
report_search '100,000 listings'

add_cities 4 39
compare not_exists multirange tiles
report 'search, 1M listings: PostGIS and NOT EXISTS' "$(median not_exists)" '%.2f ms'
report_search '1M listings' 'target 10x'
report 'search, 1M listings: tiles and their indexes' \
	"$(sql -c "SELECT pg_total_relation_size('stay_internal.tile')") / 1e6" '%.0f MB' 'target 300 MB'

# Only in the city that has the changes.
sql -f changes.sql
cities=1
compare multirange tiles
report_search '1,000 unfolded changes' 'target 5x'
