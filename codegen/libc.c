#include "codegen/libc.h"

#include "codegen/large_constants.h"
#include "frontend/ir/verify.h"

// What LLVM itself may call, without the suffix for the type.
static const char *const math_names[] = {
    "acos",  "asin",      "atan", "atan2", "cbrt",   "ceil", "copysign",  "cos",  "cosh",  "exp",
    "exp10", "exp2",      "fabs", "floor", "fma",    "fmax", "fmin",      "fmod", "frexp", "ldexp",
    "log",   "log10",     "log2", "lrint", "lround", "modf", "nearbyint", "pow",  "rint",  "round",
    "sin",   "roundeven", "sinh", "sqrt",  "sincos", "tan",  "tanh",      "trunc"};

// Generated code and the runtime depend on these.
static const char *const memory_names[] = {"bcmp",   "calloc",  "free",   "malloc", "memcmp",
                                           "memcpy", "memmove", "memset", "realloc"};

// LLVM may turn the first into the second.
static const char *const rewrites[][2] = {{"cos", "sincos"}, {"exp2", "ldexp"}, {"pow", "exp10"},
                                          {"pow", "exp2"},   {"pow", "ldexp"},  {"sin", "sincos"}};

// glibc has each function under a second name, for the types of ISO/IEC TS 18661-3.
typedef struct {
  LLVMTypeKind type;
  const char *usual, *other;
} Suffixes;

static const Suffixes suffixes[] = {{LLVMDoubleTypeKind, "", "f64"},
                                    {LLVMX86_FP80TypeKind, "l", "f64x"},
                                    {LLVMFP128TypeKind, "f128", "f128"},
                                    {LLVMFloatTypeKind, "f", "f32"}};

// Narrower types are computed in float.
static Suffixes suffixes_for(LLVMTypeRef type) {
  int row = 0;
  while (row + 1 < COUNT_OF(suffixes) && suffixes[row].type != LLVMGetTypeKind(type))
    row++;
  return suffixes[row];
}

static bool is_exported(const Generator *g, const char *name, LLVMTypeRef type) {
  const Op *symbol = find_symbol(g->source, format(g->ctx, "%s%s", name, suffixes_for(type).usual));
  return symbol && is_public(symbol) && is_definition(symbol);
}

bool is_intrinsic_shadowed(const Generator *g, const char *name, LLVMTypeRef type) {
  bool is_shadowed = is_exported(g, name, type);
  for (int i = 0; i < COUNT_OF(rewrites); i++)
    is_shadowed |= same_text(rewrites[i][0], name) && is_exported(g, rewrites[i][1], type);
  return is_shadowed;
}

LLVMValueRef call_libm(Generator *g, const char *name, LLVMTypeRef result, Parts args) {
  LLVMTypeRef type = LLVMTypeOf(args.at[0]);
  const char *suffix =
      is_intrinsic_shadowed(g, name, type) ? suffixes_for(type).other : suffixes_for(type).usual;
  LLVMValueRef call = call_external(g, format(g->ctx, "%s%s", name, suffix), result, args);
  FOR_EACH (attribute, NAMES("memory", "nounwind", "willreturn"))
    LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, enum_attribute(g, attribute, 0));
  return call;
}

static bool is_math_name(const char *name) {
  for (int i = 0; i < COUNT_OF(math_names); i++)
    for (int j = 0; j < COUNT_OF(suffixes) && starts_with(name, math_names[i]); j++)
      if (same_text(name + strlen(math_names[i]), suffixes[j].usual))
        return true;
  return false;
}

static bool is_memory_name(const char *name) {
  for (int i = 0; i < COUNT_OF(memory_names); i++)
    if (same_text(name, memory_names[i]))
      return true;
  return false;
}

// A function on pointers may be meant to replace the library's.
static bool has_c_signature(const Op *symbol) {
  bool fits = has_trait(symbol, FUNCTION);
  FOR_EACH (type, fits ? signature_of(symbol)->inputs : (Types){0})
    fits &= !is_shaped(type);
  FOR_EACH (type, fits ? signature_of(symbol)->results : (Types){0})
    fits &= !is_shaped(type);
  return fits;
}

void set_apart_from_libc(Generator *g, const Op *symbol) {
  LLVMValueRef value = map_get(&g->symbols, symbol);
  if (!value || !LLVMIsAGlobalObject(value) || !is_definition(symbol))
    return;
  const char *name = symbol_name(symbol);
  bool is_local =
      LLVMGetLinkage(value) == LLVMInternalLinkage || LLVMGetLinkage(value) == LLVMPrivateLinkage;
  REQUIRE(symbol, is_local || !is_memory_name(name) || has_c_signature(symbol),
          "would take the place of the C library's '%s'; rename it or make it private", name);
  if (is_local && (is_math_name(name) || is_memory_name(name)))
    LLVMSetValueName2(value, shared_name(symbol), strlen(shared_name(symbol)));
  else if (LLVMIsAFunction(value) && is_math_name(name))
    add_function_attribute(g, value, "nobuiltin");
}
