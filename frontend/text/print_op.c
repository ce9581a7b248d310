// Ops, blocks and regions, and the names of values.
#include "frontend/text/printer.h"

enum { FLUSH_SIZE = 64 << 10 };

void print_newline(Printer *p) {
  size_t width = 2 * (size_t)p->indent;
  char *line = text_extend(&p->out, width + 1);
  line[0] = '\n';
  memset(line + 1, ' ', width);
}

// Things get their numbers when they are first mentioned.
static void print_numbered(Printer *p, const char *prefix, const void *thing, int *next) {
  int *number = map_get(&p->numbers, thing);
  if (!number) {
    number = NEW(p->numbers.arena, int);
    *number = (*next)++;
    map_put(&p->numbers, thing, number);
  }
  PRINT(p, prefix, *number);
}

void print_label(Printer *p, const Block *block) {
  print_numbered(p, "^bb", block, &p->next_block);
}

// Upstream's reader of affine subscripts takes `%a#0` and `%a#1` for one value.
static bool needs_separate_names(const Op *op) {
  FOR_EACH (result, op->results)
    for (const Use *use = is_index(result->type) ? result->uses : NULL; use; use = use->next)
      if (starts_with(op_name(use->user), "affine."))
        return true;
  return false;
}

static void print_op_number(Printer *p, const Op *op) {
  if (op->results.count > 1 && !map_get(&p->numbers, op) && needs_separate_names(op))
    map_add(&p->numbers, &op->results);
  print_numbered(p, op->results.count > 1 && map_get(&p->numbers, &op->results) ? "%r" : "%", op,
                 &p->next_value);
}

void print_value(Printer *p, const Value *value) {
  if (!value->op) {
    print_numbered(p, "%arg", value, &p->next_value);
    return;
  }
  print_op_number(p, value->op);
  if (value->op->results.count > 1)
    PRINT(p, map_get(&p->numbers, &value->op->results) ? "_" : "#", value->index);
}

void print_values(Printer *p, Values values) {
  for (int i = 0; i < values.count; i++)
    PRINT(p, i ? ", " : "", values.at[i]);
}

void print_typed_values(Printer *p, Values values) {
  if (values.count)
    PRINT(p, values, " : ", types_of(values));
}

void print_arguments(Printer *p, Values args) {
  for (int i = 0; i < args.count; i++)
    PRINT(p, i ? ", " : "", args.at[i], ": ", args.at[i]->type);
}

void print_assignments(Printer *p, Values args, Values values) {
  PRINT(p, "(");
  for (int i = 0; i < args.count; i++)
    PRINT(p, i ? ", " : "", args.at[i], " = ", values.at[i]);
  PRINT(p, ")");
}

void print_mixed_list(Printer *p, const Op *op, const char *slot, const char *open,
                      const char *close) {
  Value **dynamic = op_group(op, slot).at;
  Ints constants = op_static(op, slot);
  PRINT(p, open);
  for (int i = 0; i < constants.count; i++) {
    if (constants.at[i] == DYNAMIC)
      PRINT(p, i ? ", " : "", *dynamic++);
    else
      PRINT(p, i ? ", " : "", constants.at[i]);
  }
  PRINT(p, close);
}

static void print_other_attrs(Printer *p, const char *prefix, const Op *op, Names shown) {
  NamedAttrs rest = {0};
  FOR_EACH (attr, op->attrs)
    if (find_name(shown, attr.name) < 0)
      PUSH(p->ctx, rest, attr);
  if (rest.count) {
    PRINT(p, prefix);
    print_dict(p, rest);
  }
}

void print_attr_dict(Printer *p, const Op *op, Names shown) {
  print_other_attrs(p, " ", op, shown);
}

void print_keyword_attr_dict(Printer *p, const Op *op, Names shown) {
  print_other_attrs(p, " attributes ", op, shown);
}

// (operands) [successors] <{own attributes}> (regions) {other attributes} : type
static void print_generic_form(Printer *p, const Op *op) {
  PRINT(p, "\"", op_name(op), "\"(", op->operands, ")");
  for (int i = 0; i < op->successors.count; i++)
    PRINT(p, i ? ", " : "[", op->successors.at[i], i + 1 == op->successors.count ? "]" : "");
  NamedAttrs own = {0};
  Names shown = {0};
  FOR_EACH (attr, op->attrs) {
    if (find_attr_slot(op->schema, attr.name)) {
      PUSH(p->ctx, own, attr);
      PUSH(p->ctx, shown, attr.name);
    }
  }
  if (op->schema->segmented) {
    Ints sizes = {0};
    for (int i = 0; i < op->schema->operand_slot_count; i++)
      PUSH(p->ctx, sizes, op->group_sizes[i]);
    PUSH(p->ctx, own, (NamedAttr){"operandSegmentSizes", i32_array_attr(p->ctx, sizes)});
  }
  if (own.count)
    PRINT(p, " <", dict_attr(p->ctx, own), ">");
  for (int i = 0; i < op->regions.count; i++) {
    PRINT(p, i ? ", " : " (");
    print_region(p, op->regions.at[i], ENTRY_ARGS_SHOWN);
    PRINT(p, i + 1 == op->regions.count ? ")" : "");
  }
  print_attr_dict(p, op, shown);
  PRINT(p, " : ");
  print_function_type(p, types_of(op->operands), types_of(op->results));
}

