VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PYTHON  ?= python3
VENV    ?= build/venv
GOLANGCI_LINT ?= build/golangci-lint
# Spark 4.1, the newest with an Iceberg runtime, does not run on Java 25.
SPARK_JAVA = JAVA_HOME=$(CURDIR)/build/jdk/lib/jvm PATH="$(CURDIR)/build/jdk/lib/jvm/bin:$$PATH"

# Tests run the binary that `make build` leaves.
export GEOBERG_BIN := $(CURDIR)/bin/geoberg

.PHONY: build demo soak test test-interop lint clean

# The profile lets the compiler inline hot calls. With -pgo it would compile every library a second time.
# Its checksum is a flag so that Go's cache notices a new one.
PROFILE = cmd/geoberg/hot.profile
PROFILED = -env=PROFILE=$(firstword $(shell cksum $(PROFILE))) "-pgoprofile=$(CURDIR)/$(PROFILE)"
# gRPC's tracing uses templates, whose calls by name make the linker keep every method: a third of the binary.
BUILD = go build -tags grpcnotrace -gcflags 'github.com/geoberg/geoberg/...=$(PROFILED)' -ldflags '-s -w -X main.version=$(VERSION)' -o bin/geoberg ./cmd/geoberg

build:
	$(BUILD)

bin/geoberg: go.mod $(shell find . -path ./build -prune -o -type f \( -name '*.go' -o -name '*.html' -o -name '*.css' -o -name '*.js' -o -name '*.py' \) -print)
	$(BUILD) && touch $@

# Record it again after changing a hot path.
.PHONY: profile
profile:
	mkdir -p build
	go test -run NONE -bench UsualWork -benchtime 2x -o build/profiled -cpuprofile build/cpu.pprof ./cmd/geoberg
	go tool preprofile -i build/cpu.pprof -o $(PROFILE)

demo: build
	test/demo.sh build/demo

test: build
	go test -vet=off -count=1 -timeout 20m ./...

# The packages in which goroutines share memory.
RACE_PACKAGES = ./ingest/... ./compaction ./expiry ./audit ./export \
	$(addprefix ./internal/,admin cluster daemon datafile errgroup geojson lake scratch spillsort storage)
.PHONY: test-race
test-race:
	go test -race -vet=off -count=1 -timeout 20m $(RACE_PACKAGES)

# What lint and test-race compile, so that CI can do that while other tests wait on servers.
.PHONY: precompile
precompile: $(GOLANGCI_LINT)
	go build -race $(RACE_PACKAGES)
	go vet ./...

.PHONY: fuzz
fuzz:
	go test -run NONE -fuzz FuzzScanner -fuzztime 10m -fuzzminimizetime 5s ./internal/geojson

soak: build $(VENV)/.backends build/seaweedfs build/rest-catalog
	GEOBERG_SOAK_DROPS=2000 go test -count=1 -timeout 30m -v -run TestSoak ./test
	GEOBERG_SOAK_ROUNDS=100 $(VENV)/bin/pytest -q -s test/backends/test_soak.py

test-interop: build $(VENV)/.installed
	$(VENV)/bin/pytest -q test/interop $(PYTEST_ARGS)

$(VENV)/.installed: test/interop/requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

# Longer runs of the fault, kill, race and bit-flip tests that `make test` includes. SEED repeats one.
SEED ?= $(shell date +%s)
.PHONY: test-proof
test-proof: build
	go test -count=1 -timeout 2h ./test/proof -args -rounds 10 -flips 2000 -seed $(SEED)

BACKEND_TOOLS := $(VENV)/.backends $(addprefix build/,seaweedfs rest-catalog hive-metastore azurite fake-gcs-server)

