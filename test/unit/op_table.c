// The C compiler cannot check the strings in the op table, so these do.
#include "frontend/text/syntax.h"
#include "test/unit/units.h"

void every_row_decodes(void **state) {
  Context *ctx = *state;
  for (OpCode code = OP_NONE + 1; code < OP_COUNT; code++) {
    const OpSchema *schema = op_schema(ctx, code);
    assert_int_equal(schema->info->code, code);
    assert_ptr_equal(find_op(ctx, intern(ctx, schema->info->name)), schema->info);
    FOR_EACH (slot, schema->slots)
      if (slot.derivation && find_slot(schema, slot.source) < 0)
        assert_non_null(find_attr_slot(schema, slot.source));
  }
}

static int count_mentions(Elements elements, const char *name) {
  int count = 0;
  FOR_EACH (element, elements) {
    count += element.kind == ELEMENT_OPERANDS && same_text(element.names.at[0], name);
    count += MAX(count_mentions(element.body, name), count_mentions(element.otherwise, name));
  }
  return count;
}

static bool has_own_parser(Elements elements) {
  FOR_EACH (element, elements) {
    bool reads_operands = element.kind == ELEMENT_SUCCESSOR ||
                          (element.directive && !same_text(element.directive->name, "type"));
    if (reads_operands || has_own_parser(element.body))
      return true;
  }
  return false;
}

void every_syntax_names_each_operand_once(void **state) {
  Context *ctx = *state;
  for (OpCode code = OP_NONE + 1; code < OP_COUNT; code++) {
    const OpSchema *schema = op_schema(ctx, code);
    Elements elements = schema->info->syntax ? op_syntax(ctx, schema)->elements : (Elements){0};
    FOR_EACH (slot, SLICE(schema->slots, 0, elements.count ? schema->operand_slot_count : 0)) {
      int count = count_mentions(elements, slot.name);
      if (count != 1 && (count || !has_own_parser(elements)))
        fail_msg("%s names '%s' %d times", schema->info->name, slot.name, count);
    }
  }
}
