// The runtime (runtime/program/call.c) knows only row-major arrays and lists of entries, of types
// that C has. The code built here converts between those and the function's own types.
#include "driver/entry_data.h"

#include <inttypes.h>

#include "frontend/ir/encoding.h"
#include "frontend/ir/layout.h"
#include "frontend/ir/verify.h"
#include "lower/emit/text.h"

Values call_symbol(Builder *b, const Op *function, Values args) {
  bool is_func = function->code == OP_FUNC_FUNC;
  return BUILD(b, is_func ? OP_FUNC_CALL : OP_LLVM_CALL,
               .groups = is_func ? GROUPS(args) : GROUPS(args, NO_VALUES),
               .types = signature_of(function)->results,
               .attrs = NAMED({"callee", symbol_attr(b->ctx, symbol_name(function))}))
      ->results;
}

static void tell(Builder *b, const char *name, Values args) {
  call_runtime(b, name, args, NO_TYPES);
}

static Value *ask(Builder *b, const char *name, Values args) {
  return call_runtime(b, name, args, TYPES(index_type(b->ctx))).at[0];
}

// The element that the runtime holds this type's as, or NULL. See `Element` in runtime/program.
static const Type *carrier_of(const Type *type) {
  Context *ctx = type->ctx;
  const Type *element = element_of(type), *f32 = float_type(ctx, FLOAT_F32);
  if (is_complex(element))
    return element->element == f32 || element->element == float_type(ctx, FLOAT_F64) ? element
                                                                                     : NULL;
  if (is_unranked(type) || !(is_integral(element) || is_float(element)) || !element->width ||
      element->width > 64)
    return NULL;
  if (is_float(element))
    return element->width == 64 || element == float_type(ctx, FLOAT_F16) ? element : f32;
  int width = 8;
  while (width < element->width)
    width *= 2;
  if (width == element->width || (is_bool(element) && !is_vector(type))) // a vector packs its bits
    return element;
  return is_signless(element) ? integer_type(ctx, width) : NULL;
}

static Value *as_element(Builder *b, Value *value, const Type *element) {
  return element_of(value->type) == element ? value : convert(b, value, element, AS_SIGNED);
}

// `2x?xf32`
static Value *type_description(Builder *b, const Type *type) {
  Text text = scratch_text(b->ctx);
  FOR_EACH (size, type->shape)
    text_format(&text, size == DYNAMIC ? "?x" : "%" PRId64 "x", size);
  text_format(&text, "%s", type_text(element_of(type)));
  return text_address(b, text_string(&text));
}

static const Type *carrier_buffer(const Type *type) {
  return memref_type(type->shape, carrier_of(type));
}

static Values zeros(const Builder *b, int count) {
  Values indices = {0};
  while (indices.count < count)
    PUSH(b->ctx, indices, idx(b, 0));
  return indices;
}

static void copy_elements(Builder *b, Value *from, Value *to, Values indices) {
  if (from->type == to->type) {
    copy_buffer(b, from, to);
    return;
  }
  if (indices.count == rank_of(from->type)) {
    store(b, as_element(b, load(b, from, indices), to->type->element), to, indices);
    return;
  }
  Loop loop = count_begin(b, dim_of(b, from, indices.count));
  PUSH(b->ctx, indices, loop.index);
  copy_elements(b, from, to, indices);
  loop_end(b, &loop);
}

// ---- Arguments

typedef struct {
  Value *value; // a scalar or vector is still in its buffer
  Value *allocation;
} Argument;

