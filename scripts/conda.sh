# shellcheck shell=bash
# Other major versions of PostgreSQL, from conda-forge.  Source it after cluster.sh.

# Points PG_CONFIG at the given major version, unless it is that already.
use_postgres() {
	local major=$1 home=/var/tmp/stay-$EUID environment

	[[ $major =~ ^1[5-8]$ ]] || die "\"$major\" is not a major version of PostgreSQL from 15 to 18"
	if [[ $major != "$(postgres_major)" ]]; then
		# Not under build/, which the server's owner may be unable to read.
		mkdir -p "$home"
		[[ -O $home && ! -L $home ]] || die "$home belongs to another user"
		environment=$home/postgresql-$major

		# These builds work only where they were installed, so stay goes in there, for one run at a time.
		exec 9>"$environment.lock"
		flock --nonblock 9 || die "another run is using $environment"
		[[ -e $environment/complete ]] || create_environment "$environment" "$major"
		rm -f "$environment"/share/extension/stay--*.sql
		if ((EUID == 0)); then chown nobody "$environment/share/extension"; fi
		bindir=$environment/bin
		PG_CONFIG=$bindir/pg_config PATH=$bindir:$PATH
	fi
	say "$("$PG_CONFIG" --version)"
}

create_environment() {
	local environment=$1 major=$2 tests

	[[ $(uname -sm) == 'Linux x86_64' ]] ||
		die "PostgreSQL $major is fetched only for Linux on x86-64: install it, and set PG_CONFIG"
	command -v micromamba >/dev/null ||
		die "micromamba is needed to fetch PostgreSQL $major: install either, and for PostgreSQL set PG_CONFIG"
	say "installing PostgreSQL $major from conda-forge in $environment"
	rm -rf "$environment"

	# The server's headers want xlocale.h, which glibc has since dropped.
	micromamba create --quiet --yes --prefix "$environment" --override-channels --channel conda-forge \
		"postgresql=$major" postgis gcc_linux-64 sysroot_linux-64=2.17 libcurl icu zlib xxhash >&2

	# conda-forge has neither libical nor the modules of TAP tests, so the machine lends its own.
	ln -s /usr/include/libical "$environment/include"
	ln -s "$(realpath "$(gcc -print-file-name=libical.so)")" "$environment/lib/libical.so"
	tests=$(dirname "$("$environment/bin/pg_config" --pgxs)")/../test
	[[ -e $tests/perl ]] || ln -s "$(dirname "$("$PG_CONFIG" --pgxs)")/../test/perl" "$tests"
	touch "$environment/complete"
}
