// A library for -shared-libs. NUMBER tells its copies apart.
#include <stdio.h>

#ifndef NUMBER
#define NUMBER 0
#endif

int number(void) { return NUMBER; }

void __mlir_execution_engine_init(void *symbols) {
  (void)symbols;
  printf("init %d\n", NUMBER);
}

void __mlir_execution_engine_destroy(void) { printf("destroy %d\n", NUMBER); }
