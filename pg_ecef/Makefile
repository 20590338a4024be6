# Builds pg_ecef alone by PGXS, for the PostgreSQL that PG_CONFIG names. CMakeLists.txt builds it for Assay.
PG_CONFIG ?= pg_config

MODULE_big = pg_ecef
EXTENSION = pg_ecef
DATA = $(wildcard sql/*.sql)
DATA_built = pg_ecef.cl
OBJS = $(patsubst %.c,%.o,$(wildcard src/*.c src/*/*.c))
TESTS ?= $(basename $(notdir $(wildcard tests/*.sql)))

# Without contraction, every path rounds as PostGIS does.
PG_CFLAGS = -std=gnu17 -ffp-contract=off -fno-math-errno -fno-trapping-math -fno-semantic-interposition \
            -Wno-declaration-after-statement
PG_CPPFLAGS = -I. -Isrc -DECEF_KERNEL_FILE='"pg_ecef.cl"' -DECEF_CUDA_FILE='"kernels/cuda.cuh"'
SHLIB_LINK = -Wl,-Bsymbolic-functions -lerfa -lm -lpthread -ldl

# The JIT has nothing to inline from here, and bitcode would need clang.
override with_llvm = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

ifneq ($(filter 9.% 10 11 12 13 14,$(MAJORVERSION)),)
$(error pg_ecef needs PostgreSQL 15 or later, and $(PG_CONFIG) is that of $(MAJORVERSION): set PG_CONFIG)
endif

$(addprefix src/,executor/lanes.o executor/folds.o executor/machine.o executor/tile_counts.o \
    storage/builder.o storage/codecs.o): override CFLAGS += -O3
src/device/source.o: pg_ecef.cl kernels/cuda.cuh
src/frames/eop.o: data/eop.inc
$(OBJS): $(wildcard src/*.h src/*/*.h kernels/*.h)

pg_ecef.cl: $(addprefix kernels/,rotation.h steps.h task.h tiles.h margins.cl aggregate.cl tiles.cl)
	cat $^ > $@

installcheck:
	@for test in $(TESTS); do echo "$$test"; tests/run $(bindir) tests/$$test.sql || exit; done
