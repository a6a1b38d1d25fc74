#!/usr/bin/env bash
# Prints the notices that must go with the program: the EPSG data's, Go's, and those of each package that is linked in.
set -euo pipefail
cd "$(dirname "$0")/.."
export LC_ALL=C

notices_in() {
    find "$1" -maxdepth 1 -type f -regextype posix-extended \
        -iregex '.*/[^/]*(licen[cs]e|copying|copyright|notice|patents)[^/]*' ! -name '.*' ! -name '*.go' ! -name '*.sh'
}

heading() { printf '\n================================================================================\n%s\n\n' "$1"; }

cat packaging/notices.txt
for file in $(notices_in "$(go env GOROOT)" | sort); do
    heading "Go $(go env GOVERSION): ${file##*/}"
    cat "$file"
done

# A module keeps the notice of code that it has borrowed in that code's folder, or in one above it.
go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}} {{.Dir}}|{{$.Dir}}{{end}}{{end}}' ./cmd/geoberg |
    awk -F'|' '{ root = $1; sub(/^[^ ]+ [^ ]+ /, "", root)
        for (dir = $2; length(dir) >= length(root); sub(/\/[^\/]*$/, "", dir)) print $1 "|" substr(dir, length(root) + 1) }' |
    sort -u |
    while IFS='|' read -r module folder; do
        read -r path version root <<< "$module"
        mapfile -t files < <(notices_in "$root$folder" | sort)
        if [ -z "$folder" ] && [ ${#files[@]} = 0 ]; then
            echo "$path $version has no licence file; find out whether it may be shipped" >&2
            exit 1
        fi
        for file in "${files[@]}"; do
            heading "$path $version: ${file#"$root"/}"
            cat "$file"
        done
    done
