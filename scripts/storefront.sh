# shellcheck shell=bash
# Installs the storefront's packages outside the source.  Source it after cluster.sh.

need_node() {
	hash npm 2>/dev/null || need_packages npm
	hash node npm 2>/dev/null || die "the storefront needs Node.js and npm"
}

# Copies it to a folder, and installs there what it needs and the packages that follow.
# shellcheck disable=SC2154 # cluster.sh sets root
install_storefront() {
	local folder=$1
	shift
	mkdir -p "$folder" && rm -rf "${folder:?}"/{src,dist}
	cp -r "$root"/docs/examples/storefront/{package.json,tsconfig.json,style.css,src} "$folder"
	quietly npm install --prefix "$folder" --include=dev --prefer-offline --ignore-scripts \
		--no-audit --no-fund --no-package-lock --no-save "$@"
}
