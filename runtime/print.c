// What vector.print calls, in upstream's formats.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "runtime/half.h"
#include "runtime/runtime.h"

EXPORT void printI64(int64_t value) { printf("%" PRId64, value); }
EXPORT void printU64(uint64_t value) { printf("%" PRIu64, value); }
EXPORT void printF32(float value) { printf("%g", value); }
EXPORT void printF64(double value) { printf("%g", value); }
EXPORT void printF16(uint16_t bits) { printf("%g", f16_value(bits)); }
EXPORT void printBF16(uint16_t bits) { printf("%g", bf16_value(bits)); }
EXPORT void printString(const char *text) { fputs(text, stdout); }
EXPORT void printOpen(void) { fputs("( ", stdout); }
EXPORT void printClose(void) { fputs(" )", stdout); }
EXPORT void printComma(void) { fputs(", ", stdout); }
EXPORT void printNewline(void) { putchar('\n'); }

EXPORT void printFlops(double flops) {
  fflush(stdout);
  fprintf(stderr, "%f GFLOPS\n", flops / 1e9);
}

EXPORT void mlirc_print_result(double value) {
  if (isfinite(value))
    printf("%e\n", value);
  else
    puts(isnan(value) ? "nan" : value < 0 ? "-INF" : "INF");
}
