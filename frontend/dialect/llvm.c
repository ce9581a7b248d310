#include "frontend/dialect/table.h"

#include "frontend/dialect/arith.h"
#include "frontend/dialect/cf.h"
#include "frontend/dialect/llvm_hooks.h"
#include "frontend/dialect/llvm_type.h"

void parse_llvm_word(Parser *p, OpParse *op, Names args) {
  FOR_EACH (name, args) {
    const EnumInfo *enumeration = find_attr_slot(op->schema, name)->enumeration;
    bool written = at_kind(p, TOKEN_WORD) && find_enum_case(enumeration, token_text(p));
    give_attr(p, op, name,
              enum_attr(p->ctx, enumeration, written ? parse_enum_value(p, enumeration) : 0));
  }
}

void print_llvm_word(Printer *p, const Op *op, Names args) {
  if (op_int(op, args.at[0]))
    print_enum_value(p, find_attr_slot(op->schema, args.at[0])->enumeration,
                     op_int(op, args.at[0]));
}

// @stripped(attr): an attribute whose `#llvm.name` the op implies, so that `<...>` is enough.
static const char *implied_name(const char *attr) {
  static const char *const names[][2] = {{"block_addr", "#llvm.blockaddress"},
                                         {"tag", "#llvm.blocktag"},
                                         {"scope", "#llvm.alias_scope"},
                                         {"label", "#llvm.di_label"}};
  for (int i = 0; i < COUNT_OF(names); i++)
    if (same_text(names[i][0], attr))
      return names[i][1];
  return "#llvm.dereferenceable";
}

static void parse_stripped(Parser *p, OpParse *op, Names args) {
  if (!at_token(p, "<")) {
    give_attr(p, op, args.at[0], parse_attr(p));
    return;
  }
  p->previous_end = p->token.at;
  const char *text = format(p->ctx, "%s%s", implied_name(args.at[0]), parse_opaque_body(p));
  give_attr(p, op, args.at[0], opaque_attr(p->ctx, text, NULL));
}

static void print_stripped(Printer *p, const Op *op, Names args) {
  const char *text = attr_text(op_attr(op, args.at[0])), *name = implied_name(args.at[0]);
  PRINT(p, starts_with(text, format(p->ctx, "%s<", name)) ? text + strlen(name) : text);
}

// @token(slot): an operand of type !llvm.token
static void parse_token(Parser *p, OpParse *op, Names args) {
  give_operands(p, op, args.at[0], OPERANDS(parse_operand(p)));
  give_types(p, op, args.at[0],
             TYPES(make_type(p->ctx, (Type){.kind = TYPE_OPAQUE, .name = "!llvm.token"})));
}

static void print_token(Printer *p, const Op *op, Names args) {
  PRINT(p, op_value(op, args.at[0]));
}

// @untyped(attr): an f64
static void parse_untyped(Parser *p, OpParse *op, Names args) {
  give_attr(p, op, args.at[0], parse_attr_of_type(p, float_type(p->ctx, FLOAT_F64)));
}

static void print_untyped(Printer *p, const Op *op, Names args) {
  print_attr_without_type(p, op_attr(op, args.at[0]));
}

// Metadata and hints are kept as their text.
static const Attr *parse_llvm_attr(Parser *p, const char *mnemonic) {
  Names families = NAMES("di_", "loop_", "tbaa_", "alias_scope", "mlir.", "target");
  Names others = NAMES("zero", "undef", "poison", "access_group", "blockaddress", "blocktag",
                       "cgprofile_entry", "constant_range", "dereferenceable", "framePointerKind",
                       "memory_effects", "mmra_tag", "profile_summary", "uwtableKind",
                       "vec_type_hint", "vscale_range", "data_layout", "address_space");
  bool known = find_name(others, mnemonic) >= 0;
  FOR_EACH (prefix, families)
    known |= starts_with(mnemonic, prefix);
  if (!known)
    return NULL;
  return opaque_attr(p->ctx, format(p->ctx, "#llvm.%s%s", mnemonic, parse_opaque_body(p)), NULL);
}

static const Directive directives[] = {
    {"bundles", parse_bundles, print_bundles, NULL},
    {"call_type", parse_call_type, print_call_type, NULL},
    {"callee", parse_callee, print_callee, NULL},
    {"cases", parse_llvm_cases, print_llvm_cases, NULL},
    {"clauses", parse_landing_clauses, print_landing_clauses, NULL},
    {"container", parse_container, print_container, NULL},
    {"gep_indices", parse_gep_indices, print_gep_indices, NULL},
    {"global_type", parse_global_type, print_global_type, NULL},
    {"global_value", parse_global_value, print_global_value, NULL},
    {"stripped", parse_stripped, print_stripped, NULL},
    {"targets", parse_branch_targets, print_branch_targets, NULL},
    {"token", parse_token, print_token, NULL},
    {"untyped", parse_untyped, print_untyped, NULL},
    {"word", parse_llvm_word, print_llvm_word, NULL},
    {0},
};

