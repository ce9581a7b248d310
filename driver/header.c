#include "driver/header.h"

#include <ctype.h>
#include <inttypes.h>

#include "driver/merge.h"
#include "frontend/dialect/function.h"
#include "frontend/ir/encoding.h"
#include "frontend/ir/verify.h"
#include "lower/sparsify/storage.h"

typedef struct {
  Context *ctx;
  Text types, functions;
  Map named; // the set of C names so far
} Header;

// One C parameter or result.
typedef struct {
  const Type *type;
  const char *name;
} Piece;

typedef LIST(Piece) Pieces;

// ---- The user's text, which must stay text

static const char *as_identifier(Context *ctx, const char *text) {
  char *name = (char *)format(ctx, "%s%s", isdigit((unsigned char)*text) ? "_" : "", text);
  for (char *c = name; *c; c++)
    if (!isalnum((unsigned char)*c))
      *c = '_';
  return name;
}

static const char *escaped(Context *ctx, const char *text, const char *special) {
  Text result = scratch_text(ctx);
  for (const unsigned char *c = (const void *)text; *c; c++)
    text_format(&result, isprint(*c) && !strchr(special, *c) ? "%c" : "\\%03o", *c);
  return text_string(&result);
}

// A line of a comment never ends in the user's text, where a backslash would carry it on.
static const char *in_comment(Context *ctx, const char *text) { return escaped(ctx, text, "\\"); }

// ---- Types

// NULL if C has no such type. In memory, the bits of any number will do.
static const char *c_type(const Type *type, bool in_memory) {
  Context *ctx = type->ctx;
  if (is_pointer(type))
    return "void *";
  if (is_bool(type))
    return "bool";
  if (type == float_type(ctx, FLOAT_F32) || type == float_type(ctx, FLOAT_F64))
    return type->width == 32 ? "float" : "double";
  if (is_complex(type) && type->element->width >= 32 && c_type(type->element, false))
    return format(ctx, "mlirc_complex_%s", type_text(type->element));
  if (type == float_type(ctx, FLOAT_F16) && !in_memory)
    return "_Float16";
  bool fits = find_int(INTS(8, 16, 32, 64), type->width) >= 0;
  if (is_integral(type) && fits)
    return format(ctx, "%sint%d_t", type->flags & TYPE_UNSIGNED ? "u" : "", type->width);
  if (in_memory && (is_float(type) || is_integer(type)) && type->width <= 64)
    return format(ctx, "uint%" PRId64 "_t", 8 * storage_size(type));
  return NULL;
}

// Several headers may define the same descriptor.
static const char *descriptor_type(Header *h, const Type *memref) {
  if (is_unranked(memref))
    return "mlirc_unranked_memref";
  const char *element = c_type(memref->element, true);
  const char *word = as_identifier(h->ctx, type_text(memref->element));
  word = format(h->ctx, "%.*s", (int)strlen(word) - (word[strlen(word) - 1] == '_'), word);
  const char *name = intern(
      h->ctx, format(h->ctx, "mlirc_memref_%dd_%s", rank_of(memref), element ? word : "void"));
  if (!map_add(&h->named, name))
    return name;
  element = element ? element : "void";
  text_format(&h->types, "\n#ifndef HAS_%s\n#define HAS_%s\ntypedef struct %s {\n", name, name,
              name);
  text_format(&h->types, "  %s *allocated;\n  %s *aligned;\n  int64_t offset;\n", element, element);
  if (rank_of(memref))
    text_format(&h->types, "  int64_t sizes[%d];\n  int64_t strides[%d];\n", rank_of(memref),
                rank_of(memref));
  text_format(&h->types, "} %s;\n#endif\n", name);
  return name;
}

static bool is_buffer(const Type *type) { return is_tensor(type) || is_memref(type); }

static Pieces pieces_of(Context *ctx, Types types, const char *prefix) {
  Pieces pieces = {0};
  for (int i = 0; i < types.count; i++) {
    const char *name = format(ctx, "%s%d", prefix, i);
    if (!is_sparse(types.at[i])) {
      PUSH(ctx, pieces, {types.at[i], name});
      continue;
    }
    Types fields = storage_types(types.at[i]);
    Names names = storage_field_names(types.at[i]);
    for (int field = 0; field < fields.count; field++)
      PUSH(ctx, pieces, {fields.at[field], format(ctx, "%s_%s", name, names.at[field])});
  }
  return pieces;
}

static const Type *first_without_c_type(Pieces pieces) {
  FOR_EACH (piece, pieces)
    if (!is_buffer(piece.type) && !c_type(piece.type, false))
      return piece.type;
  return NULL;
}

static const char *value_type(Header *h, const Type *type) {
  return is_buffer(type) ? descriptor_type(h, type) : c_type(type, false);
}

// ---- Functions

static const char *argument_terms(const Op *function, int i) {
  const Type *type = signature_of(function)->inputs.at[i];
  if (is_memref(type))
    return type->layout ? "is the caller's, with the strides and offset of its type"
                        : "is the caller's; contiguous, row-major and at offset 0";
  if (is_sparse(type))
    return "is the caller's, and is only read; each buffer is as long as what it stores";
  return is_writable_argument(function, i)
             ? "is the caller's, and may be overwritten; contiguous, row-major and at offset 0"
             : "is the caller's, and is only read; contiguous, row-major and at offset 0";
}

