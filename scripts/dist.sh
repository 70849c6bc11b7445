#!/usr/bin/env bash
# Writes the source archive to build/, and prints its path.
set -euo pipefail
# shellcheck source=scripts/cluster.sh
. "$(dirname "$0")/cluster.sh"
# shellcheck source=scripts/source.sh
. "$root/scripts/source.sh"

version=$(version_of "$root")
name=stay-$version

stated=$(perl -MJSON::PP -0777 -ne '$m = decode_json($_); print "$m->{version} $m->{provides}{stay}{version}"' \
	"$root/META.json") || die "META.json cannot be read as JSON"
[[ $stated == "$version $version" ]] ||
	die "stay.control has version $version, but META.json has ${stated/ / and }"

copy_source "$scratch/$name"
tar -C "$scratch" --sort=name --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX \
	--mtime="@$(source_date)" -c "$name" | gzip -9n >"$scratch/$name.tar.gz"
mkdir -p "$root/build"
mv "$scratch/$name.tar.gz" "$root/build"
echo "$root/build/$name.tar.gz"
