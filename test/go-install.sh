#!/usr/bin/env bash
# Publishes HEAD on a file:// module proxy, installs it with `go install` outside the checkout, and runs the loop with it.
set -euo pipefail
cd "$(dirname "$0")/.."
loop=$PWD/test/loop.sh
module=$(go list -m)
version=v0.0.1-check.g$(git rev-parse --short=12 HEAD)
cache=$(go env GOMODCACHE)
root=$(mktemp -d)

# The usual module cache lets compiled dependencies be reused, and must not keep a version that was never released.
clean_up() {
    [ ! -d "$cache/$module@$version" ] || chmod -R u+w "$cache/$module@$version"
    rm -rf "$root" "${cache:?}/$module@$version" "$cache/cache/download/$module/@v/$version".*
    [ ! -f "$cache/cache/download/$module/@v/list" ] || sed -i "/^$version\$/d" "$cache/cache/download/$module/@v/list"
}
trap clean_up EXIT

published=$root/proxy/$module/@v
mkdir -p "$published"
echo "$version" > "$published/list"
echo "{\"Version\": \"$version\"}" > "$published/$version.info"
git show HEAD:go.mod > "$published/$version.mod"
git archive --format=zip --prefix="$module@$version/" --output="$published/$version.zip" HEAD

# The dependencies come from the cache, where this has checked them against go.sum.
go mod download
cd "$root"
GOBIN=$root/bin GOPROXY=file://$root/proxy,file://$cache/cache/download GONOPROXY=none GOSUMDB=off \
    go install "$module/cmd/geoberg@$version"

reported=$(bin/geoberg --version)
[[ $reported == *"$version "* ]] || { echo "geoberg --version printed \"$reported\", not $version" >&2; exit 1; }
PATH=$root/bin:$PATH "$loop"
