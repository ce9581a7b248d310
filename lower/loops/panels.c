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