.PHONY: test-backends
test-backends: build $(BACKEND_TOOLS)
	ls /usr/lib/postgresql/*/bin/initdb /usr/sbin/pgbouncer || (apt-get update && apt-get install --yes postgresql pgbouncer)
	$(VENV)/bin/pytest -q test/backends $(PYTEST_ARGS)

$(VENV)/.backends: test/backends/requirements.txt $(VENV)/.installed
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

.PHONY: test-browser
test-browser: build $(VENV)/.browser
	$(VENV)/bin/pytest -q test/browser $(PYTEST_ARGS)

$(VENV)/.browser: test/browser/requirements.txt $(VENV)/.installed
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

build/seaweedfs:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge seaweedfs=4.18

build/azurite:
	npm install --silent --no-audit --no-fund --prefix $@ azurite@3.38.0

build/fake-gcs-server:
	GOBIN=$(CURDIR)/build go install github.com/fsouza/fake-gcs-server@v1.56.1

build/rest-catalog: test/backends/pom.xml
build/hive-metastore: test/backends/hive/pom.xml
build/rest-catalog build/hive-metastore:
	rm -rf $@
	mvn --quiet --batch-mode --file $< dependency:copy-dependencies -DoutputDirectory=$(CURDIR)/$@

SPARK_TOOLS := build/jdk build/jars/iceberg-spark-runtime-4.1_2.13-1.12.0.jar build/jars/sqlite-jdbc-3.54.1.0.jar
FETCH_JAR  := mvn --quiet --batch-mode dependency:copy -DoutputDirectory=build/jars -Dartifact=

.PHONY: test-spark bench-spark
test-spark: build $(VENV)/.spark $(SPARK_TOOLS) build/seaweedfs
	$(SPARK_JAVA) $(VENV)/bin/pytest -q test/spark $(PYTEST_ARGS)

bench-spark: build $(VENV)/.spark $(SPARK_TOOLS)
	$(SPARK_JAVA) PYTHONPATH=test/interop $(VENV)/bin/python test/spark/benchmark.py $(BENCH_ARGS)

$(VENV)/.spark: test/spark/requirements.txt $(VENV)/.installed
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

build/jdk:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge openjdk=21

build/jars/iceberg-spark-runtime-4.1_2.13-%.jar:
	$(FETCH_JAR)org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:$*

build/jars/sqlite-jdbc-%.jar:
	$(FETCH_JAR)org.xerial:sqlite-jdbc:$*

# Random tables that Iceberg's Java library builds and judges. Each takes the next seed.
JAVA_SEED   ?= 1
JAVA_TABLES ?= 15
.PHONY: test-java
test-java: build $(VENV)/.spark $(SPARK_TOOLS)
	$(SPARK_JAVA) $(VENV)/bin/pytest -q test/java --seed $(JAVA_SEED) --tables $(JAVA_TABLES) $(PYTEST_ARGS)

.PHONY: bench
bench: build $(VENV)/.bench $(SPARK_TOOLS) build/seaweedfs
	go build -o build/ ./test/generate ./test/bench/manyfiles
	$(SPARK_JAVA) PYTHONPATH=test/interop:test/spark $(VENV)/bin/python test/bench/bench.py $(BENCH_ARGS)

$(VENV)/.bench: test/bench/requirements.txt $(VENV)/.spark
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

# Everything that the tests download, so that CI can fetch it during the first build.
.PHONY: test-tools
test-tools: $(VENV)/.spark $(VENV)/.browser $(SPARK_TOOLS) $(BACKEND_TOOLS)

# Each folder is a program of its own, and several have a conftest.py.
PYTHON_DIRS = $(sort $(dir $(wildcard internal/*/*.py test/*/*.py)))

# It must be built with the Go that it checks.
build/golangci-lint:
	GOBIN=$(CURDIR)/build go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

lint: $(GOLANGCI_LINT) $(VENV)/.spark $(VENV)/.browser
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	for dir in $(PYTHON_DIRS); do $(VENV)/bin/mypy $$dir || exit; done

clean:
	rm -rf bin build dist

include packaging/install.mk
