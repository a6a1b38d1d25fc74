version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocognit
    - gocritic
    - misspell
    - nilnesserr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    gocritic:
      disabled-checks: [appendAssign, ifElseChain, mapKey]
    staticcheck:
      # QF checks are optional refactorings; revive covers the naming rules of ST.
      checks: [all, -QF*, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022]
    forbidigo:
      forbid:
        - {pattern: '^(fmt\.Print.*|print|println)$', msg: "only cmd/geoberg prints; return a result or log"}
    depguard:
      # Each layer lists the packages of this module that it may import.
      rules:
        panics:
          list-mode: lax
          files: ["$all", "!$test", "!**/internal/errgroup/*.go"]
          deny:
            - {pkg: golang.org/x/sync/errgroup, desc: "internal/errgroup turns a panic into the job's error"}
        base:
          list-mode: lax
          files: ["**/internal/job/*.go", "**/internal/geometry/*.go", "**/internal/scratch/*.go", "**/internal/fault/*.go", "**/internal/pathname/*.go", "!$test"]
          deny: &layers
            - {pkg: github.com/geoberg/geoberg, desc: "it breaks the layers in docs/architecture.md"}
          allow:
            - github.com/geoberg/geoberg/internal/errgroup
            - github.com/geoberg/geoberg/internal/fault
            - github.com/geoberg/geoberg/internal/pathname
            - github.com/geoberg/geoberg/internal/scratch
            - github.com/geoberg/geoberg/internal/job
            - github.com/geoberg/geoberg/internal/parallel
            - github.com/geoberg/geoberg/internal/geometry
            - github.com/geoberg/geoberg/sortkeys
        formats:
          list-mode: lax
          files: ["**/sortkeys/*.go", "**/internal/geojson/*.go", "**/internal/lake/*.go", "**/internal/admin/*.go", "**/config/*.go", "!$test"]
          deny: *layers
          allow:
            - github.com/geoberg/geoberg/internal/errgroup
            - github.com/geoberg/geoberg/internal/fault
            - github.com/geoberg/geoberg/internal/pathname
            - github.com/geoberg/geoberg/internal/scratch
            - github.com/geoberg/geoberg/internal/job
            - github.com/geoberg/geoberg/internal/parallel
            - github.com/geoberg/geoberg/internal/geometry
        files:
          list-mode: lax
          files: ["**/internal/datafile/*.go", "**/internal/tabledef/*.go", "**/internal/cluster/*.go", "**/internal/amend/*.go", "**/internal/crs/*.go", "!$test"]
          deny: *layers
          allow:
            - github.com/geoberg/geoberg/internal/errgroup
            - github.com/geoberg/geoberg/internal/fault
            - github.com/geoberg/geoberg/internal/pathname
            - github.com/geoberg/geoberg/internal/scratch
            - github.com/geoberg/geoberg/internal/job
            - github.com/geoberg/geoberg/internal/parallel
            - github.com/geoberg/geoberg/internal/geometry
            - github.com/geoberg/geoberg/sortkeys
            - github.com/geoberg/geoberg/internal/lake
            - github.com/geoberg/geoberg/internal/datafile
            - github.com/geoberg/geoberg/internal/crs
        jobs:
          list-mode: lax
          files: ["**/ingest/*.go", "**/ingest/internal/**/*.go", "**/compaction/*.go", "**/expiry/*.go", "**/audit/*.go", "**/export/*.go", "**/alter/*.go", "**/status/*.go", "!$test"]
          deny: *layers
          allow:
            - github.com/geoberg/geoberg/internal/errgroup
            - github.com/geoberg/geoberg/internal/fault
            - github.com/geoberg/geoberg/internal/pathname
            - github.com/geoberg/geoberg/internal/scratch
            - github.com/geoberg/geoberg/internal/job
            - github.com/geoberg/geoberg/internal/parallel
            - github.com/geoberg/geoberg/internal/geometry
            - github.com/geoberg/geoberg/sortkeys
            - github.com/geoberg/geoberg/internal/lake
            - github.com/geoberg/geoberg/internal/datafile
            - github.com/geoberg/geoberg/internal/geojson
            - github.com/geoberg/geoberg/internal/tabledef
            - github.com/geoberg/geoberg/internal/cluster
            - github.com/geoberg/geoberg/internal/amend
            - github.com/geoberg/geoberg/ingest/internal
            - github.com/geoberg/geoberg/internal/crs
        daemon:
          list-mode: lax
          files: ["**/internal/daemon/*.go", "!$test"]
          deny: *layers
          allow:
            - github.com/geoberg/geoberg/internal/errgroup
            - github.com/geoberg/geoberg/internal/fault
            - github.com/geoberg/geoberg/internal/pathname
            - github.com/geoberg/geoberg/internal/scratch
            - github.com/geoberg/geoberg/internal/job
            - github.com/geoberg/geoberg/internal/parallel
            - github.com/geoberg/geoberg/internal/admin
            - github.com/geoberg/geoberg/internal/runner
            - github.com/geoberg/geoberg/config
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: '^(test|bench)/', linters: [forbidigo]}
      - {path: '_test\.go$', linters: [gocognit]}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/geoberg/geoberg]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
