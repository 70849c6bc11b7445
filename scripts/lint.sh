#!/usr/bin/env bash
# Runs every linter, and fails if any of them objects.  With arguments, runs
# those named: format, compiler, tidy, plpgsql, shell, perl, python, javascript.
set -euo pipefail
# shellcheck source=scripts/cluster.sh
. "$(dirname "$0")/cluster.sh"

need_packages clang-format clang-tidy postgresql-@-plpgsql-check shellcheck libperl-critic-perl \
	flake8 mypy python3-psycopg
hash npm 2>/dev/null || need_packages npm
cd "$root"

lint_format() {
	clang-format --dry-run --Werror src/*/*.[ch]
}

lint_compiler() {
	local warnings=(-Werror -Wextra -Wshadow=local -Wno-unused-parameter -Wno-sign-compare
		-Wno-missing-field-initializers -isystem "$("$PG_CONFIG" --includedir-server)")
	make_options=(--always-make COPT="${warnings[*]}")
	install_stay
}

lint_tidy() {
	printf '%s\n' src/*/*.c | xargs -P "$(nproc)" -I {} clang-tidy --quiet {} -- \
		-D_GNU_SOURCE -Isrc -isystem "$("$PG_CONFIG" --includedir-server)" \
		2> >(grep -v 'warnings\? generated' >&2)
}

lint_plpgsql() {
	local findings
	[[ $PATH == "$scratch"* ]] || install_stay || return
	start_cluster 'fsync = off' && create_database lint || return
	findings=$(psql -XqAt -v ON_ERROR_STOP=1 -d lint -f scripts/plpgsql_check.sql) || return
	[[ -z $findings ]] || ! echo "$findings"
}

lint_shell() {
	find .ci/run scripts test \( -name '*.sh' -o -name run \) -exec shellcheck -x {} +
}

lint_perl() {
	find test -name '*.p[lm]' -exec perlcritic --quiet --profile test/perlcriticrc {} +
}

# Debian's modules are for Debian's Python, which may not be the first on PATH.
lint_python() {
	find docs test -name '*.py' -exec /usr/bin/python3 -m flake8 --max-line-length=100 {} + &&
		find docs test/replay -name '*.py' -exec /usr/bin/python3 -m mypy --strict --no-error-summary \
			--cache-dir="$scratch/mypy" {} +
}

# From npm, since Debian's eslint cannot be installed beside another build of Node.
lint_javascript() {
	find docs test \( -name '*.js' -o -name '*.mjs' \) \
		-exec npx --yes --loglevel=error eslint@8.57.1 --no-eslintrc --config test/eslintrc.json {} +
}

quick=(format compiler plpgsql shell perl python javascript)
(($# > 0)) || set -- "${quick[@]}" tidy
[[ $* != quick ]] || set -- "${quick[@]}"
failed=()
for linter; do
	say "lint: $linter"
	"lint_$linter" || failed+=("$linter")
done
((${#failed[@]} == 0)) || die "lint failed: ${failed[*]}"
say "lint passed"
