#!/usr/bin/env bash
# Runs the regression, isolation and TAP tests, each in a database of its own.
# With arguments, runs the tests whose paths contain one of them.
set -euo pipefail
# shellcheck source=scripts/cluster.sh
. "$(dirname "$0")/cluster.sh"

need_packages openssl libipc-run-perl python3-psycopg python3-xxhash postgresql-@-cron
hash npm 2>/dev/null || need_packages npm
install_stay

pgxs_tests=$(dirname "$("$PG_CONFIG" --pgxs)")/../test
results=$build/results
rm -rf "$results"
mkdir "$results"

# TAP tests start servers, so they run as the server's owner, who may not be
# able to read the checkout.  Those that read real files skip without them.
cp -r "$root"/{Makefile,stay.control,docs,scripts,src,test} "$scratch"
real_data=${STAY_DATA:-$root/../shared/data}
if [[ -d $real_data ]]; then
	cp -rL --no-preserve=mode "$real_data" "$scratch/real_data"
fi

start_cluster 'fsync = off'
create_database fresh

# Runs a test with pg_regress or its isolation twin: program, folder, name.
run_against_expected() {
	createdb --template=fresh regression
	local status=0
	(cd "$root" && "$pgxs_tests/$1" --bindir= --use-existing --dbname=regression \
		--inputdir="$2" --outputdir="$results" "$3") >"$results/$3.log" 2>&1 || status=$?
	if ((status != 0)); then
		cat "$results/regression.diffs" 2>/dev/null || cat "$results/$3.log"
	fi
	dropdb --force regression
	return "$status"
}

run_tap() {
	local status=0 name
	name=$(basename "$1" .pl)
	as_owner env -u PGUSER TESTDIR="$scratch" TESTDATADIR="$scratch/tmp_check" \
		TESTLOGDIR="$scratch/tmp_check/log" TMPDIR="$scratch" STAY_DATA="$scratch/real_data" \
		PG_REGRESS="$pgxs_tests/regress/pg_regress" \
		prove -I "$pgxs_tests/perl" -I test/lib "$1" >"$results/$name.log" 2>&1 || status=$?
	cp "$scratch/tmp_check/log/"*"$name"* "$results" 2>/dev/null || true
	if ((status != 0)); then
		cat "$results/$name.log"
		tail -n 20 "$results/regress_log_$name"
	elif grep -q 'skipped: ' "$results/$name.log"; then
		return 77
	fi
	return "$status"
}

run_test() {
	case $1 in
	*.sql) run_against_expected regress/pg_regress . "$(basename "$1" .sql)" ;;
	*.spec) run_against_expected isolation/pg_isolation_regress test "$(basename "$1" .spec)" ;;
	*.pl) run_tap "$1" ;;
	esac
}

passed=0 failed=0
cd "$root"
shopt -s nullglob
for test in sql/*.sql test/specs/*.spec test/t/*.pl; do
	grep -qF "$(printf '%s\n' "$@")" <<<"$test" || continue
	status=0 started=$SECONDS
	run_test "$test" || status=$?
	case $status in
	0) verdict=ok passed=$((passed + 1)) ;;
	77) verdict=skipped ;;
	*) verdict=FAILED failed=$((failed + 1)) ;;
	esac
	printf '%-8s %-44s %3d s\n' "$verdict" "$test" $((SECONDS - started))
done

if ((failed > 0)) && [[ $results != "$scratch"/* ]]; then
	cp "$scratch/server.log" "$results"
	say "output and logs are in $results"
fi
echo "$passed passed, $failed failed"
((failed == 0 && passed > 0))
