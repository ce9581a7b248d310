#include "frontend/dialect/table.h"

static void parse_visibility(Parser *p, OpParse *op, Names args) {
  if (!at_token(p, "public") && !at_token(p, "private") && !at_token(p, "nested"))
    expected(p, "'public', 'private' or 'nested'");
  give_attr(p, op, args.at[0], string_attr(p->ctx, parse_word(p)));
}

static void print_visibility(Printer *p, const Op *op, Names args) {
  const char *visibility = op_text(op, args.at[0]);
  PRINT(p, visibility ? visibility : "public");
}

static const Directive directives[] = {{"visibility", parse_visibility, print_visibility, NULL},
                                       {0}};

// #ml_program.extern ':' type, or with the type in angle brackets
static const Attr *parse_ml_program_attr(Parser *p, const char *mnemonic) {
  if (!same_text(mnemonic, "extern"))
    return NULL;
  const char *text = format(p->ctx, "#ml_program.extern%s", parse_opaque_body(p));
  return opaque_attr(p->ctx, text, consume(p, ":") ? parse_type(p) : NULL);
}

static void verify_global(const Op *op) {
  REQUIRE(op, op_attr(op, "is_mutable") || op_attr(op, "value"),
          "needs an initial value, since it is not mutable");
}

static void verify_access(const Op *op) {
  const Op *global = require_symbol(op, "global", OP_ML_PROGRAM_GLOBAL);
  bool is_store = op->code == OP_ML_PROGRAM_GLOBAL_STORE,
       is_mutable = op_attr(global, "is_mutable");
  require_types(op, "the value", types_of(is_store ? op->operands : op->results),
                TYPES(op_attr(global, "type")->type));
  REQUIRE(op, is_mutable || !is_store, "expects a mutable global");
  REQUIRE(op, !is_mutable || op->code != OP_ML_PROGRAM_GLOBAL_LOAD_CONST,
          "expects a global that is not mutable");
}

static const OpInfo ops[] = {
#include "frontend/dialect/ml_program.def"
};

DIALECT(ml_program, .directives = directives, .parse_attr = parse_ml_program_attr);
