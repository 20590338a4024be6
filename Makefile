# The entry points. CMake builds the C, npm builds the TSX SDK, go the Go queries, and scripts/ does the rest.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
ASSAY := $(BUILD)/bin/assay
SDK := isotope/sdk/ts
GO := CGO_ENABLED=0 GOWORK=off go
GO_MODULES := isotope/sdk/go suites/nexmark/go examples

# Targets share build folders, so they run in turn, unless the caller knows them to be independent.
ifndef TOGETHER
.NOTPARALLEL:
endif
.PHONY: all setup packages timescaledb configure sdk go build java c-and-java pin-jars duckdb nvrtc bench bench-full publish \
    bundle manuals install deb test test-long test-go test-aarch64 test-outages test-kills sanitize-build sanitize race-build race \
    fuzz lint format clean

# One part's downloads wait beside another's compilers.
all: packages
	@$(MAKE) --no-print-directory --jobs $(JOBS) TOGETHER=1 c-and-java sdk go timescaledb

setup: packages timescaledb

packages timescaledb:
	@scripts/setup/$@

configure:
	@cmake -S . -B $(BUILD) $(if $(wildcard $(BUILD)/CMakeCache.txt),,-G Ninja) --log-level=WARNING $(CMAKE_FLAGS)

$(SDK)/node_modules/.installed: $(SDK)/package-lock.json
	cd $(SDK) && npm ci --include=dev --ignore-scripts --loglevel=error
	@touch $@

$(SDK)/dist/cli.js: $(SDK)/node_modules/.installed $(SDK)/tsconfig.build.json $(wildcard $(SDK)/src/*.ts)
	cd $(SDK) && npm run --silent build

sdk: $(SDK)/dist/cli.js

# go tracks its own dependencies, and has nothing to download.
go:
	@cd suites/nexmark/go && $(GO) build -buildvcs=false -o "$(abspath $(BUILD))/bin/nexmark-go" .

build: configure sdk go
	@cmake --build $(BUILD) --parallel $(JOBS)

java: configure
	@cmake --build $(BUILD) --target java

c-and-java: configure
	@cmake --build $(BUILD) --parallel $(JOBS) --target java all

pin-jars:
	scripts/setup/jars --pin harness/nexmark/java/flink
	scripts/setup/jars --pin harness/nexmark/java/kafka

duckdb: packages
	@scripts/setup/duckdb $(BUILD)/bin

nvrtc: packages
	@scripts/setup/nvrtc $(BUILD)/pg_ecef/nvrtc

bench: all
	$(ASSAY) nexmark run --events 1000000 --runs 3
	$(ASSAY) spatial --runs 3

bench-full: all
	$(ASSAY) nexmark run --events 3000000 --threads 2 --runs 5
	$(ASSAY) spatial --size 100000,500000,1000000 --runs 5

publish: all duckdb
	BUILD=$(BUILD) scripts/publish $(STEPS)

bundle: all
	scripts/bundle $(BUILD) $(BUILD)/assay-bundle.tar.gz

manuals: all
	@cmake --build $(BUILD) --target manuals

install: manuals
	cmake --install $(BUILD) --prefix "$(PREFIX:~/%=$(HOME)/%)"

deb: manuals
	cd $(BUILD) && cpack

test: all duckdb nvrtc test-go
	cd $(SDK) && npm test --silent
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --parallel $(JOBS)

test-long: export LONG = 1
test-long: test

# -count=1, because go's cache of results cannot see the engine or the TSX SDK change.
test-go: build
	@for module in $(GO_MODULES); do \
	    (cd $$module && ISOTOPE_BIN="$(abspath $(BUILD))/bin/isotope" $(GO) test -count=1 ./...) || exit; \
	done

test-aarch64: setup build
	JOBS=$(JOBS) scripts/test-aarch64 $(BUILD)

test-outages: all
	LONG=1 ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -R '^isotope_brokers$$'

test-kills: all
	ctest --test-dir $(BUILD) --verbose --no-tests=error -C kills -R '^isotope_kills$$'

sanitize-build: setup
	@$(MAKE) --no-print-directory build BUILD=$(BUILD)-sanitize CMAKE_FLAGS=-DASSAY_SANITIZE=address,undefined

sanitize: sanitize-build
	ctest --test-dir $(BUILD)-sanitize --output-on-failure --no-tests=error --label-regex '^unit$$' --parallel $(JOBS)

race-build: setup
	@$(MAKE) --no-print-directory configure BUILD=$(BUILD)-race CMAKE_FLAGS=-DASSAY_SANITIZE=thread
	@cmake --build $(BUILD)-race --parallel $(JOBS) --target threaded_tests

# ThreadSanitizer needs less address randomisation than new kernels have.
race: race-build
	setarch --addr-no-randomize \
	    ctest --test-dir $(BUILD)-race --output-on-failure --no-tests=error --label-regex '^threaded$$' --parallel $(JOBS)

# make fuzz PARSER=events. What it finds lands in the build folder; keep it in the target's corpus.
FUZZ_SECONDS ?= 600
fuzz: setup
	$(if $(PARSER),,$(error name a parser: make fuzz PARSER=events))
	@$(MAKE) --no-print-directory configure BUILD=$(BUILD)-fuzz \
	    CMAKE_FLAGS="-DCMAKE_C_COMPILER=clang-14 -DASSAY_FUZZ=ON -DASSAY_SANITIZE=address,undefined"
	@cmake --build $(BUILD)-fuzz --parallel $(JOBS) --target fuzz_$(PARSER)
	cd $(BUILD)-fuzz && tests/fuzz_$(PARSER) -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 \
	    -print_final_stats=1 corpus/fuzz_$(PARSER) corpus/fuzz_$(PARSER).seeds/

# clang-tidy needs the compilation database and any generated headers.
lint: all
	BUILD=$(BUILD) scripts/lint

format: setup sdk
	scripts/lint --fix

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize $(BUILD)-race $(BUILD)-fuzz $(BUILD)-aarch64 $(SDK)/dist