static void describe_ownership(Header *h, const Op *function) {
  const Type *signature = signature_of(function);
  for (int i = 0; i < signature->inputs.count; i++)
    if (is_buffer(signature->inputs.at[i]))
      text_format(&h->functions, "//   arg%d %s.\n", i, argument_terms(function, i));
  for (int i = 0; i < signature->results.count; i++) {
    const Type *type = signature->results.at[i];
    if (is_buffer(type))
      text_format(&h->functions, "//   result%d %s%s.\n", i,
                  is_memref(type) ? "is the caller's to free only if the function allocated it"
                                  : "belongs to the caller, who frees each `allocated`",
                  is_unranked(type) ? "; the caller frees its `descriptor`" : "");
  }
}

static void add_parameter(Text *list, const char *type, const char *declarator) {
  text_format(list, "%s%s%s%s", list->size ? ", " : "", type,
              type[strlen(type) - 1] == '*' ? "" : " ", declarator);
}

// Gives the C result type. Whatever is no scalar comes back through a first parameter.
static const char *declare_results(Header *h, const char *name, Pieces results, Text *parameters) {
  if (!results.count)
    return "void";
  const Type *only = results.count == 1 ? results.at[0].type : NULL;
  if (only && !is_buffer(only) && !is_complex(only))
    return c_type(only, false);
  if (only) {
    add_parameter(parameters, value_type(h, only), "*result0");
    return "void";
  }
  Text fields = scratch_text(h->ctx);
  FOR_EACH (result, results)
    text_format(&fields, "  %s %s;\n", value_type(h, result.type), result.name);
  text_format(&h->types, "\ntypedef struct %s_results {\n%s} %s_results;\n", name,
              text_string(&fields), name);
  add_parameter(parameters, format(h->ctx, "%s_results", name), "*results");
  return "void";
}

static void declare_arguments(Header *h, Pieces arguments, Text *parameters) {
  FOR_EACH (argument, arguments) {
    const Type *type = argument.type;
    if (is_buffer(type)) {
      add_parameter(parameters, format(h->ctx, "const %s", descriptor_type(h, type)),
                    format(h->ctx, "*%s", argument.name));
    } else if (is_complex(type)) {
      FOR_EACH (part, NAMES("real", "imaginary"))
        add_parameter(parameters, c_type(type->element, false),
                      format(h->ctx, "%s_%s", argument.name, part));
    } else {
      add_parameter(parameters, c_type(type, false), argument.name);
    }
  }
}

static const char *unique_name(Header *h, const char *symbol) {
  const char *name = intern(h->ctx, as_identifier(h->ctx, symbol));
  while (!map_add(&h->named, name))
    name = intern(h->ctx, format(h->ctx, "%s_", name));
  return name;
}

static void declare_function(Header *h, Op *function) {
  Context *ctx = h->ctx;
  const Type *signature = signature_of(function);
  bool is_wrapped = function->code == OP_FUNC_FUNC;
  Pieces arguments = pieces_of(ctx, signature->inputs, "arg"),
         results = pieces_of(ctx, signature->results, "result");
  const Type *unknown = first_without_c_type(arguments);
  if (unknown || (unknown = first_without_c_type(results))) {
    report(ctx, SEVERITY_WARNING, function->loc,
           "the header leaves out '%s', since C has no type like %s", symbol_name(function),
           type_text(unknown));
    return;
  }
  if (is_wrapped)
    op_set_attr(function, "llvm.emit_c_interface", unit_attr(ctx));
  const char *symbol = symbol_name(function), *name = unique_name(h, symbol),
             *prefix = is_wrapped ? "_mlir_ciface_" : "";
  text_format(&h->functions, "\n// %s : %s.\n", in_comment(ctx, symbol),
              in_comment(ctx, type_text(signature)));
  describe_ownership(h, function);
  Text parameters = scratch_text(ctx);
  const char *result = declare_results(h, name, results, &parameters);
  declare_arguments(h, arguments, &parameters);
  text_format(&h->functions, "%s %s%s(%s%s)", result, prefix, name,
              parameters.size ? text_string(&parameters) : "void",
              signature->flags & TYPE_VARIADIC ? ", ..." : "");
  if (!same_text(name, symbol))
    text_format(&h->functions, " __asm__(\"%s%s\")", prefix, escaped(ctx, symbol, "\\\"?"));
  text_format(&h->functions, ";\n");
}

static const char opening[] =
    "// Written by mlirc. The element (i, j) of a descriptor is\n"
    "// aligned[offset + i * strides[0] + j * strides[1]], and `allocated` is what to free.\n"
    "#pragma once\n\n"
    "#include <stdbool.h>\n#include <stdint.h>\n\n"
    "#ifndef HAS_mlirc_types\n#define HAS_mlirc_types\n"
    "typedef struct mlirc_complex_f32 { float real, imaginary; } mlirc_complex_f32;\n"
    "typedef struct mlirc_complex_f64 { double real, imaginary; } mlirc_complex_f64;\n"
    "typedef struct mlirc_unranked_memref { int64_t rank; void *descriptor; } "
    "mlirc_unranked_memref;\n"
    "#endif\n";

Bytes make_header(Op *module) {
  Context *ctx = module->ctx;
  Header h = {ctx, scratch_text(ctx), scratch_text(ctx), scratch_map(ctx)};
  FOR_EACH_OP (op, op_body(module, 0))
    if (has_trait(op, FUNCTION) && is_definition(op) && is_exported(op))
      declare_function(&h, op);
  Text all = {.arena = &ctx->arena};
  text_format(
      &all, "%s%s\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n%s\n#ifdef __cplusplus\n}\n#endif\n",
      opening, text_string(&h.types), text_string(&h.functions));
  return text_bytes(&all);
}
