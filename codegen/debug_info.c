#include "codegen/debug_info.h"

#include <llvm-c/DebugInfo.h>
#include <unistd.h>

struct DebugInfo {
  LLVMDIBuilderRef builder;
  LLVMMetadataRef main_file, function_type;
  Map files;   // by Source
  Map inlined; // the subprograms of functions that mlirc inlined, by name
  Map calls;   // the locations of those calls in `calls_of`, by InlinedCall
  LLVMMetadataRef calls_of;
};

// The length of the name that the user gave the function that a symbol was made from.
static size_t source_name_length(const char *symbol) {
  size_t length = strlen(symbol);
  FOR_EACH (suffix, NAMES(".loop", ".local", ".task", ".private")) {
    const char *found = strstr(symbol, suffix);
    length = found ? MIN(length, (size_t)(found - symbol)) : length;
  }
  return length;
}

static LLVMMetadataRef file_of(Generator *g, const Source *source) {
  if (!source)
    return g->debug->main_file;
  LLVMMetadataRef file = map_get(&g->debug->files, source);
  if (!file) {
    const char *directory = g->machine->debug_info ? get_current_dir_name() : NULL;
    file = LLVMDIBuilderCreateFile(g->debug->builder, source->name, strlen(source->name), directory,
                                   directory ? strlen(directory) : 0);
    map_put(&g->debug->files, source, file);
  }
  return file;
}

static void add_module_flag(Generator *g, const char *name, unsigned value) {
  LLVMAddModuleFlag(g->module, LLVMModuleFlagBehaviorWarning, name, strlen(name),
                    LLVMValueAsMetadata(LLVMConstInt(g->i32, value, false)));
}

void begin_debug_info(Generator *g, const Op *module) {
  static const char producer[] = "mlirc";
  if (!g->machine->debug_info && !g->machine->marks_sites)
    return;
  Context *ctx = module->ctx;
  DebugInfo *debug = g->debug = NEW(&ctx->scratch, DebugInfo);
  debug->builder = LLVMCreateDIBuilder(g->module);
  debug->files = debug->inlined = scratch_map(ctx);
  debug->main_file = file_of(g, ctx->sources.at[0]);
  debug->function_type =
      LLVMDIBuilderCreateSubroutineType(debug->builder, debug->main_file, NULL, 0, LLVMDIFlagZero);
  LLVMDIBuilderCreateCompileUnit(debug->builder, LLVMDWARFSourceLanguageC, debug->main_file,
                                 producer, strlen(producer), false, "", 0, 0, "", 0,
                                 g->machine->debug_info ? LLVMDWARFEmissionFull
                                                        : LLVMDWARFEmissionLineTablesOnly,
                                 0, false, false, "", 0, "", 0);
  add_module_flag(g, "Debug Info Version", LLVMDebugMetadataVersion());
  add_module_flag(g, "Dwarf Version", 4);
}

// A function that mlirc inlined has no linkage name.
static LLVMMetadataRef add_subprogram(Generator *g, const char *symbol, Loc loc, bool is_inlined) {
  Position at = locate(g->ctx, loc);
  LLVMMetadataRef file = file_of(g, at.source);
  size_t length = source_name_length(symbol);
  return LLVMDIBuilderCreateFunction(g->debug->builder, file, symbol, length, symbol,
                                     is_inlined ? 0 : strlen(symbol), file, (unsigned)at.line,
                                     g->debug->function_type, is_inlined, true, (unsigned)at.line,
                                     LLVMDIFlagZero, false);
}

static LLVMMetadataRef subprogram_of(Generator *g, LLVMValueRef function, Loc loc) {
  size_t length;
  if (!LLVMGetSubprogram(function))
    LLVMSetSubprogram(function,
                      add_subprogram(g, LLVMGetValueName2(function, &length), loc, false));
  return LLVMGetSubprogram(function);
}

static LLVMMetadataRef llvm_location(Generator *g, Loc loc, LLVMMetadataRef scope) {
  DebugInfo *debug = g->debug;
  LLVMMetadataRef call = NULL;
  if (loc.inlined) {
    if (!(call = map_get(&debug->calls, loc.inlined)))
      map_put(&debug->calls, loc.inlined, call = llvm_location(g, loc.inlined->call, scope));
    const char *callee = intern(g->ctx, loc.inlined->callee);
    if (!(scope = map_get(&debug->inlined, callee)))
      map_put(&debug->inlined, callee, scope = add_subprogram(g, callee, loc, true));
  }
  Position at = locate(g->ctx, loc);
  return LLVMDIBuilderCreateDebugLocation(g->llvm, (unsigned)at.line, (unsigned)at.column, scope,
                                          call);
}

void locate_op(Generator *g, const Op *op) {
  const Op *function = g->debug ? enclosing(op, FUNCTION) : NULL;
  if (!function)
    return;
  LLVMMetadataRef scope = subprogram_of(g, g->function, function->loc);
  if (scope != g->debug->calls_of) {
    g->debug->calls = scratch_map(g->ctx);
    g->debug->calls_of = scope;
  }
  LLVMSetCurrentDebugLocation2(g->b, llvm_location(g, op->loc, scope));
}

static LLVMMetadataRef outermost_scope(LLVMMetadataRef location) {
  while (LLVMDILocationGetInlinedAt(location))
    location = LLVMDILocationGetInlinedAt(location);
  return LLVMDILocationGetScope(location);
}

// The builder's location is lost or stale where emitters have moved it to another block or
// function. There, an instruction goes with the one before it.
static void complete_locations(Generator *g, LLVMValueRef function) {
  LLVMMetadataRef scope = subprogram_of(g, function, NO_LOC);
  LLVMMetadataRef last = LLVMDIBuilderCreateDebugLocation(g->llvm, 0, 0, scope, NULL);
  FOR_EACH_INSTRUCTION(instruction, function) {
    LLVMMetadataRef own = LLVMInstructionGetDebugLoc(instruction);
    if (LLVMIsAAllocaInst(instruction) || LLVMIsAPHINode(instruction))
      LLVMInstructionSetDebugLoc(instruction, NULL);
    else if (own && outermost_scope(own) == scope)
      last = own;
    else
      LLVMInstructionSetDebugLoc(instruction, last);
  }
}

void finish_debug_info(Generator *g) {
  enum { AT_EVERY_INSTRUCTION = 2 };
  LLVMAttributeRef tables = enum_attribute(g, "uwtable", AT_EVERY_INSTRUCTION);
  for (LLVMValueRef f = LLVMGetFirstFunction(g->module); f; f = LLVMGetNextFunction(f)) {
    if (LLVMIsDeclaration(f))
      continue;
    LLVMAddAttributeAtIndex(f, LLVMAttributeFunctionIndex, tables);
    if (g->debug)
      complete_locations(g, f);
  }
  // Were two of these calls made one, a trace could not tell which had failed.
  FOR_EACH (name, NAMES("mlirc_fail", "mlirc_fail_with", "abort"))
    if (LLVMGetNamedFunction(g->module, name))
      add_function_attribute(g, LLVMGetNamedFunction(g->module, name), "nomerge");
  if (g->debug) {
    LLVMDIBuilderFinalize(g->debug->builder);
    LLVMDisposeDIBuilder(g->debug->builder);
  }
}
