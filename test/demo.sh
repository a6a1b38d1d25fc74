#!/usr/bin/env bash
# Runs all four jobs on generated drops, and shows what compaction does for a window query.
set -euo pipefail
dir=$1
export PATH="$PWD/bin:$PATH" GEOBERG_WAREHOUSE=$dir/warehouse GEOBERG_CONFIG='' GEOBERG_SOCKET=''

say() { printf '\n# %s\n' "$*"; }
run() {
    echo "\$ geoberg $*"
    geoberg "$@" 2>&1
}

say "Generate 300,000 features, clustered like towns, as 100 drops"
rm -rf "$dir/warehouse" "$dir/drops"
mkdir -p "$dir/drops"
go run ./test/generate -features 300000 -framing seq | split -l 3000 - "$dir/drops/drop-"
drops=("$dir"/drops/*)

say "Ingest them one at a time, as they would arrive"
run ingest gis.assets "${drops[0]}"
for drop in "${drops[@]:1}"; do
    geoberg ingest gis.assets "$drop" > /dev/null
done
echo "... and 99 more."
run status gis.assets

# A window 0.1° wide around the first feature.
window=$(head -1 "${drops[0]}" | sed -E 's/.*"coordinates": ?\[+([^,]+), ?([^],]+).*/\1 \2/' |
    LC_ALL=C awk '{ printf "%.2f,%.2f,%.2f,%.2f", $1 - 0.05, $2 - 0.05, $1 + 0.05, $2 + 0.05 }')

say "Query a window before compaction"
run export gis.assets --bbox="$window" -o "$dir/window.geojson"

say "Compact"
run compact gis.assets

say "The same query afterwards"
run export gis.assets --bbox="$window" -o "$dir/window.geojson"
run map gis.assets -o "$dir/map.html"

say "Expire the old snapshots, and audit every box"
run expire gis.assets --older-than 0s
run audit gis.assets
run status gis.assets

say "Open $dir/map.html in a browser to see the layout before and after"
