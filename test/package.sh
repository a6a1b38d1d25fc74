#!/usr/bin/env bash
# Unpacks the Debian package outside the checkout, checks its unit, and runs the loop from it without root.
set -euo pipefail
deb=$1
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
dpkg-deb --extract "$deb" "$root"
chmod 755 "$root"

for file in usr/share/man/man1/geoberg-ingest.1.gz usr/share/bash-completion/completions/geoberg \
    usr/lib/sysusers.d/geoberg.conf usr/share/doc/geoberg/alerts.yaml; do
    test -s "$root/$file" || { echo "the package lacks $file" >&2; exit 1; }
done
"$root/usr/bin/geoberg" config check "$root/etc/geoberg/geoberg.yaml"
"$root/usr/bin/geoberg" config check "$(dirname "$0")/../packaging/container.yaml"

# The binary itself says what it was built from.
mapfile -t modules < <(go version -m "$root/usr/bin/geoberg" | awk '$1 == "dep" { print $2, $3 ": " }')
[ ${#modules[@]} -gt 0 ] || { echo "the binary names no dependency" >&2; exit 1; }
for notice in "${modules[@]}" "Go $(go env GOVERSION): LICENSE" 'Apache Iceberg' 'Zstandard software' \
    'Producers (IOGP)' 'https://epsg.org/terms-of-use.html'; do
    grep -qF "$notice" "$root/usr/share/doc/geoberg/NOTICES" || { echo "the package's notices lack $notice" >&2; exit 1; }
done

sed "s|=/usr/bin/|=$root/usr/bin/|" "$root/usr/lib/systemd/system/geoberg.service" > "$root/geoberg.service"
complaints=$(systemd-analyze verify --man=false "$root/geoberg.service" 2>&1) && [ -z "$complaints" ] ||
    { echo "$complaints" >&2; exit 1; }
systemd-analyze security --offline=true --threshold=25 "$root/geoberg.service" | tail -1

install -m 755 "$(dirname "$0")/loop.sh" "$root/loop.sh"
unprivileged=()
[ "$EUID" != 0 ] || unprivileged=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
PATH="$root/usr/bin:/usr/bin:/bin" "${unprivileged[@]}" "$root/loop.sh"