// What the layout leaves open is chosen so that no two elements meet.
static Argument allocate_with_layout(Builder *b, const Type *type, Values sizes) {
  Strides layout;
  if (!type->layout || !find_strides(type, &layout)) {
    Value *buffer = allocate(b, type, sizes);
    return (Argument){buffer, buffer};
  }
  Values strides = ZEROED(b->ctx, Values, sizes.count);
  Value *span = idx(b, 1), *below = idx(b, 0);
  for (int dim = 0; dim < sizes.count; dim++) {
    int64_t stride = layout.strides.at[dim];
    if (stride == DYNAMIC)
      continue;
    strides.at[dim] = idx(b, stride);
    Value *reach = mul(b, sizes.at[dim], idx(b, stride < 0 ? -stride : stride));
    span = add(b, span, reach);
    below = stride < 0 ? add(b, below, reach) : below;
  }
  for (int dim = sizes.count - 1; dim >= 0; dim--)
    if (!strides.at[dim])
      span = mul(b, strides.at[dim] = span, sizes.at[dim]);
  Value *offset = layout.offset == DYNAMIC ? below : idx(b, layout.offset);
  Value *flat =
      allocate(b, with_shape(with_layout(type, NULL), INTS(DYNAMIC)), VALUES(add(b, offset, span)));
  return (Argument){BUILD_VALUE(b, OP_MEMREF_REINTERPRET_CAST, .types = TYPES(type),
                                .groups = GROUPS(VALUES(flat), VALUES(offset), sizes, strides)),
                    flat};
}

static Value *read_sparse(Builder *b, const Type *type, Values sizes) {
  Value *count = ask(b, "mlirc_count_entries", NO_VALUES), *rank = idx(b, sizes.count);
  Value *coordinates =
      allocate(b, memref_type(INTS(DYNAMIC, sizes.count), rank->type), VALUES(count, rank));
  Value *values = allocate_array(b, carrier_of(type), count), *first = address_of(b, coordinates);
  tell(b, "mlirc_take_entries", VALUES(first, address_of(b, values)));
  Value *empty = empty_tensor(b, type, sizes);
  Loop entry = for_begin(b, idx(b, 0), count, idx(b, 1), VALUES(empty));
  Values at = {0};
  for (int dim = 0; dim < sizes.count; dim++)
    PUSH(b->ctx, at, load(b, coordinates, VALUES(entry.index, idx(b, dim))));
  Value *value = as_element(b, load(b, values, VALUES(entry.index)), type->element);
  Value *tensor =
      BUILD_VALUE(b, OP_TENSOR_INSERT, .groups = GROUPS(VALUES(value), entry.carried, at));
  tensor = for_end(b, &entry, VALUES(tensor)).at[0];
  deallocate(b, coordinates);
  deallocate(b, values);
  return BUILD_VALUE(b, OP_SPARSE_LOAD, .operands = VALUES(tensor),
                     .attrs = NAMED({"hasInserts", unit_attr(b->ctx)}));
}

static Argument read_argument(Builder *b, const Type *type, int number) {
  tell(b, "mlirc_open_input", VALUES(idx(b, number), type_description(b, type)));
  Values sizes = {0};
  FOR_EACH (size, type->shape)
    PUSH(b->ctx, sizes,
         size == DYNAMIC ? ask(b, "mlirc_input_size", VALUES(idx(b, sizes.count))) : idx(b, size));
  if (is_sparse(type))
    return (Argument){read_sparse(b, type, sizes), NULL};
  Value *buffer = allocate(b, carrier_buffer(type), sizes);
  tell(b, "mlirc_take_elements", VALUES(address_of(b, buffer)));
  Argument argument = {buffer, buffer};
  const Type *wanted = is_tensor(type) ? memref_type(type->shape, type->element) : type;
  if (is_memref(wanted) && wanted != buffer->type) {
    argument = allocate_with_layout(b, wanted, sizes);
    copy_elements(b, buffer, argument.value, NO_VALUES);
    deallocate(b, buffer);
  }
  if (is_tensor(type))
    argument.value =
        BUILD_VALUE(b, OP_BUFFERIZATION_TO_TENSOR, .operands = VALUES(argument.value),
                    .types = TYPES(type), .attrs = NAMED({"restrict", unit_attr(b->ctx)}));
  return argument;
}

// Loading anew for each call keeps LLVM from moving the call out of the loop.
static Value *value_for_call(Builder *b, Value *held, const Type *type) {
  if (held->type == type)
    return held;
  Value *value = is_vector(type) ? load_vector(b, with_element(type, held->type->element), held,
                                               zeros(b, rank_of(type)), NULL)
                                 : load(b, held, NO_VALUES);
  return as_element(b, value, element_of(type));
}

