#!/usr/bin/env bash
# Writes test/api.txt from a fresh installation, and names what it no longer promises.
set -euo pipefail
# shellcheck source=scripts/cluster.sh
. "$(dirname "$0")/cluster.sh"

need_packages libipc-run-perl
install_stay
start_cluster 'fsync = off' "shared_preload_libraries = 'stay'"
create_database api

cd "$root"
perl -Itest/lib -MStayApi=current_api,read_api,format_api,broken_promises - >"$scratch/api.txt" <<'PERL'
my $api = current_api('api');
warn "$_\n" for -f 'test/api.txt' ? broken_promises(read_api('test/api.txt'), $api) : ();
print format_api($api);
PERL
cp "$scratch/api.txt" test/api.txt
say "wrote test/api.txt"
