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
      rules:
        panics:
          list-mode: lax
          files: ["$all", "!$test", "!**/internal/errgroup/*.go"]
          deny:
            - {pkg: golang.org/x/sync/errgroup, desc: "internal/errgroup turns a panic into the job's error"}
        startup:
          list-mode: lax
          files: ["$all", "!$test", "!**/internal/tabletest/*.go", "!**/laketest/*.go"]
          deny:
            - {pkg: github.com/apache/iceberg-go/table$, desc: &slow "loading iceberg-go/table slows the start of every command; use internal/tablemeta"}
            - {pkg: github.com/apache/iceberg-go/catalog, desc: *slow}
            - {pkg: text/template, desc: &large "its calls by name make the linker keep every method, which adds half to the binary"}
            - {pkg: html/template, desc: *large}
            - {pkg: github.com/apache/arrow-go/v18/parquet/pqarrow, desc: "it loads Arrow Flight, which slows the start of every command"}
        # The base imports only itself.
        base:
          list-mode: lax
          files: ["**/internal/errgroup/*.go", "**/internal/parallel/*.go", "**/internal/fault/*.go", "**/internal/pathname/*.go", "**/internal/scratch/*.go", "**/internal/geometry/*.go", "**/internal/crs/*.go", "**/sortkeys/*.go", "**/internal/feature/*.go", "**/internal/display/*.go", "**/internal/pairing/*.go", "**/internal/proj/*.go", "**/internal/reproject/*.go", "**/internal/filter/syntax/*.go", "**/internal/notation/*.go", "**/internal/lazy/*.go", "**/internal/startup/*.go", "**/internal/transport/*.go", "!$test"]
          deny: &layers
            - {pkg: github.com/geoberg/geoberg, desc: &why "it breaks the layers in docs/architecture.md"}
          allow:
            - github.com/geoberg/geoberg/internal/errgroup
            - github.com/geoberg/geoberg/internal/parallel
            - github.com/geoberg/geoberg/internal/fault
            - github.com/geoberg/geoberg/internal/geometry
            - github.com/geoberg/geoberg/internal/scratch
            - github.com/geoberg/geoberg/internal/crs
            - github.com/geoberg/geoberg/internal/lazy
            - github.com/geoberg/geoberg/internal/proj
        # Rows and input formats know no table.
        rows:
          list-mode: lax
          files: ["**/internal/parquetrow/*.go", "**/internal/spatial/*.go", "**/internal/spillsort/*.go", "**/internal/geojson/*.go", "**/internal/csv/*.go", "**/internal/gdal/*.go", "**/internal/geopackage/*.go", "**/internal/geoparquet/*.go", "**/internal/wkt/*.go", "!$test"]
          deny: *layers
          allow:
            - github.com/geoberg/geoberg/internal/errgroup
            - github.com/geoberg/geoberg/internal/parallel
            - github.com/geoberg/geoberg/internal/fault
            - github.com/geoberg/geoberg/internal/scratch
            - github.com/geoberg/geoberg/internal/geometry
            - github.com/geoberg/geoberg/internal/crs
            - github.com/geoberg/geoberg/internal/lazy
            - github.com/geoberg/geoberg/internal/reproject
            - github.com/geoberg/geoberg/sortkeys
            - github.com/geoberg/geoberg/internal/feature
            - github.com/geoberg/geoberg/internal/parquetrow
            - github.com/geoberg/geoberg/internal/geojson
            - github.com/geoberg/geoberg/internal/wkt
            - github.com/geoberg/geoberg/internal/notation
        # Tables know no rows.
        tables:
          list-mode: lax
          files: ["**/internal/storage/*.go", "**/internal/storage/*/*.go", "**/internal/manifest/*.go", "**/internal/tablemeta/*.go", "**/internal/catalog/*.go", "**/internal/catalog/*/*.go", "**/internal/lake/*.go", "!$test"]
          deny: *layers
          allow:
            - github.com/geoberg/geoberg/internal/errgroup
            - github.com/geoberg/geoberg/internal/parallel
            - github.com/geoberg/geoberg/internal/fault
            - github.com/geoberg/geoberg/internal/display
            - github.com/geoberg/geoberg/internal/lazy
            - github.com/geoberg/geoberg/internal/notation
            - github.com/geoberg/geoberg/internal/pathname
            - github.com/geoberg/geoberg/internal/storage
            - github.com/geoberg/geoberg/internal/transport
            - github.com/geoberg/geoberg/internal/manifest
            - github.com/geoberg/geoberg/internal/tablemeta
            - github.com/geoberg/geoberg/internal/catalog
        # Data files know no job.
        files:
          list-mode: lax
          files: ["**/internal/datafile/*.go", "**/internal/layout/*.go", "!$test"]
          deny:
            - {pkg: github.com/geoberg/geoberg/internal/job, desc: *why}
            - {pkg: github.com/geoberg/geoberg/internal/amend, desc: *why}
            - {pkg: github.com/geoberg/geoberg/internal/cluster, desc: *why}
            - {pkg: github.com/geoberg/geoberg/internal/tabledef, desc: *why}
            - {pkg: github.com/geoberg/geoberg/ingest, desc: *why}
            - {pkg: github.com/geoberg/geoberg/compaction, desc: *why}
            - {pkg: github.com/geoberg/geoberg/expiry, desc: *why}
            - {pkg: github.com/geoberg/geoberg/audit, desc: *why}
            - {pkg: github.com/geoberg/geoberg/export, desc: *why}
            - {pkg: github.com/geoberg/geoberg/alter, desc: *why}
            - {pkg: github.com/geoberg/geoberg/inspect, desc: *why}
            - {pkg: github.com/geoberg/geoberg/deletion, desc: *why}
            - {pkg: github.com/geoberg/geoberg/history, desc: *why}
            - {pkg: github.com/geoberg/geoberg/tables, desc: *why}
            - {pkg: github.com/geoberg/geoberg/status, desc: *why}
            - {pkg: github.com/geoberg/geoberg/config, desc: *why}
            - {pkg: github.com/geoberg/geoberg/internal/admin, desc: *why}
            - {pkg: github.com/geoberg/geoberg/internal/runner, desc: *why}
            - {pkg: github.com/geoberg/geoberg/internal/daemon, desc: *why}
        # Jobs, and what they share, import no job and nothing that runs them.
        jobs:
          list-mode: lax
          files: ["**/internal/job/*.go", "**/internal/jobspec/*.go", "**/internal/amend/*.go", "**/internal/cluster/*.go", "**/internal/tabledef/*.go", "**/ingest/*.go", "**/ingest/internal/*/*.go", "**/compaction/*.go", "**/expiry/*.go", "**/audit/*.go", "**/export/*.go", "**/alter/*.go", "**/status/*.go", "**/addfiles/*.go", "**/inspect/*.go", "**/deletion/*.go", "**/history/*.go", "**/tables/*.go", "**/export/internal/*/*.go", "**/internal/filter/*.go", "**/internal/rowfeature/*.go", "!$test"]
          deny:
            - {pkg: github.com/geoberg/geoberg/ingest$, desc: *why}
            - {pkg: github.com/geoberg/geoberg/ingest/addfiles, desc: *why}
            - {pkg: github.com/geoberg/geoberg/compaction, desc: *why}
            - {pkg: github.com/geoberg/geoberg/expiry, desc: *why}
            - {pkg: github.com/geoberg/geoberg/audit, desc: *why}
            - {pkg: github.com/geoberg/geoberg/export$, desc: *why}
            - {pkg: github.com/geoberg/geoberg/alter, desc: *why}
            - {pkg: github.com/geoberg/geoberg/inspect, desc: *why}
            - {pkg: github.com/geoberg/geoberg/deletion, desc: *why}
            - {pkg: github.com/geoberg/geoberg/history, desc: *why}
            - {pkg: github.com/geoberg/geoberg/tables, desc: *why}
            - {pkg: github.com/geoberg/geoberg/status, desc: *why}
            - {pkg: github.com/geoberg/geoberg/internal/jobs$, desc: *why}
            - {pkg: github.com/geoberg/geoberg/config, desc: *why}
            - {pkg: github.com/geoberg/geoberg/internal/admin, desc: *why}
            - {pkg: github.com/geoberg/geoberg/internal/runner, desc: *why}
            - {pkg: github.com/geoberg/geoberg/internal/daemon, desc: *why}
        # The service reaches jobs through their table.
        service:
          list-mode: lax
          files: ["**/config/*.go", "**/internal/admin/*.go", "**/internal/runner/*.go", "**/internal/daemon/*.go", "**/internal/notify/*.go", "!$test"]
          deny:
            - {pkg: github.com/geoberg/geoberg/ingest, desc: *why}
            - {pkg: github.com/geoberg/geoberg/compaction, desc: *why}
            - {pkg: github.com/geoberg/geoberg/expiry, desc: *why}
            - {pkg: github.com/geoberg/geoberg/audit, desc: *why}
            - {pkg: github.com/geoberg/geoberg/export, desc: *why}
            - {pkg: github.com/geoberg/geoberg/alter, desc: *why}
            - {pkg: github.com/geoberg/geoberg/inspect, desc: *why}
            - {pkg: github.com/geoberg/geoberg/deletion, desc: *why}
            - {pkg: github.com/geoberg/geoberg/history, desc: *why}
            - {pkg: github.com/geoberg/geoberg/tables, desc: *why}
        formats:
          list-mode: lax
          files: ["**/ingest/internal/source/*.go", "!$test"]
          deny:
            - {pkg: github.com/geoberg/geoberg/internal/geojson, desc: "sources know no format"}
        unsafe:
          list-mode: lax
          files: ["$all", "!**/parquetrow/typedreader.go", "!**/spillsort/record.go", "!**/geojson/number.go", "!**/gdal/confine_linux.go", "!**/internal/proj/*.go", "!**/internal/scratch/mapped.go"]
          deny:
            - {pkg: unsafe, desc: "it stays in the files that need it for speed"}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: '^(test|bench)/', linters: [forbidigo]}
      - {path: '^internal/proj/', linters: [gocritic]} # It reads the code that cgo generates.
      - {path: '_test\.go$', linters: [gocognit]}

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/geoberg/geoberg]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
