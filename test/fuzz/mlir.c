// Fuzzes the way from text to LLVM IR: the parser, the verifier, the printer and the lowering.
#include <stdlib.h>

#include "codegen/codegen.h"
#include "driver/pipeline.h"
#include "frontend/ir/verify.h"
#include "frontend/text/parser.h"
#include "frontend/text/printer.h"
#include "lower/prepare/prepare.h"
#include "test/fuzz/fuzzer.h"

// LLVM's own passes would take most of the time, so only the lowering optimizes.
static const Machine *plain_machine(Context *ctx) {
  static Machine machine;
  if (!machine.llvm)
    machine = create_machine(ctx, &(MachineOptions){.purpose = FOR_OBJECT});
  return &machine;
}

static void compile(Context *ctx, Bytes text) {
  Op *module = parse_source(ctx, add_source(ctx, "input", text));
  verify(module);
  print_module(module, text.size % 2);
  flatten_modules(module, NULL);
  const Machine *machine = plain_machine(ctx);
  lower_module(module, &(LowerOptions){.optimize = true, .target = machine->target});
  dispose_llvm(generate_llvm(module, machine));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static Context *ctx;
  ctx = context_create();
  char *text = memcpy(arena_alloc(&ctx->arena, size + 1), data, size);
  if (!setjmp(ctx->on_error))
    compile(ctx, (Bytes){text, size});
  context_destroy(ctx);
  return 0;
}
