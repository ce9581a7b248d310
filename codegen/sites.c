// Gives each instruction that can fail a text that names its place and the calls that were inlined
// on the way there; see site_table.c. This runs on the back end's threads, so it has its own arena.
#include <llvm-c/DebugInfo.h>

#include "codegen/debug_info.h"
#include "codegen/site_table.h"

typedef struct {
  LLVMContextRef llvm;
  LLVMDIBuilderRef builder;
  Text texts;
  Map marks[2]; // by whether the instruction calls an outlined loop, and by its location
} Marker;

// The operands of a subprogram, and the second also of a block in one.
enum { SCOPE_OPERAND = 1, NAME_OPERAND, LINKAGE_NAME_OPERAND, MOST_OPERANDS = 32 };

static LLVMValueRef operand_of(const Marker *m, LLVMMetadataRef node, int index) {
  LLVMValueRef operands[MOST_OPERANDS];
  LLVMGetMDNodeOperands(LLVMMetadataAsValue(m->llvm, node), operands);
  return operands[index];
}

static const char *text_operand(const Marker *m, LLVMMetadataRef node, int index) {
  LLVMValueRef operand = operand_of(m, node, index);
  unsigned length;
  return operand ? LLVMGetMDString(operand, &length) : "";
}

static bool is_outlined(const char *symbol) {
  return strstr(symbol, ".loop") || strstr(symbol, ".task");
}

// An outlined loop knows the calls that mlirc inlined on the way to it, so `skips` leaves those out
// of the frame that calls the loop.
static void describe(const Marker *m, Text *text, LLVMMetadataRef location, bool skips) {
  for (; location; location = LLVMDILocationGetInlinedAt(location)) {
    LLVMMetadataRef scope = LLVMDILocationGetScope(location);
    unsigned length, line = LLVMDILocationGetLine(location);
    const char *file = LLVMDIFileGetFilename(LLVMDIScopeGetFile(scope), &length);
    while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
      scope = LLVMValueAsMetadata(operand_of(m, scope, SCOPE_OPERAND));
    const char *name = text_operand(m, scope, NAME_OPERAND);
    if (!skips && line && !starts_with(name, "mlirc_"))
      text_format(text, "%s at %.*s:%u:%u\n", name, (int)length, file, line,
                  LLVMDILocationGetColumn(location));
    const char *symbol = text_operand(m, scope, LINKAGE_NAME_OPERAND);
    skips = *symbol ? is_outlined(symbol) : skips;
  }
}

static LLVMMetadataRef mark_for(Marker *m, LLVMMetadataRef location, bool skips) {
  LLVMMetadataRef mark = map_get(&m->marks[skips], location);
  if (mark)
    return mark;
  text_extend(&m->texts, 1);
  LLVMMetadataRef scope = LLVMDILocationGetScope(location);
  scope = LLVMDIBuilderCreateLexicalBlockFile(m->builder, scope, LLVMDIScopeGetFile(scope),
                                              (unsigned)m->texts.size);
  describe(m, &m->texts, location, skips);
  mark = LLVMDIBuilderCreateDebugLocation(m->llvm, LLVMDILocationGetLine(location),
                                          LLVMDILocationGetColumn(location), scope,
                                          LLVMDILocationGetInlinedAt(location));
  map_put(&m->marks[skips], location, mark);
  return mark;
}

static bool can_fail(LLVMValueRef instruction) {
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMLoad:
  case LLVMStore:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
  case LLVMCall:
  case LLVMSDiv:
  case LLVMUDiv:
  case LLVMSRem:
  case LLVMURem: return true;
  default: return false;
  }
}

static bool calls_outlined(LLVMValueRef instruction) {
  size_t length;
  const char *callee = LLVMIsACallInst(instruction)
                           ? LLVMGetValueName2(LLVMGetCalledValue(instruction), &length)
                           : "";
  return is_outlined(callee) || same_text(callee, "mlirc_run_tasks");
}

static void mark_instruction(Marker *m, LLVMValueRef instruction) {
  LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
  if (!location || !LLVMDILocationGetLine(location) || !can_fail(instruction))
    return;
  LLVMMetadataRef mark = mark_for(m, location, calls_outlined(instruction));
  LLVMInstructionSetDebugLoc(instruction, mark);
  // A load may become part of the one instruction that uses it.
  LLVMUseRef use = LLVMIsALoadInst(instruction) ? LLVMGetFirstUse(instruction) : NULL;
  if (use && !LLVMGetNextUse(use) && !can_fail(LLVMGetUser(use)))
    LLVMInstructionSetDebugLoc(LLVMGetUser(use), mark);
}

void mark_sites(LLVMModuleRef module, const Machine *machine) {
  if (!machine->marks_sites)
    return;
  Arena arena = {0};
  Marker m = {LLVMGetModuleContext(module),
              LLVMCreateDIBuilder(module),
              {.arena = &arena},
              {{.arena = &arena}, {.arena = &arena}}};
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f))
    FOR_EACH_INSTRUCTION(instruction, f)
  mark_instruction(&m, instruction);
  LLVMValueRef texts =
      LLVMConstStringInContext2(m.llvm, text_string(&m.texts), m.texts.size, false);
  LLVMValueRef global = LLVMAddGlobal(module, LLVMTypeOf(texts), "");
  LLVMSetInitializer(global, texts);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  LLVMSetGlobalConstant(global, true);
  LLVMSetSection(global, SITE_TEXT_SECTION);
  LLVMDisposeDIBuilder(m.builder);
  arena_clear(&arena);
}
