VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PYTHON  ?= python3
VENV    ?= build/venv
GOLANGCI_LINT ?= golangci-lint

# Tests run the binary that `make build` leaves.
export GEOBERG_BIN := $(CURDIR)/bin/geoberg

.PHONY: build test test-interop lint clean

build:
	go build -ldflags '-s -w -X main.version=$(VERSION)' -o bin/geoberg ./cmd/geoberg

test: build
	go test -count=1 -timeout 20m ./...

test-interop: build $(VENV)/.installed
	$(VENV)/bin/pytest -q test/interop $(PYTEST_ARGS)

$(VENV)/.installed: test/interop/requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	touch $@

lint: $(VENV)/.installed
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .

clean:
	rm -rf bin build dist
