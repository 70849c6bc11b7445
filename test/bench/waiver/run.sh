# shellcheck shell=bash disable=SC2154 # scripts/bench.sh sets scratch and seconds
# One client's ticks cancel and refund BENCH_BOOKINGS stays under a waiver, while
# others make 200 holds a second: half on the same listings, and half elsewhere.

listings=$(((${BENCH_BOOKINGS:-100000} + 19) / 20))
{ printf '%s\n' '\set side -1' && cat hold.sql; } >"$scratch/elsewhere.sql"
{ printf '%s\n' '\set side 1' && cat hold.sql; } >"$scratch/same.sql"

# Makes holds for a while, and logs them: the log's name, a seed.
make_holds() {
	quietly pgbench --no-vacuum --protocol=prepared --random-seed="$2" --time="$seconds" --client=4 --rate=200 \
		--file="$scratch/elsewhere.sql" --file="$scratch/same.sql" --define=listings="$listings" \
		--log --log-prefix="$scratch/$1"
}

# In milliseconds, without pgbench's own lag: the log's name, the script's number, a quantile.
latency() {
	awk -v script="$2" -v end="$ended" '$4 == script && $5 + $6 / 1e6 <= end { print ($3 - $7) / 1000 }' \
		"$scratch/$1".* | sort -g |
		awk -v q="$3" '{ ms[NR] = $1 } END { print ms[int((NR - 1) * q) + 1] }'
}

# Arguments: which listings, and the script's number.
report_latency() {
	local percentile calm storm
	for percentile in 50 99; do
		calm=$(latency calm "$2" "0.$percentile")
		storm=$(latency storm "$2" "0.$percentile")
		report "waiver: hold on $1, p$percentile" "$storm" '%.2f ms'
		report "waiver: hold on $1, p$percentile, ratio to calm" "$storm / $calm" '%.2fx'
	done
}

sql -v listings="$listings" -f setup.sql >/dev/null
make_holds calm 0

started=$EPOCHREALTIME
sql -c "SELECT stay.declare_waiver('storm', ST_MakeEnvelope(0, 39, 3, 42, 4326), '[2027-01-10,2027-04-01)', true)" >/dev/null
declared=$EPOCHREALTIME
{ sql -f ticks.sql && echo "$EPOCHREALTIME" >"$scratch/ended"; } &
ticker=$!
for ((seed = 1; ; seed++)); do
	make_holds storm "$seed"
	kill -0 "$ticker" 2>/dev/null || break
done
wait "$ticker"
ended=$(<"$scratch/ended")

[[ $(sql -c "SELECT count(*) FROM stay.bookings b JOIN stay.disbursements d USING (booking_id)
             WHERE b.state = 'cancelled' AND d.amount = b.total") == $((listings * 20)) ]] ||
	die "not every stay was refunded"
[[ -z $(sql -c 'SELECT * FROM stay.check_invariants()') ]] || die "an invariant is broken"

report "waiver: declaring it for $((listings * 20)) bookings" "$declared - $started" '%.2f s'
report 'waiver: cancelling them' "$ended - $declared" '%.1f s'
report 'waiver: cancellations' "$listings * 20 / ($ended - $declared)" '%.0f/s'
report_latency 'other listings' 0
report_latency 'the same listings' 1
