#!/usr/bin/env bash
# Fuzzes each target of test/fuzz/ for FUZZ_SECONDS, one after another.
# With arguments, fuzzes those whose names contain one of them.
set -euo pipefail
# shellcheck source=scripts/cluster.sh
. "$(dirname "$0")/cluster.sh"
# shellcheck source=scripts/sanitizers.sh
. "$root/scripts/sanitizers.sh"

seconds=${FUZZ_SECONDS:-30}
[[ $seconds =~ ^[1-9][0-9]*$ ]] || die "FUZZ_SECONDS must be a whole number above 0, not \"$seconds\""

compiler_flags+=(-fsanitize=fuzzer-no-link)
install_sanitized fuzz test/fuzz/driver.c

# It is loaded before the sanitizers, which have empty versions of its hooks.
clang++ -shared -o "$scratch/libfuzzer.so" -Wl,--whole-archive "$(clang_library fuzzer_no_main a)" -Wl,--no-whole-archive
server_environment=("${server_environment[@]/#LD_PRELOAD=/LD_PRELOAD=$scratch/libfuzzer.so }")
server_environment=("${server_environment[@]/#ASAN_OPTIONS=/ASAN_OPTIONS=verify_asan_link_order=0:}")

start_cluster 'fsync = off' 'jit = off' "stay.clock = '2027-01-10 12:00+00'"
create_database fuzz
export PGDATABASE=fuzz
cd "$root"
for file in test/fuzz/setup.sql test/fuzz/targets/*.sql; do
	quietly psql -X -v ON_ERROR_STOP=1 -f "$file"
done
mapfile -t targets < <(psql -XAtc 'SELECT DISTINCT target FROM fuzz.seed ORDER BY 1' | grep -F "$(printf '%s\n' "$@")")
((${#targets[@]} > 0)) || die "no target's name contains: $*"

# The server's owner may not be able to reach the build, which keeps what earlier runs found.
for target in "${targets[@]}"; do
	mkdir -p "$build/corpus/$target"
done
cp -r "$build/corpus" "$scratch"
give_to_owner "$scratch/corpus"
quietly psql -X -v ON_ERROR_STOP=1 -v folder="$scratch/corpus" -v targets="${targets[*]}" <<<"SELECT fuzz.write_seeds(:'folder', :'targets')"
quietly as_owner pg_ctl stop --wait -D data

# A finding joins the corpus, so its target fails at once until it is mended.
fuzz() {
	local log=$build/$1.log corpus=$scratch/corpus/$1 summary
	as_owner env "${server_environment[@]}" nice postgres --single -D data -c log_min_messages=error fuzz \
		<<<"SELECT fuzz.run('fuzz.$1', '-max_total_time=$seconds -max_len=4096 -timeout=20 -artifact_prefix=$corpus/ $corpus')" \
		&>"$log" || true
	cp -r "$corpus" "$build/corpus"
	summary=$(sed -n 's/^#\([0-9]*\)\tDONE *cov: \([0-9]*\).*/\1 inputs, \2 edges/p' "$log")
	if take_reports >>"$log" && [[ -n $summary ]]; then
		printf '%-8s %-20s %s\n' ok "$1" "$summary"
	else
		grep -a 'ERROR\|FATAL\|CONTEXT\|runtime error\|SUMMARY\| in .*/src/' "$log" || true
		sed -n "s|.*Test unit written to $scratch|The input is in $build|p" "$log"
		printf '%-8s %-20s %s\n' FAILED "$1" "see $log"
		quietly as_owner postgres --single -D data fuzz </dev/null # to recover, and shut down cleanly
		return 1
	fi
}

failed=0
for target in "${targets[@]}"; do
	fuzz "$target" || ((++failed))
done
echo "$((${#targets[@]} - failed)) passed, $failed failed"
((failed == 0))
