#!/usr/bin/env bash
# Writes docs/reference.md from the catalog of a fresh installation.
set -euo pipefail
# shellcheck source=scripts/cluster.sh
. "$(dirname "$0")/cluster.sh"

# shellcheck disable=SC2119 # it needs no more than a build does
need_packages
install_stay
start_cluster 'fsync = off'
create_database reference
psql -XqAt -v ON_ERROR_STOP=1 -d reference -f "$root/scripts/reference.sql" >"$scratch/reference.md"
cp "$scratch/reference.md" "$root/docs/reference.md"
say "wrote docs/reference.md"
