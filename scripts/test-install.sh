#!/usr/bin/env bash
# Installs stay as users do, each way into a new private copy of PostgreSQL, and
# runs a booking from search to ledger.  ONLY picks among archive, clone and deb.
set -euo pipefail
# shellcheck source=scripts/cluster.sh
. "$(dirname "$0")/cluster.sh"
# shellcheck source=scripts/source.sh
. "$root/scripts/source.sh"

read -ra ways <<<"${ONLY:-archive clone deb}"
for way in "${ways[@]}"; do
	[[ $way =~ ^(archive|clone|deb)$ ]] || die "ONLY=$way is not archive, clone or deb"
done
need_packages git

# The manual's two commands, with nothing added but where to install.
build_as_documented() {
	quietly make -C "$1" -j"$(nproc)" PG_CONFIG="$PG_CONFIG"
	quietly make -C "$1" PG_CONFIG="$PG_CONFIG" DESTDIR="$prefix" install
}

install_archive() {
	local archive
	archive=$("$root/scripts/dist.sh")
	tar -C "$scratch" -xzf "$archive"
	build_as_documented "$scratch/$(basename "$archive" .tar.gz)"
}

install_clone() {
	is_checkout || die "$root is not a git checkout, so it cannot be cloned: use ONLY='archive deb'"
	git clone --quiet "file://$root" "$scratch/clone"
	build_as_documented "$scratch/clone"
	[[ -z $(git -C "$scratch/clone" status --porcelain) ]] || die "a build leaves files that git does not ignore"
}

install_deb() {
	local file depends library owner
	file=$(PG_CONFIG=$PG_CONFIG "$root/scripts/deb.sh")
	quietly apt-get install --simulate "$file"
	dpkg-deb --extract "$file" "$prefix"

	depends=$(dpkg-deb --field "$file" Depends)
	for library in $(objdump -p "$prefix$("$PG_CONFIG" --pkglibdir)/stay.so" | awk '$1 == "NEEDED" { print $2 }'); do
		owner=$(dpkg-query --search "*/$(gcc -print-multiarch)/$library" | sed -n '1s/:.*//p')
		[[ " $depends," == *" $owner"[\ ,]* ]] || die "the package needs $library, but does not depend on $owner"
	done
}

for way in "${ways[@]}"; do
	say "installing from the $way"
	copy_postgres
	"install_$way"

	# What was installed must not lean on where it was built.
	rm -rf "$scratch"/{clone,stay-*}
	(
		PATH=$prefix$bindir:$PATH
		start_cluster 'fsync = off'
		psql -XqAt -v ON_ERROR_STOP=1 -f "$root/test/install/booking.sql" | diff -u "$root/test/install/booking.out" -
		as_owner pg_ctl stop --silent -D data
	)
	rm -rf "$scratch/data" "$prefix"
	echo "ok       $way"
done
