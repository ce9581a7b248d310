# Debian packages: clang-22 libomp-22-dev libopenblas-dev libdnnl-dev libgraphblas-dev libeigen3-dev
LLVM_PREFIX ?= /usr/lib/llvm-22
CC = $(LLVM_PREFIX)/bin/clang
CXX = $(LLVM_PREFIX)/bin/clang++
FLAGS = -O3 -march=native -ffast-math -fveclib=libmvec -Wall -Wno-nan-infinity-disabled
OPENMP = -fopenmp -Wl,-rpath,$(LLVM_PREFIX)/lib
OUT = ../../build/bench

all: $(addprefix $(OUT)/,openblas onednn graphblas eigen handwritten)

$(OUT)/openblas: EXTRA = -lopenblas
$(OUT)/onednn: EXTRA = -ldnnl
$(OUT)/graphblas: EXTRA = -lgraphblas
$(OUT)/eigen: EXTRA = $(OPENMP) -DNDEBUG -isystem /usr/include/eigen3
$(OUT)/handwritten: EXTRA = $(OPENMP)

$(OUT)/%: %.c bench.h | $(OUT)
	$(CC) $(FLAGS) $< -o $@ $(EXTRA) -lmvec -lm

$(OUT)/%: %.cpp bench.h | $(OUT)
	$(CXX) -std=gnu++17 $(FLAGS) $< -o $@ $(EXTRA) -lmvec -lm

$(OUT):
	mkdir -p $@

clean:
	rm -rf $(OUT)

.PHONY: all clean
