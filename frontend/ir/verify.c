// Checks each op against its row, then the structure of its regions, then dominance.
#include "frontend/ir/verify.h"

#include "frontend/ir/cfg.h"
#include "frontend/ir/constraint.h"

void op_error(const Op *op, const char *pattern, ...) {
  Text text = scratch_text(op->ctx);
  va_list arguments;
  va_start(arguments, pattern);
  text_vformat(&text, pattern, arguments);
  va_end(arguments);
  error_at(op->ctx, op->loc, "'%s' %s", op_name(op), text_string(&text));
}

void require_types(const Op *op, const char *what, Types found, Types expected) {
  REQUIRE(op, SAME_LIST(found, expected), "expects %s to have the types (%s), but finds (%s)", what,
          types_text(op->ctx, expected), types_text(op->ctx, found));
}

void require_count(const Op *op, const char *what, int64_t found, int64_t expected) {
  REQUIRE(op, found == expected, "expects the number of %s to be %lld, but finds %lld", what,
          (long long)expected, (long long)found);
}

void require_same_element(const Op *op, const Type *a, const Type *b) {
  REQUIRE(op, element_of(a) == element_of(b), "expects %s and %s to have one element type",
          type_text(a), type_text(b));
}

const Block *require_body(const Op *op, int region, Types arg_types) {
  const Block *body = op_body(op, region);
  REQUIRE(op, body, "expects a block in region %d", region);
  require_types(op, "the arguments of its region", types_of(body->args), arg_types);
  return body;
}

const Op *require_symbol(const Op *op, const char *name, OpCode code) {
  const Op *symbol = referenced_symbol(op, name), *table = enclosing(op, SYMBOL_TABLE);
  if (!symbol) {
    Names known = {0};
    for (const Op *other = table ? op_body(table, 0)->first : NULL; other; other = other->next)
      if (has_trait(other, SYMBOL) && symbol_name(other))
        PUSH(op->ctx, known, symbol_name(other));
    op_error(op, "refers to the undefined symbol '%s'%s", op_text(op, name),
             suggestion(op->ctx, op_text(op, name), known));
  }
  REQUIRE(op, !code || symbol->code == code, "expects '%s' to be a '%s', but it is a '%s'",
          op_text(op, name), op_info(code)->name, op_name(symbol));
  return symbol;
}

static void verify_attrs(const Op *op) {
  FOR_EACH (slot, op->schema->attrs) {
    const Attr *attr = op_attr(op, slot.name);
    REQUIRE(op, attr || slot.optional, "needs the attribute '%s'", slot.name);
    REQUIRE(op, !attr || attr_satisfies(attr, &slot), "expects '%s' to be %s, but it is %s",
            slot.name, describe_attr_slot(op->ctx, &slot), attr_text(attr));
  }
}

static void verify_slot_size(const Op *op, const Slot *slot, int size) {
  REQUIRE(op, slot->arity == ARITY_MANY || size == 1 || (!size && slot->arity == ARITY_OPTIONAL),
          "cannot have %d values for '%s'", size, slot->name);
  if (!slot->static_attr || !op_attr(op, slot->static_attr))
    return;
  int dynamic = 0;
  FOR_EACH (value, op_ints(op, slot->static_attr))
    dynamic += value == DYNAMIC;
  if (size != dynamic)
    require_count(op, format(op->ctx, "dynamic '%s'", slot->name), size, dynamic);
}

static void verify_slot_type(const Op *op, const Slot *slot, const Type *type, Types firsts) {
  REQUIRE(op, !slot->rule || type_satisfies(type, slot->rule),
          "expects '%s' to be %s, but it is %s", slot->name,
          describe_type_rule(op->ctx, slot->rule), type_text(type));
  for (int i = 0; slot->variable && i < firsts.count; i++) {
    const Slot *other = &op->schema->slots.at[i];
    REQUIRE(op, other->variable != slot->variable || !firsts.at[i] || firsts.at[i] == type,
            "expects '%s' and '%s' to have one type, but finds %s and %s", slot->name, other->name,
            type_text(type), type_text(firsts.at[i]));
  }
  const Type *derived = slot->derivation ? derived_type(op->schema, slot, op->attrs, firsts) : NULL;
  REQUIRE(op, !derived || derived == type, "expects '%s' to be %s, %s '%s', but it is %s",
          slot->name, type_text(derived), slot->derivation->description, slot->source,
          type_text(type));
}

