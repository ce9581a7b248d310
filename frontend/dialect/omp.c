#include "frontend/dialect/omp.h"

#include "frontend/dialect/loop_syntax.h"
#include "frontend/dialect/table.h"

static void refuse_clauses(const Op *op, Names slots) {
  FOR_EACH (slot, slots)
    REQUIRE(op, !op_group(op, slot).count, "is not supported with '%s' operands", slot);
}

static void verify_parallel(const Op *op) {
  refuse_clauses(op, NAMES("allocate", "allocators", "private", "reduced"));
  require_body(op, 0, NO_TYPES);
}

// [nowait] [reduction(@name %variable -> %private, ... : types)] region
static void parse_wsloop(Parser *p, OpParse *op) {
  Arguments args = {0};
  if (consume(p, "nowait"))
    give_attr(p, op, "nowait", unit_attr(p->ctx));
  if (consume(p, "reduction")) {
    Attrs names = {0};
    FOR_EACH_ITEM (p, "(", ":") {
      PUSH(p->ctx, names, symbol_attr(p->ctx, parse_symbol_name(p)));
      give_operands(p, op, "reduced", OPERANDS(parse_operand(p)));
      expect(p, "->");
      PUSH(p->ctx, args, parse_argument_name(p));
    }
    Types types = parse_types(p);
    expect(p, ")");
    type_arguments(p, op, args, types);
    give_types(p, op, "reduced", types);
    give_attr(p, op, "reduction_syms", array_attr(p->ctx, names));
  }
  parse_loop_body(p, op, args);
}

static void print_wsloop(Printer *p, const Op *op) {
  Values variables = op_group(op, "reduced");
  PRINT(p, op_attr(op, "nowait") ? " nowait" : "");
  for (int i = 0; i < variables.count; i++)
    PRINT(p, i ? ", " : " reduction(", op_attr(op, "reduction_syms")->elements.at[i], " ",
          variables.at[i], " -> ", op_body(op, 0)->args.at[i]);
  if (variables.count)
    PRINT(p, " : ", types_of(variables), ")");
  print_loop_body(p, op, NAMES("nowait", "reduction_byref", "reduction_syms"));
}

const Op *declared_reduction(const Op *wsloop, int index) {
  const Attr *name = op_attr(wsloop, "reduction_syms")->elements.at[index];
  const Op *found = name->kind == ATTR_SYMBOL ? find_symbol(wsloop, name->bytes.at) : NULL;
  return found && found->code == OP_OMP_DECLARE_REDUCTION ? found : NULL;
}

static void verify_wsloop(const Op *op) {
  refuse_clauses(op, NAMES("allocate", "allocators", "linear", "linear_steps", "private"));
  Values variables = op_group(op, "reduced");
  const Block *body = require_body(op, 0, types_of(variables));
  REQUIRE(op, body->first && body->first == body->last && body->first->code == OP_OMP_LOOP_NEST,
          "expects to hold just one omp.loop_nest");
  const Attr *names = op_attr(op, "reduction_syms"), *by_reference = op_attr(op, "reduction_byref");
  require_count(op, "reduction symbols", names ? names->elements.count : 0, variables.count);
  FOR_EACH (flag, by_reference ? by_reference->ints : (Ints){0})
    REQUIRE(op, !flag, "is not supported with reductions by reference");
  for (int i = 0; i < variables.count; i++)
    REQUIRE(op, declared_reduction(op, i), "expects %s to be an omp.declare_reduction",
            attr_text(names->elements.at[i]));
}

// (%i, ...) : type = (%lower, ...) to (%upper, ...) [inclusive] step (%step, ...) [collapse(N)]
// region
static void parse_loop_nest(Parser *p, OpParse *op) {
  Arguments args = parse_induction_variables(p);
  expect(p, ":");
  const Type *type = parse_type(p);
  parse_operand_tuple(p, op, "=", "lower");
  parse_operand_tuple(p, op, "to", "upper");
  if (consume(p, "inclusive"))
    give_attr(p, op, "loop_inclusive", unit_attr(p->ctx));
  parse_operand_tuple(p, op, "step", "step");
  if (consume(p, "collapse")) {
    expect(p, "(");
    give_attr(p, op, "collapse_num_loops", i64_attr(p->ctx, parse_integer(p)));
    expect(p, ")");
  }
  for (int i = 0; i < args.count; i++) {
    args.at[i].type = type;
    FOR_EACH (slot, NAMES("lower", "upper", "step"))
      give_types(p, op, slot, TYPES(type));
  }
  parse_loop_body(p, op, args);
}

static void print_loop_nest(Printer *p, const Op *op) {
  PRINT(p, " (", op_body(op, 0)->args, ") : ", operand_type(op, 0), " = (", op_group(op, "lower"),
        ") to (", op_group(op, "upper"), op_attr(op, "loop_inclusive") ? ") inclusive" : ")");
  PRINT(p, " step (", op_group(op, "step"), ")");
  if (op_attr(op, "collapse_num_loops"))
    PRINT(p, " collapse(", op_int(op, "collapse_num_loops"), ")");
  print_loop_body(p, op, NAMES("collapse_num_loops", "loop_inclusive"));
}

static void verify_loop_nest(const Op *op) {
  REQUIRE(op, op->operands.count, "needs at least one loop");
  require_body(op, 0, types_of(op_group(op, "step")));
  FOR_EACH (block, op->regions.at[0]->blocks)
    if (block->last->code == OP_OMP_YIELD)
      require_count(block->last, "operands", block->last->operands.count, 0);
}

static void verify_declare_reduction(const Op *op) {
  const Type *type = op_attr(op, "type")->type;
  for (int region = REDUCTION_INIT; region <= REDUCTION_COMBINER; region++) {
    const Op *last =
        require_body(op, region, region == REDUCTION_INIT ? TYPES(type) : TYPES(type, type))->last;
    REQUIRE(op, last->code == OP_OMP_YIELD, "is supported only with regions of one block");
    require_types(last, "its operands", types_of(last->operands), TYPES(type));
  }
}

static const OpInfo ops[] = {
#include "frontend/dialect/omp.def"
};

DIALECT(omp, );
