# shellcheck shell=bash disable=SC2154 # root is cluster.sh's
# The source tree, as it is released.  Source it after cluster.sh.

# The version of the source in a folder.
version_of() {
	sed -n "s/^default_version = '\(.*\)'/\1/p" "$1/stay.control"
}

is_checkout() {
	[[ -e $root/.git ]] && command -v git >/dev/null
}

# Copies the source to a new folder, as it is now: in a checkout the files that
# git tracks, and elsewhere all but what a build makes.
copy_source() {
	mkdir -p "$1"
	if is_checkout; then
		git -C "$root" ls-files -z
	else
		(cd "$root" && find . \( -path ./build -o -name .git -o -name node_modules \) -prune -o ! -type d \
			! -name '*.o' ! -name '*.bc' ! -name '*.so' ! -path './stay--*.sql' -print0)
	fi | tar -C "$root" --null --files-from=- --ignore-failed-read -c | tar -C "$1" --no-same-owner -x
}

# When the source was last changed, in seconds, so that packing it twice gives the same bytes.
source_date() {
	if [[ -n ${SOURCE_DATE_EPOCH:-} ]]; then
		echo "$SOURCE_DATE_EPOCH"
	elif is_checkout; then
		git -C "$root" log -1 --format=%ct
	else
		stat -c %Y "$root/stay.control"
	fi
}