static void verify_signature(const Op *op) {
  enum { MOST_SLOTS = 32 };
  const Type *first_types[MOST_SLOTS] = {0};
  Slots slots = op->schema->slots;
  for (int i = 0; i < slots.count; i++) {
    Values values = op_slot(op, i);
    verify_slot_size(op, &slots.at[i], values.count);
    first_types[i] = values.count ? values.at[0]->type : NULL;
  }
  for (int i = 0; i < slots.count; i++)
    FOR_EACH (value, op_slot(op, i))
      verify_slot_type(op, &slots.at[i], value->type, (Types){first_types, slots.count, 0});
}

// Operands may be scalars, but what is shaped must agree with the result.
static void verify_elementwise(const Op *op) {
  const Type *result = result_type(op);
  bool any_shaped = false;
  FOR_EACH (operand, op->operands) {
    const Type *type = operand->type;
    any_shaped |= is_shaped(type);
    REQUIRE(op,
            !is_shaped(type) || (type->kind == result->kind && shapes_compatible(type, result) &&
                                 type->scalable == result->scalable),
            "expects %s and %s to have one shape", type_text(type), type_text(result));
  }
  REQUIRE(op, any_shaped || !is_shaped(result), "cannot make %s from scalars", type_text(result));
}

static void verify_part_count(const Op *op, const char *what, PartSlots slots, int count) {
  if (!slots.count || !LAST(slots).many || count < slots.count - 1)
    require_count(op, what, count, slots.count);
}

static void verify_successors(const Op *op) {
  PartSlots slots = op->schema->successors;
  verify_part_count(op, "successors", slots, op->successors.count);
  if (slots.count && LAST(slots).many) {
    Ints sizes = op_ints(op, LAST(slots).sizes);
    require_count(op, "operand lists", sizes.count, op->successors.count - (slots.count - 1));
    int64_t total = 0;
    FOR_EACH (size, sizes)
      total += size < 0 ? INT32_MAX : size;
    require_count(op, "successor operands", op_group(op, LAST(slots).operands).count, total);
  }
  for (int i = 0; i < op->successors.count; i++) {
    const Block *target = op->successors.at[i];
    REQUIRE(op, target->region == op->block->region, "cannot branch out of its region");
    REQUIRE(op_parent(op), target != target->region->blocks.at[0],
            "has a branch to its entry block, at %s", loc_text(op->ctx, op->loc));
    require_types(op, "the operands for a successor", types_of(successor_operands(op, i)),
                  types_of(target->args));
  }
}

static bool lists_word(const char *list, const char *word) {
  size_t length = strlen(word);
  for (const char *at = list; (at = strstr(at, word)); at += length)
    if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
      return true;
  return false;
}

static void verify_symbol(const Op *op) {
  const Op *parent = op_parent(op);
  const char *visibility = op_text(op, "sym_visibility");
  REQUIRE(op, !visibility || (*visibility && lists_word("public private nested", visibility)),
          "expects the visibility to be public, private or nested");
  REQUIRE(op, !parent || has_trait(parent, SYMBOL_TABLE), "must be directly in a module");
  const Op *last = parent ? find_symbol(parent, symbol_name(op)) : op;
  if (last && last != op)
    op_error(last, "redefines the symbol '%s'", symbol_name(op));
}

static void verify_place(const Op *op) {
  const char *parents = info_of(op)->parents;
  REQUIRE(op, !parents || (op_parent(op) && lists_word(parents, op_name(op_parent(op)))),
          "must be directly in one of: %s", parents);
  REQUIRE(op, !has_trait(op, TERMINATOR) || !op->next, "must be the last op of its block");
  if (has_trait(op, SYMBOL) && symbol_name(op))
    verify_symbol(op);
}

