// The JIT takes the same objects that would be written to files.
#include "codegen/jit.h"

#include <inttypes.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/LLJITUtils.h>
#include <stdio.h>
#include <unistd.h>

#include "codegen/elf_object.h"
#include "codegen/generator.h"
#include "codegen/large_constants.h"
#include "lower/simplify/symbols.h"

static bool needs_definition(const Op *symbol) {
  return has_trait(symbol, FUNCTION) && !op_body(symbol, 0) &&
         linkage_of(symbol) != LLVMExternalWeakLinkage &&
         !starts_with(symbol_name(symbol), "llvm.");
}

void require_defined(const Op *module, Resolver *resolve) {
  Map checked = scratch_map(module->ctx);
  WALK (op, module)
    FOR_EACH (symbol, referenced_symbols(op))
      if (needs_definition(symbol) && map_add(&checked, symbol) &&
          !resolve(op->ctx, external_name(symbol)))
        error_at(op->ctx, symbol->loc,
                 "undefined function '%s': it has no body, and no library has it",
                 external_name(symbol));
}

static void require_success(Context *ctx, LLVMErrorRef error) {
  if (error)
    error_at(ctx, NO_LOC, "cannot load the program: %s", LLVMGetErrorMessage(error));
}

typedef struct {
  Context *ctx;
  Resolver *resolve;
  Map constants;
} Externals;

static LLVMErrorRef define_externals(LLVMOrcDefinitionGeneratorRef generator, void *state,
                                     LLVMOrcLookupStateRef *lookup, LLVMOrcLookupKind kind,
                                     LLVMOrcJITDylibRef library, LLVMOrcJITDylibLookupFlags flags,
                                     LLVMOrcCLookupSet wanted, size_t count) {
  (void)generator, (void)lookup, (void)kind, (void)flags;
  const Externals *externals = state;
  LIST(LLVMOrcCSymbolMapPair) found = {0};
  for (size_t i = 0; i < count; i++) {
    const char *name = intern(externals->ctx, LLVMOrcSymbolStringPoolEntryStr(wanted[i].Name));
    void *address = map_get(&externals->constants, name);
    address = address ? address : externals->resolve(externals->ctx, name);
    if (!address)
      continue;
    LLVMOrcRetainSymbolStringPoolEntry(wanted[i].Name);
    PUSH(externals->ctx, found,
         {wanted[i].Name, {(uintptr_t)address, {LLVMJITSymbolGenericFlagsExported, 0}}});
  }
  return found.count
             ? LLVMOrcJITDylibDefine(library, LLVMOrcAbsoluteSymbols(found.at, (size_t)found.count))
             : NULL;
}

static uintptr_t look_up(Context *ctx, LLVMOrcLLJITRef jit, const char *symbol) {
  LLVMOrcExecutorAddress address;
  require_success(ctx, LLVMOrcLLJITLookup(jit, &address, symbol));
  return (uintptr_t)address;
}

static uintptr_t text_address(Context *ctx, LLVMOrcLLJITRef jit, Bytes object) {
  const Elf64_Sym *anchor = text_anchor(object);
  return anchor ? look_up(ctx, jit, elf_name(object, anchor->st_name)) - anchor->st_value : 0;
}

// perf looks for the names of a JIT's functions under this path.
static void write_perf_map(Context *ctx, Objects objects, Ints text_addresses) {
  const char *path = format(ctx, "/tmp/perf-%d.map", getpid());
  unlink(path);
  FILE *map = fopen(path, "wx");
  if (!map)
    return;
  for (int i = 0; i < objects.count; i++) {
    ElfSymbols symbols = elf_symbols(objects.at[i]);
    for (const Elf64_Sym *symbol = symbols.at; symbol < symbols.at + symbols.count; symbol++)
      if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size)
        fprintf(map, "%" PRIx64 " %" PRIx64 " %s\n",
                (uint64_t)text_addresses.at[i] + symbol->st_value, symbol->st_size,
                elf_name(objects.at[i], symbol->st_name));
  }
  fclose(map);
}

LoadedProgram load_objects(const Op *module, Objects objects, Resolver *resolve, const char *entry,
                           bool for_tools) {
  Context *ctx = module->ctx;
  LLVMOrcLLJITRef jit;
  require_success(ctx, LLVMOrcCreateLLJIT(&jit, NULL));
  if (for_tools)
    require_success(ctx, LLVMOrcLLJITEnableDebugSupport(jit));
  LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit);
  Externals externals = {ctx, resolve, constant_addresses(module)};
  LLVMOrcJITDylibAddGenerator(
      library, LLVMOrcCreateCustomCAPIDefinitionGenerator(define_externals, &externals, NULL));
  FOR_EACH (object, objects) {
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRangeCopy(object.at, object.size, "program");
    require_success(ctx, LLVMOrcLLJITAddObjectFile(jit, library, buffer));
  }
  LoadedProgram program = {.entry = look_up(ctx, jit, entry)};
  FOR_EACH (object, objects)
    LIST_PUSH(&ctx->arena, program.text_addresses, (int64_t)text_address(ctx, jit, object));
  if (for_tools)
    write_perf_map(ctx, objects, program.text_addresses);
  return program;
}
