# shellcheck shell=bash
# A training of as many actions as it can read, and similar listings in a city of 25,000.

training() {
	local start=$SECONDS
	sql -c 'SELECT stay.train_embeddings()' >/dev/null
	echo $((SECONDS - start))
}

# The argument is the city's first listing.
similar() { throughput similar.sql 1 --define=first="$1" | awk '{ print 1000 / $1 }'; }
with_clicks() { similar 0; }
without_clicks() { similar 225000; }

sql -f setup.sql >/dev/null
compare training
sql -c 'VACUUM ANALYZE'
compare with_clicks without_clicks
report "embeddings: training $(sql -c 'SELECT count(*) FROM stay_internal.embedding') listings from 1M actions" \
	"$(median training)" '%.0f s'
report 'similar_listings: a city with embeddings' "$(median with_clicks)" '%.1f ms'
report 'similar_listings: a city with none' "$(median without_clicks)" '%.1f ms'
