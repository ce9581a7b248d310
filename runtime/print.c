// What vector.print calls, in upstream's formats.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "runtime/half.h"
#include "runtime/runtime.h"

REPLACEABLE void printI64(int64_t value) { printf("%" PRId64, value); }
REPLACEABLE void printU64(uint64_t value) { printf("%" PRIu64, value); }
REPLACEABLE void printF32(float value) { printf("%g", value); }
REPLACEABLE void printF64(double value) { printf("%g", value); }
REPLACEABLE void printF16(uint16_t bits) { printf("%g", f16_value(bits)); }
REPLACEABLE void printBF16(uint16_t bits) { printf("%g", bf16_value(bits)); }
REPLACEABLE void printString(const char *text) { fputs(text, stdout); }
REPLACEABLE void printOpen(void) { fputs("( ", stdout); }
REPLACEABLE void printClose(void) { fputs(" )", stdout); }
REPLACEABLE void printComma(void) { fputs(", ", stdout); }
REPLACEABLE void printNewline(void) { putchar('\n'); }

REPLACEABLE void printFlops(double flops) {
  fflush(stdout);
  fprintf(stderr, "%f GFLOPS\n", flops / 1e9);
}

EXPORT void mlirc_print_result(double value) {
  if (isfinite(value))
    printf("%e\n", value);
  else
    puts(isnan(value) ? "nan" : value < 0 ? "-INF" : "INF");
}
