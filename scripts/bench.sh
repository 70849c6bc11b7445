#!/usr/bin/env bash
# Measures stay beside its baselines, on one server, with prepared statements
# and durable commits.  Each test/bench/NAME/run.sh is one benchmark, with a
# database of its own; arguments choose among them.  See docs/benchmarks.md.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/cluster.sh
. "$(dirname "$0")/cluster.sh"

seconds=${BENCH_SECONDS:-8}
rounds=${BENCH_ROUNDS:-3}

sql() { psql -XqAt -v ON_ERROR_STOP=1 "$@"; }

# Prints the transactions a second of a pgbench script: script, clients, options.
# A run with any error fails the benchmark.
throughput() {
	local length=(--time="$seconds")
	[[ $* != *--transactions=* ]] || length=()
	pgbench --no-vacuum --protocol=prepared --random-seed="${round:-1}" "${length[@]}" \
		--file="$1" --client="$2" --jobs=$(($2 > 1 ? 2 : 1)) "${@:3}" |
		awk '/failed transactions/ && $5 > 0 { exit 1 } /^tps/ { print $3 }'
}

# Runs the named functions in turn, round after round, so that a slow minute
# hits them alike.  Each prints a number, and "median NAME" gives the result.
declare -A samples
compare() {
	local name round
	for name; do samples[$name]=; done
	for ((round = 1; round <= rounds; round++)); do
		for name; do
			samples[$name]+="$("$name") "
		done
	done
	for name; do say "$name: ${samples[$name]}"; done
}

median() {
	xargs -n 1 <<<"${samples[$1]}" | sort -g | sed -n "$(((rounds + 1) / 2))p"
}

# Adds a line to the report: label, awk expression, printf format, target.
report() {
	printf '%-62s %14s   %s\n' "$1" "$(awk "BEGIN { printf \"$3\", $2 }")" "${4:-}" |
		tee -a "$scratch/report"
}

need_packages mawk
install_stay
start_cluster 'shared_buffers = 4GB' 'max_wal_size = 16GB' 'checkpoint_timeout = 30min' \
	'maintenance_work_mem = 1GB' 'random_page_cost = 1.1' 'jit = off'

cd "$root/test/bench"
(($# > 0)) || set -- */
for benchmark in "${@%/}"; do
	say "benchmark: $benchmark"
	create_database "$benchmark"
	export PGDATABASE=$benchmark
	cd "$root/test/bench/$benchmark"
	# shellcheck source=/dev/null
	. ./run.sh
	dropdb "$benchmark"
done

echo
echo "$("$PG_CONFIG" --version), $(nproc) cores, median of $rounds runs"
cat "$scratch/report"