// ---- Results

static Value *address_of_list(Builder *b, Values numbers) {
  Value *list = stack_slot(b, memref_type(INTS(MAX(numbers.count, 1)), index_type(b->ctx)));
  for (int i = 0; i < numbers.count; i++)
    store(b, numbers.at[i], list, VALUES(idx(b, i)));
  return address_of(b, list);
}

static Value *address_of_value(Builder *b, Value *value, const Type *carrier) {
  Value *slot = stack_slot(b, memref_type(value->type->shape, carrier));
  value = as_element(b, value, carrier);
  if (is_vector(value->type))
    store_vector(b, value, slot, zeros(b, rank_of(value->type)), NULL);
  else
    set(b, slot, value);
  return address_of(b, slot);
}

static void open_result(Builder *b, const Type *type, Values sizes) {
  Value *description = type_description(b, type);
  tell(b, "mlirc_open_result",
       VALUES(description, address_of_list(b, sizes), idx(b, is_sparse(type))));
}

static void give_entries(Builder *b, Value *tensor) {
  int rank = rank_of(tensor->type);
  Types args = types_of(zeros(b, rank));
  PUSH(b->ctx, args, tensor->type->element);
  Op *each = BUILD(b, OP_SPARSE_FOREACH, .operands = VALUES(tensor));
  Builder body =
      builder_at_end(region_add_block(each->regions.at[0], block_create(b->ctx, args)), b->loc);
  Value *coordinates = address_of_list(&body, SLICE(body.block->args, 0, rank));
  tell(&body, "mlirc_give_entry",
       VALUES(coordinates,
              address_of_value(&body, LAST(body.block->args), carrier_of(tensor->type))));
  BUILD(&body, OP_SPARSE_YIELD);
}

// The runtime gets a copy, since a tensor whose address is taken would never be freed.
static void write_dense(Builder *b, Value *result, Values sizes, Value *number) {
  const Type *type = result->type;
  if (is_tensor(type))
    result = BUILD_VALUE(b, OP_BUFFERIZATION_TO_BUFFER, .operands = VALUES(result),
                         .types = TYPES(memref_type(type->shape, type->element)),
                         .attrs = NAMED({"read_only", unit_attr(b->ctx)}));
  Value *buffer = allocate(b, carrier_buffer(type), sizes);
  copy_elements(b, result, buffer, NO_VALUES);
  tell(b, "mlirc_close_result", VALUES(number, address_of(b, buffer)));
  deallocate(b, buffer);
}

// A scalar or vector is handed over after every call, so that LLVM cannot drop the later calls.
static void write_result(Builder *b, Value *result, Value *number) {
  const Type *type = result->type;
  if (!is_tensor(type) && !is_memref(type)) {
    open_result(b, type, all_sizes(type, NO_VALUES));
    tell(b, "mlirc_close_result", VALUES(number, address_of_value(b, result, carrier_of(type))));
    return;
  }
  Branch wanted = if_begin(b, is_nonzero(b, ask(b, "mlirc_wants_result", VALUES(number))));
  Values sizes = dims_of(b, result);
  open_result(b, type, sizes);
  if (is_sparse(type)) {
    give_entries(b, result);
    tell(b, "mlirc_close_result", VALUES(number, idx(b, 0)));
  } else {
    write_dense(b, result, sizes, number);
  }
  if_end(b, &wanted, NO_VALUES);
}

// ---- The call

// The memref.alloc that a memref comes straight from, or NULL.
static const Op *allocation_of(const Value *memref) {
  const Op *cast = defined_by(memref, OP_MEMREF_CAST);
  return cast ? allocation_of(cast->operands.at[0]) : defined_by(memref, OP_MEMREF_ALLOC);
}

// Nothing says who owns a memref, so it is freed only where that is plain.
static bool returns_allocation(const Op *function, int result) {
  const Op *last = op_body(function, 0)->last;
  const Op *allocation =
      last->code == OP_FUNC_RETURN ? allocation_of(last->operands.at[result]) : NULL;
  for (int earlier = 0; allocation && earlier < result; earlier++)
    if (allocation_of(last->operands.at[earlier]) == allocation)
      return false;
  return allocation;
}

