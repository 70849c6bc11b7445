#!/usr/bin/env bash
# Writes a Debian package for PG_CONFIG's server to build/, and prints its path.
# DEBFULLNAME and DEBEMAIL name its maintainer.
set -euo pipefail
# shellcheck source=scripts/cluster.sh
. "$(dirname "$0")/cluster.sh"
# shellcheck source=scripts/source.sh
. "$root/scripts/source.sh"

command -v dpkg-deb >/dev/null || die "a Debian package can be built only on Debian, or a system derived from it"
need_packages dpkg-dev >&2
major=$(postgres_major)
libdir=/usr/lib/postgresql/$major/lib
[[ $("$PG_CONFIG" --pkglibdir) == "$libdir" ]] || die "$PG_CONFIG is not that of Debian's postgresql-$major"

package=postgresql-$major-stay
version=$(version_of "$root")-1
architecture=$(dpkg --print-architecture)
maintainer="${DEBFULLNAME:-the stay contributors}${DEBEMAIL:+ <$DEBEMAIL>}"
tree=$scratch/debian/$package
docs=$tree/usr/share/doc/$package
SOURCE_DATE_EPOCH=$(source_date)
export SOURCE_DATE_EPOCH

say "building $package"
copy_source "$scratch/source"
make_install "$scratch/source" "$tree"
strip --strip-unneeded --remove-section=.comment "$tree$libdir/stay.so"
chmod 644 "$tree$libdir/stay.so"

mkdir -p "$docs" "$tree/DEBIAN"
cp -r --no-preserve=mode "$scratch/source"/{README.md,docs} "$docs"
cp --no-preserve=mode "$root/LICENSE" "$docs/copyright"
gzip -9n <"$root/CHANGELOG.md" >"$docs/changelog.gz"
gzip -9n >"$docs/changelog.Debian.gz" <<END
stay ($version) unstable; urgency=medium

  * See changelog.gz.

 -- $maintainer  $(date -uRd "@$SOURCE_DATE_EPOCH")
END

# dpkg-shlibdeps adds the libraries, by their symbols.  Those do not show that
# some of libcurl's options are newer than its functions.
cd "$scratch"
cat >debian/control <<END
Source: stay
Section: database
Priority: optional
Maintainer: $maintainer

Package: $package
Architecture: any
Depends: postgresql-$major, postgresql-$major-postgis-3, postgresql-$major-postgis-3-scripts,
 libcurl4 (>= 7.87), \${shlibs:Depends}
Suggests: postgresql-$major-cron
Description: search, bookings and a ledger for a two-sided marketplace
 stay is a PostgreSQL extension that runs the core of a marketplace: map and
 date search, bookings that cannot overlap, payments, refunds and payouts on a
 double-entry ledger, swipe matching, and a job scheduler.
END
gzip -dc "$docs/changelog.Debian.gz" >debian/changelog
quietly dpkg-shlibdeps "$tree$libdir/stay.so"
quietly dpkg-gencontrol -P"$tree"
(cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

file=$root/build/${package}_${version}_$architecture.deb
mkdir -p "$root/build"
quietly dpkg-deb --root-owner-group --build "$tree" "$file"
echo "$file"