// Where LLVM-C has an enumeration of the same meaning, the numbers are also its.
static const EnumInfo enums[] = {
    {"linkage", "llvm.linkage",
     .cases = ENUM_CASES(
         {"external", LINKAGE_EXTERNAL}, {"available_externally", LINKAGE_AVAILABLE_EXTERNALLY},
         {"linkonce", LINKAGE_LINKONCE}, {"linkonce_odr", LINKAGE_LINKONCE_ODR},
         {"weak", LINKAGE_WEAK}, {"weak_odr", LINKAGE_WEAK_ODR}, {"appending", LINKAGE_APPENDING},
         {"internal", LINKAGE_INTERNAL}, {"private", LINKAGE_PRIVATE},
         {"extern_weak", LINKAGE_EXTERN_WEAK}, {"common", LINKAGE_COMMON})},
    {"visibility", .width = 64,
     .cases = ENUM_CASES({"default", 0}, {"hidden", 1}, {"protected", 2})},
    {"unnamed_addr", .width = 64,
     .cases = ENUM_CASES({"none", 0}, {"local_unnamed_addr", 1}, {"unnamed_addr", 2})},
    {"comdat_kind", .width = 64,
     .cases = ENUM_CASES({"any", 0}, {"exactmatch", 1}, {"largest", 2}, {"nodeduplicate", 3},
                         {"samesize", 4})},
    {"cconv", "llvm.cconv",
     .cases = ENUM_CASES(
         {"ccc", 0}, {"fastcc", 8}, {"coldcc", 9}, {"cc_10", 10}, {"cc_11", 11}, {"anyregcc", 13},
         {"preserve_mostcc", 14}, {"preserve_allcc", 15}, {"swiftcc", 16}, {"cxx_fast_tlscc", 17},
         {"tailcc", 18}, {"swifttailcc", 20}, {"x86_stdcallcc", 64}, {"x86_fastcallcc", 65},
         {"x86_thiscallcc", 70}, {"x86_64_sysvcc", 78}, {"win64cc", 79}, {"x86_vectorcallcc", 80},
         {"x86_regcallcc", 92}, {"aarch64_vectorcallcc", 97})},
    {"tail_call", "llvm.tailcallkind",
     .cases = ENUM_CASES({"none", 0}, {"tail", 1}, {"musttail", 2}, {"notail", 3})},
    {"asm_dialect", .width = 64, .cases = ENUM_CASES({"att", 0}, {"intel", 1})},
    {"llvm_fastmath", "llvm.fastmath", .is_flags = true, .cases = FASTMATH_CASES},
    {"llvm_overflow", .width = 32, .is_flags = true, .cases = OVERFLOW_CASES},
    {"fcmp_predicate", .width = 64, .cases = FLOAT_PREDICATE_CASES("_false", "_true")},
    {"llvm_rounding", .width = 64,
     .cases = ENUM_CASES({"towardzero", 0}, {"tonearest", 1}, {"upward", 2}, {"downward", 3},
                         {"tonearestaway", 4}, {"dynamic", 7})},
    {"fp_exceptions", .width = 64,
     .cases = ENUM_CASES({"ignore", 0}, {"maytrap", 1}, {"strict", 2})},
    {"gep_flags", .width = 32, .is_flags = true, .separator = "|",
     .cases = ENUM_CASES({"none", 0}, {"inbounds", 3}, {"nusw", 2}, {"nuw", 4})},
    {"atomic_ordering", .width = 64,
     .cases = ENUM_CASES({"not_atomic", ORDER_NOT_ATOMIC}, {"unordered", ORDER_UNORDERED},
                         {"monotonic", ORDER_MONOTONIC}, {"acquire", ORDER_ACQUIRE},
                         {"release", ORDER_RELEASE}, {"acq_rel", ORDER_ACQUIRE_RELEASE},
                         {"seq_cst", ORDER_SEQUENTIAL})},
    {"atomic_operation", .width = 64,
     .cases =
         ENUM_CASES({"xchg", 0}, {"add", 1}, {"sub", 2}, {"_and", 3}, {"nand", 4}, {"_or", 5},
                    {"_xor", 6}, {"max", 7}, {"min", 8}, {"umax", 9}, {"umin", 10}, {"fadd", 11},
                    {"fsub", 12}, {"fmax", 13}, {"fmin", 14}, {"uinc_wrap", 15}, {"udec_wrap", 16},
                    {"usub_cond", 17}, {"usub_sat", 18}, {"fmaximum", 19}, {"fminimum", 20})},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/llvm.def"
};

DIALECT(llvm, .enums = enums, .directives = directives, .parse_attr = parse_llvm_attr,
        .parse_type = parse_llvm_type);