static bool may_free_arguments(const Op *module) {
  WALK (op, module)
    if ((op->code == OP_MEMREF_DEALLOC || op->code == OP_MEMREF_REALLOC) &&
        !allocation_of(op->operands.at[0]))
      return true;
  return false;
}

static void require_carriers(const Op *function, Types types, const char *role) {
  FOR_EACH (type, types)
    if (!carrier_of(type) || type->scalable || is_unranked(type))
      error_at(
          function->ctx, function->loc,
          "the entry function '%s' has %s of the type %s, but expected a number of up to 64 bits, "
          "a complex<f32> or complex<f64>, or a ranked tensor, memref or vector of those",
          symbol_name(function), role, type_text(type));
}

static void begin_call(Builder *b, const Op *function, int result_count, bool are_optional) {
  Value *where = text_address(b, loc_text(b->ctx, function->loc));
  Value *name = text_address(b, symbol_name(function));
  const Type *signature = signature_of(function);
  tell(b, "mlirc_begin_call",
       VALUES(where, name, text_address(b, type_text(signature)), idx(b, signature->inputs.count),
              idx(b, result_count), idx(b, are_optional)));
}

typedef struct {
  const Op *function;
  Values held;     // for each argument
  Values in_place; // the arguments that stand for results
  bool returns_status;
} Call;

// Gives the exit status.
static Value *call_once(Builder *b, const Call *call) {
  Values args = {0};
  FOR_EACH (type, signature_of(call->function)->inputs)
    PUSH(b->ctx, args, value_for_call(b, call->held.at[args.count], type));
  tell(b, "mlirc_start_timer", NO_VALUES);
  Values results = call_symbol(b, call->function, args);
  tell(b, "mlirc_stop_timer", NO_VALUES);
  if (call->returns_status)
    return results.at[0];
  Values outputs = results.count ? results : call->in_place;
  for (int i = 0; i < outputs.count; i++)
    write_result(b, outputs.at[i], idx(b, i));
  for (int i = 0; i < results.count; i++)
    if (is_memref(results.at[i]->type) && returns_allocation(call->function, i))
      deallocate(b, results.at[i]);
  return zero_of(integer_type(b->ctx, 32));
}

static Value *call_repeatedly(Builder *b, const Call *call) {
  Loop calls =
      while_begin(b, VALUES(number_of(bool_type(b->ctx), 1), zero_of(integer_type(b->ctx, 32))));
  while_do(b, &calls, calls.carried.at[0]);
  Value *status = call_once(b, call);
  Value *again = is_nonzero(b, ask(b, "mlirc_call_again", NO_VALUES));
  return while_end(b, &calls, VALUES(again, status)).at[1];
}

// A function with no results leaves its work in its memref arguments, so those can be written.
Value *call_with_data(Builder *b, Op *function, bool returns_status, bool may_repeat) {
  const Type *signature = signature_of(function);
  require_carriers(function, signature->inputs, "an argument");
  require_carriers(function, signature->results, "a result");
  op_set_attr(function, "no_inline", unit_attr(b->ctx));
  bool keeps_memrefs = may_free_arguments(op_parent(function));
  int output_count = signature->results.count - returns_status;
  FOR_EACH (type, signature->inputs)
    output_count += !signature->results.count && is_memref(type);
  begin_call(b, function, output_count, !signature->results.count);

  Call call = {.function = function, .returns_status = returns_status};
  Values allocations = {0};
  FOR_EACH (type, signature->inputs) {
    Argument argument = read_argument(b, type, call.held.count);
    PUSH(b->ctx, call.held, argument.value);
    if (argument.allocation && !(is_memref(type) && keeps_memrefs))
      PUSH(b->ctx, allocations, argument.allocation);
    if (is_memref(type))
      PUSH(b->ctx, call.in_place, argument.value);
  }
  Value *status = may_repeat ? call_repeatedly(b, &call) : call_once(b, &call);
  FOR_EACH (allocation, allocations)
    deallocate(b, allocation);
  return status;
}