static void verify_region_shape(const Op *op, const Region *region) {
  OpCode wanted = info_of(op)->terminator;
  REQUIRE(op, region->blocks.count <= 1 || !(wanted || has_trait(op, NO_TERMINATOR)),
          "expects one block in each region");
  FOR_EACH (block, has_trait(op, NO_TERMINATOR) ? (Blocks){0} : region->blocks) {
    REQUIRE(op, block->last, "has a block with no terminator");
    REQUIRE(op, !wanted || block->last->code == wanted, "expects its region to end with '%s'",
            op_info(wanted)->name);
  }
}

// Other ops look at symbols through their attributes, so those are checked before any user.
static void verify_declarations(const Op *table) {
  FOR_EACH (block, table->regions.at[0]->blocks)
    FOR_EACH_OP (op, block)
      if (has_trait(op, SYMBOL))
        verify_attrs(op);
}

static void verify_in_scope(const Op *op, int index, const Map *dominators) {
  const Value *value = op->operands.at[index];
  const Block *home = defining_block(value);
  const Op *user = op;
  while (user && user->block && user->block->region != home->region) {
    user = op_parent(user);
    if (user && has_trait(user, ISOLATED))
      user = NULL;
  }
  bool defined = user && user->block;
  if (defined && user->block != home)
    defined = dominates(map_get(dominators, home->region), home, user->block);
  else if (defined && value->op && !has_trait(block_owner(home), NO_TERMINATOR))
    defined = comes_before(value->op, user);
  REQUIRE(op, defined, "uses operand %d where its definition does not dominate it", index);
}

static void verify_operands_in_scope(const Op *op, const Map *dominators) {
  for (int i = 0; i < op->operands.count; i++) {
    REQUIRE(op, !op->operands.at[i]->op || !op->operands.at[i]->op->erased,
            "uses the result of an erased op as operand %d", i);
    if (!is_floating(op->operands.at[i]))
      verify_in_scope(op, i, dominators);
  }
}

// An isolated op checks its own regions, while they are still in the cache.
static void verify_dominance(const Op *op, Map *dominators) {
  FOR_EACH (region, op->regions) {
    if (region->blocks.count > 1) {
      Dominators tree = find_dominators(region);
      map_put(dominators, region, arena_copy(&op->ctx->scratch, &tree, sizeof tree));
    }
    FOR_EACH (block, reverse_postorder(region))
      FOR_EACH_OP (inner, block) {
        verify_operands_in_scope(inner, dominators);
        if (inner->regions.count && !has_trait(inner, ISOLATED))
          verify_dominance(inner, dominators);
      }
  }
}

static void verify_op(const Op *op) {
  const OpInfo *info = info_of(op);
  ArenaMark mark = arena_mark(&op->ctx->scratch);
  verify_attrs(op);
  verify_signature(op);
  verify_part_count(op, "regions", op->schema->regions, op->regions.count);
  verify_successors(op);
  verify_place(op);
  if (has_trait(op, ELEMENTWISE))
    verify_elementwise(op);
  FOR_EACH (region, op->regions)
    verify_region_shape(op, region);
  if (info->verify)
    info->verify(op);
  if (has_trait(op, SYMBOL_TABLE))
    verify_declarations(op);
  FOR_EACH (region, op->regions) {
    FOR_EACH (block, region->blocks) {
      FOR_EACH_OP (inner, block)
        verify_op(inner);
      REQUIRE(block->last, has_trait(op, NO_TERMINATOR) || has_trait(block->last, TERMINATOR),
              "ends a block, which needs a terminator");
    }
  }
  if (info->verify_body)
    info->verify_body(op);
  if (has_trait(op, ISOLATED))
    verify_dominance(op, &(Map){.arena = &op->ctx->scratch});
  arena_release(&op->ctx->scratch, mark);
}

void verify(const Op *root) {
  verify_op(root);
  if (!has_trait(root, ISOLATED))
    verify_dominance(root, &(Map){.arena = &root->ctx->scratch});
}
