# The entry points. CMake builds the C, npm builds the TSX SDK, and scripts/ does the rest.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
ASSAY := $(BUILD)/bin/assay
SDK := isotope/sdk/ts

.NOTPARALLEL:
.PHONY: all setup configure sdk build java bench bench-full bundle test sanitize lint format clean

all: setup build java

setup:
	@scripts/setup/packages
	@scripts/setup/timescaledb

configure:
	@cmake -S . -B $(BUILD) $(if $(wildcard $(BUILD)/CMakeCache.txt),,-G Ninja) --log-level=WARNING $(CMAKE_FLAGS)

$(SDK)/node_modules/.installed: $(SDK)/package-lock.json
	cd $(SDK) && npm ci --include=dev --ignore-scripts --loglevel=error
	@touch $@

$(SDK)/dist/cli.js: $(SDK)/node_modules/.installed $(SDK)/tsconfig.build.json $(wildcard $(SDK)/src/*.ts)
	cd $(SDK) && npm run --silent build

sdk: $(SDK)/dist/cli.js

build: configure sdk
	@cmake --build $(BUILD) --parallel $(JOBS)

java: configure
	@cmake --build $(BUILD) --target java

bench: all
	$(ASSAY) nexmark run --events 1000000 --runs 3
	$(ASSAY) spatial --runs 3

bench-full: all
	$(ASSAY) nexmark run --events 3000000 --threads 2 --runs 5
	$(ASSAY) spatial --size 100000,500000,1000000 --runs 5

bundle: all
	scripts/bundle $(BUILD) $(BUILD)/assay-bundle.tar.gz

test: all
	cd $(SDK) && npm test --silent
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error

sanitize: setup
	@$(MAKE) --no-print-directory build BUILD=$(BUILD)-sanitize CMAKE_FLAGS=-DASSAY_SANITIZE=address,undefined
	ctest --test-dir $(BUILD)-sanitize --output-on-failure --no-tests=error --label-regex '^unit$$' --parallel $(JOBS)

# clang-tidy needs the compilation database and any generated headers.
lint: all
	BUILD=$(BUILD) scripts/lint

format: setup sdk
	scripts/lint --fix

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize $(SDK)/dist
