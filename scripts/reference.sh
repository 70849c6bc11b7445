#!/usr/bin/env bash
# Writes docs/reference.md from the catalog of a fresh installation, and the manual.
set -euo pipefail
# shellcheck source=scripts/cluster.sh
. "$(dirname "$0")/cluster.sh"

need_packages libipc-run-perl
install_stay
start_cluster 'fsync = off' "shared_preload_libraries = 'stay'"
create_database reference

cd "$root"
perl -Itest/lib -MStayReference=reference -e 'print reference("reference")' >"$scratch/reference.md"
cp "$scratch/reference.md" docs/reference.md
say "wrote docs/reference.md"
