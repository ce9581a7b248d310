#include "lower/loops/panels.h"

#include "lower/emit/memory.h"
#include "lower/loops/dependence.h"
#include "lower/loops/linear.h"

enum { LEAST_REUSE = 16, MOST_PANELS = 4 };

// NULL unless there is exactly one, and it is simple and long.
static const Op *repeating_loop(const Band *band, const Op *load) {
  const Op *loop = op_parent(load), *innermost = LAST(band->loops);
  if (!band->tied.count && loop == innermost)
    return NULL;
  if (band->tied.count == 1 && loop == innermost)
    loop = band->tied.at[0];
  else if (band->tied.count || op_parent(loop) != innermost)
    return NULL;
  FOR_EACH (bound, SLICE(loop->operands, 0, 2))
    if (!is_index(bound->type) || is_defined_inside(bound, band->loops.at[0]))
      return NULL;
  return known_int(op_value(loop, "step")) == 1 && !op_attr(loop, "unsignedCmp") &&
                 (uint64_t)known_trips(loop) >= LEAST_REUSE
             ? loop
             : NULL;
}

static bool has_linear_subscripts(const Op *load, const Op *head) {
  FOR_EACH (subscript, op_group(load, "indices")) {
    Linear form = linear_form(subscript);
    FOR_EACH (term, form.terms)
      if (term.factor == DYNAMIC ||
          (is_defined_inside(term.value, head) && (term.value->op || term.value->index)))
        return false;
    if (form.constant == DYNAMIC)
      return false;
  }
  return true;
}

Panels find_panels(const Band *band, const Op *rows, const Op *columns) {
  Panels panels = {0};
  if (!rows || (uint64_t)known_trips(rows) < LEAST_REUSE)
    return panels;
  const Op *head = band->loops.at[0];
  Map by_row = values_varying_with(head, loop_index(rows));
  Map by_column = values_varying_with(head, loop_index(columns));
  FOR_EACH (load, accesses_in(head)) {
    if (is_write(load) || map_get(&by_row, op_result(load)) ||
        !map_get(&by_column, op_result(load)))
      continue;
    const Op *loop = repeating_loop(band, load);
    if (loop && has_linear_subscripts(load, head) && panels.count < MOST_PANELS)
      PUSH(load->ctx, panels,
           (Panel){load, loop, motion_of(load, loop_index(columns), &by_column) == STEPS_BY_ONE,
                   NULL});
  }
  return panels;
}

static Value *evaluate(Builder *b, Linear form, const Map *indices) {
  Value *sum = idx(b, form.constant);
  FOR_EACH (term, form.terms)
    sum = add(b, mul(b, mapped(indices, (Value *)term.value), idx(b, term.factor)), sum);
  return sum;
}

void fill_panel(Builder *b, Panel panel, Range iterations, Columns columns, Map *indices) {
  Loop outer = for_begin(b, iterations.begin, iterations.end, idx(b, 1), NO_VALUES);
  Value *row = sub(b, outer.index, iterations.begin), *source = accessed_memref(panel.load);
  Loop inner = for_begin(b, idx(b, 0), columns.count,
                         idx(b, panel.is_contiguous ? columns.lanes : 1), NO_VALUES);
  map_put(indices, loop_index(panel.loop), outer.index);
  map_put(indices, loop_index(columns.loop), add(b, columns.first, inner.index));
  Values from = {0}, to = VALUES(row, inner.index);
  FOR_EACH (subscript, op_group(panel.load, "indices"))
    PUSH(b->ctx, from, evaluate(b, linear_form(subscript), indices));
  const Type *vector = vector_type(INTS(columns.lanes), source->type->element);
  if (panel.is_contiguous)
    store_vector(b, load_vector(b, vector, source, from, columns.mask), panel.buffer, to, NULL);
  else
    store(b, load(b, source, from), panel.buffer, to);
  loop_end(b, &inner);
  loop_end(b, &outer);
}

// ---- Rows

// The ops of the band that `value` comes from, in their order. None if one is not plain.
static Ops steps_to(const Band *band, const Value *value) {
  const Op *head = band->loops.at[0];
  Map needed = scratch_map(head->ctx);
  Ops all = nested_ops(head), steps = {0};
  map_add(&needed, value->op);
  for (int i = all.count - 1; i >= 0; i--)
    FOR_EACH (operand, map_get(&needed, all.at[i]) ? all.at[i]->operands : NO_VALUES)
      if (operand->op)
        map_add(&needed, operand->op);
  FOR_EACH (op, all) {
    if (!map_get(&needed, op))
      continue;
    if (op->regions.count || all_but(band->loops, op_parent(op), NULL).count == band->loops.count)
      return (Ops){0};
    PUSH(head->ctx, steps, op);
  }
  return steps;
}

RowPanels find_row_panels(const Band *band, const Op *rows, const Op *columns) {
  RowPanels panels = {0};
  const Op *head = band->loops.at[0], *tied = band->tied.count == 1 ? band->tied.at[0] : NULL;
  if (!rows || !tied || has_inner_loop(LAST(band->loops)) || op_attr(tied, "unsignedCmp") ||
      known_int(op_value(tied, "step")) != 1 || !is_index(loop_index(tied)->type) ||
      (uint64_t)known_trips(columns) < LEAST_REUSE)
    return panels;
  Map by_row = values_varying_with(head, loop_index(rows));
  Map by_step = values_varying_with(head, loop_index(tied));
  Map by_column = values_varying_with(head, loop_index(columns));
  WALK (op, head) {
    Value *value = has_trait(op, ELEMENTWISE) ? op_result(op) : NULL;
    if (!value || !is_float(value->type) || !map_get(&by_row, value) || !map_get(&by_step, value) ||
        map_get(&by_column, value))
      continue;
    bool meets_columns = false;
    FOR_EACH_USE (use, value)
      meets_columns |= use->user->results.count && map_get(&by_column, op_result(use->user));
    if (meets_columns && panels.count < MOST_PANELS && steps_to(band, value).count)
      PUSH(head->ctx, panels, {value, NULL});
  }
  return panels;
}

void fill_row_panel(Builder *b, RowPanel panel, const Band *band, const Op *rows, Range row_range,
                    Range tied_range, const Map *indices) {
  Map copies = scratch_map(b->ctx);
  FOR_EACH (loop, band->free)
    map_put(&copies, loop_index(loop), mapped(indices, loop_index(loop)));
  Loop row = for_begin(b, row_range.begin, row_range.end, idx(b, 1), NO_VALUES);
  Loop step = for_begin(b, tied_range.begin, tied_range.end, idx(b, 1), NO_VALUES);
  map_put(&copies, loop_index(rows), row.index);
  map_put(&copies, loop_index(band->tied.at[0]), step.index);
  FOR_EACH (op, steps_to(band, panel.value))
    clone_op(b, op, &copies);
  Value *line = sub(b, row.index, row_range.begin);
  Value *place = sub(b, step.index, tied_range.begin);
  store(b, mapped(&copies, panel.value), panel.buffer, VALUES(line, place));
  loop_end(b, &step);
  loop_end(b, &row);
}
