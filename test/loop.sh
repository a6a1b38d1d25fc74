#!/usr/bin/env bash
# Runs the loop with the geoberg on PATH: a drop into a daemon, then each job through its socket.
set -euo pipefail
site=$(mktemp -d)
cd "$site"
cat > geoberg.yaml <<'YAML'
warehouse: warehouse
socket: geoberg.sock
tables: [{name: gis.assets, ingest: {drop: drops}}]
YAML
geoberg serve --config geoberg.yaml --log-level warn &
daemon=$!
trap 'kill "$daemon" 2>/dev/null && wait "$daemon"; rm -rf "$site"' EXIT
export GEOBERG_SOCKET=$site/geoberg.sock

await() {
    for _ in $(seq 300); do
        [[ $(geoberg status --json 2>&1) == *"$1"* ]] && return
        sleep 0.1
    done
    echo "the status never showed $1" >&2
    exit 1
}

await '"tables"'
for i in $(seq 100); do
    echo '{"type":"Feature","id":'"$i"',"geometry":{"type":"Point","coordinates":['"$i"',1]},"properties":{}}'
done > drops/points.geojsonl
await '"rows":100,'
geoberg compact gis.assets --force > /dev/null
geoberg expire gis.assets --older-than 0s > /dev/null
geoberg audit gis.assets > /dev/null
test "$(geoberg export gis.assets --format seq 2>/dev/null | wc -l)" = 100
await '"snapshots":1,'
echo "$(geoberg --version) ran the loop as $(id -un)"