static void print_form(Printer *p, const Op *op) {
  const OpInfo *info = info_of(op);
  if (p->generic || !(info->print || info->syntax)) {
    print_generic_form(p, op);
  } else {
    PRINT(p, op->code == OP_BUILTIN_MODULE ? "module" : info->name);
    (info->print ? info->print : print_by_syntax)(p, op);
  }
}

static void print_isolated(Printer *p, const Op *op) {
  Printer outer = *p;
  ArenaMark mark = arena_mark(p->numbers.arena);
  p->numbers = (Map){.arena = p->numbers.arena};
  p->next_block = 0;
  print_form(p, op);
  arena_release(p->numbers.arena, mark);
  p->numbers = outer.numbers;
  p->next_value = outer.next_value;
  p->next_block = outer.next_block;
}

static void print_result_names(Printer *p, const Op *op) {
  print_op_number(p, op);
  if (op->results.count > 1 && map_get(&p->numbers, &op->results))
    PRINT(p, "_0, ", DROP(op->results, 1));
  else if (op->results.count > 1)
    PRINT(p, ":", op->results.count);
  PRINT(p, " = ");
}

static void print_op(Printer *p, const Op *op) {
  ArenaMark mark = arena_mark(&p->ctx->scratch);
  if (op->results.count)
    print_result_names(p, op);
  (has_trait(op, ISOLATED) && !op->operands.count ? print_isolated : print_form)(p, op);
  arena_release(&p->ctx->scratch, mark);
}

static void flush(Printer *p) {
  fwrite(p->out.at, 1, p->out.size, p->stream);
  p->flushed += p->out.size;
  p->out.size = 0;
}

static void define_floating_constants(Printer *p, const Region *region) {
  FOR_EACH (block, region->blocks) {
    FOR_EACH_OP (op, block) {
      FOR_EACH (operand, op->operands) {
        if (is_floating(operand) && !map_get(&p->numbers, operand->op)) {
          print_newline(p);
          print_op(p, operand->op);
        }
      }
      bool is_body_implied = info_of(op)->linalg && !p->generic;
      FOR_EACH (inner, has_trait(op, ISOLATED) || is_body_implied ? (Regions){0} : op->regions)
        define_floating_constants(p, inner);
    }
  }
}

static bool is_implied(const Printer *p, const Op *op) {
  if (p->generic || op->next || !has_trait(op_parent(op), IMPLICIT_TERMINATOR))
    return false;
  FOR_EACH (region, op->regions)
    if (region->blocks.at[0]->first)
      return false;
  return !op->operands.count && !op->attrs.count;
}

static void print_block_header(Printer *p, Block *block) {
  print_newline(p);
  PRINT(p, block, block->args.count ? "(" : "");
  print_arguments(p, block->args);
  PRINT(p, block->args.count ? "):" : ":");
}

void print_region(Printer *p, const Region *region, EntryArgs entry_args) {
  PRINT(p, "{");
  FOR_EACH (block, region->blocks) {
    bool is_entry = block == region->blocks.at[0];
    if (!is_entry || (entry_args == ENTRY_ARGS_SHOWN && block->args.count) ||
        (p->generic && !block->first))
      print_block_header(p, block);
    p->indent++;
    if (is_entry && has_trait(region->op, ISOLATED))
      define_floating_constants(p, region);
    FOR_EACH_OP (op, block) {
      if (!is_implied(p, op)) {
        if (p->stream && p->out.size > FLUSH_SIZE)
          flush(p);
        print_newline(p);
        print_op(p, op);
      }
    }
    p->indent--;
  }
  print_newline(p);
  PRINT(p, "}");
}

// The scratch arena is released after each op, so the printer has arenas of its own.
static Bytes print_whole(const Op *module, bool generic, FILE *stream) {
  Arena lasting = {0}, numbers = {0};
  Printer p = {module->ctx,
               {.arena = &lasting},
               stream,
               .generic = generic,
               .type_texts = {.arena = &lasting},
               .numbers = {.arena = &numbers}};
  FOR_EACH (source, p.ctx->sources)
    text_append(&p.out, source->kept_aliases.at, source->kept_aliases.size);
  print_op(&p, module);
  PRINT(&p, "\n");
  if (stream)
    flush(&p);
  Bytes text = {arena_copy(&p.ctx->scratch, p.out.at, p.out.size + 1), p.out.size};
  arena_clear(&lasting);
  arena_clear(&numbers);
  return text;
}

Bytes print_module(const Op *module, bool generic) { return print_whole(module, generic, NULL); }
void write_module(const Op *module, bool generic, FILE *stream) {
  print_whole(module, generic, stream);
}
