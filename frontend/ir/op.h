// The one IR that serves from the parser to codegen: ops, values, blocks and regions.
//
// Unlike upstream's, a scalar or vector constant may *float*: its op is in no block, it is shared
// by all users, and it is in scope everywhere. Passes never place, hoist or merge such constants;
// the printer defines them at the top of each function that uses them.
#pragma once

#include "frontend/ir/schema.h"

typedef struct Block Block;
typedef struct Region Region;
typedef LIST(Value *) Values;
typedef LIST(Values) Groups;
typedef LIST(Op *) Ops;
typedef LIST(Block *) Blocks;
typedef LIST(Region *) Regions;

#define VALUES(...) LIST_OF(Values, Value *, __VA_ARGS__)
#define GROUPS(...) LIST_OF(Groups, Values, __VA_ARGS__)
#define BLOCKS(...) LIST_OF(Blocks, Block *, __VA_ARGS__)
#define REGIONS(...) LIST_OF(Regions, Region *, __VA_ARGS__)
#define NO_VALUES ((Values){0})
#define NO_TYPES ((Types){0})

typedef struct Use {
  Op *user;
  struct Use *next, **link;
} Use;

struct Value {
  const Type *type;
  Op *op;       // NULL for a block argument
  Block *block; // NULL for a result
  Use *uses;
  int index; // among the results or arguments
};

// Read the fields freely. Change them only through the functions below.
struct Op {
  Context *ctx;
  const OpSchema *schema;
  OpCode code : 16;
  bool erased : 1;
  int64_t order : 47;
  Loc loc;
  Block *block;
  Op *prev, *next;
  Values operands, results;
  Use *uses;              // one for each operand
  const int *group_sizes; // one for each slot
  NamedAttrs attrs;       // in name order
  Regions regions;
  Blocks successors;
};

struct Block {
  Context *ctx;
  Region *region;
  Values args;
  Op *first, *last;
  Map *symbols;
  bool ordered; // whether `Op.order` is up to date
};

struct Region {
  Context *ctx;
  Op *op;
  Blocks blocks;
};

// What an op is made from. Give `operands`, or `groups` with one list for each operand slot.
// Constants in a mixed group (`~` in the signature) become its static attribute, unless that is
// given. Missing result types are inferred, and missing regions are made empty. An attribute whose
// value is NULL is left out.
struct OpParts {
  Loc loc;
  Values operands;
  Groups groups;
  Types types;
  NamedAttrs attrs;
  Regions regions;
  Blocks successors;
};

// ---- Making and moving

Op *op_create(Context *ctx, OpCode code, OpParts parts);

// The parts of an existing op, to make a similar one from. Its regions would move to the new op.
OpParts op_parts(const Op *op);

// Moves `op` before `before`, or to the end of the block if that is NULL.
void op_insert(Op *op, Block *block, Op *before);
void op_erase(Op *op);
void op_replace(Op *op, Values replacements);

Region *region_create(Context *ctx);
Block *block_create(Context *ctx, Types arg_types);
Block *region_add_block(Region *region, Block *block);
Value *block_add_arg(Block *block, const Type *type);
void block_set_args(Block *block, Values args);
Value *value_create(const Type *type);

// Moves `first` and the ops after it before `before` in `block`.
void move_ops(Op *first, Block *block, Op *before);

// ---- Operands, results and attributes, by their names in the signature

// Whether an operand or a result has such a type.
bool touches(const Op *op, bool (*is_wanted)(const Type *));

Values op_slot(const Op *op, int slot);
Values op_group(const Op *op, const char *name);

// NULL if the value is optional and absent.
Value *op_value(const Op *op, const char *name);

// A mixed group with its constants in place, as values or with DYNAMIC for the others.
Values op_mixed(const Op *op, const char *name);
Ints op_static(const Op *op, const char *name);

void op_set_operand(Op *op, int index, Value *value);
void op_set_slot(Op *op, int slot, Values values);
void op_set_group(Op *op, const char *name, Values values);
Values successor_operands(const Op *op, int successor);
void set_successor_operands(Op *op, int successor, Values values);

// The operand that a tensor result is an update of, or NULL.
Value *destination_of(const Value *result);

static inline const Attr *op_attr(const Op *op, const char *name) {
  return find_attr(op->attrs, name);
}

// An integer or enumeration; its default or 0 if it is absent.
int64_t op_int(const Op *op, const char *name);
Ints op_ints(const Op *op, const char *name);
const char *op_text(const Op *op, const char *name);

// A NULL value removes the attribute.
void op_set_attr(Op *op, const char *name, const Attr *value);

static inline const OpInfo *info_of(const Op *op) { return op->schema->info; }
static inline const char *op_name(const Op *op) { return info_of(op)->name; }
static inline bool has_trait(const Op *op, OpTraits any) { return info_of(op)->traits & any; }
static inline Value *op_result(const Op *op) { return op->results.at[0]; }
static inline const Type *result_type(const Op *op) { return op->results.at[0]->type; }
static inline const Type *operand_type(const Op *op, int i) { return op->operands.at[i]->type; }
Types types_of(Values values);

// The code that lowering goes by: the twin's, if the op has one.
static inline OpCode meaning_of(const Op *op) {
  return info_of(op)->twin ? info_of(op)->twin : op->code;
}

// ---- Uses

static inline int use_index(const Use *use) { return (int)(use - use->user->uses); }
static inline bool has_one_use(const Value *value) { return value->uses && !value->uses->next; }
void replace_uses(Value *value, Value *replacement);

// The op that defines `value` if it has this code, or NULL.
static inline Op *defined_by(const Value *value, OpCode code) {
  return value->op && value->op->code == code ? value->op : NULL;
}

// The body may remove the current use.
#define FOR_EACH_USE(use, value)                                                                   \
  for (Use *use = (value)->uses, *use##_next; use && (use##_next = use->next, true);               \
       use = use##_next)

// ---- Constants

// The floating constant for a number, a pair of floats or a dense vector.
Value *constant(const Attr *attr);
static inline bool is_floating(const Value *value) { return value->op && !value->op->block; }

// NULL unless `value` is a constant.
const Attr *constant_of(const Value *value);

// An integer constant's value, or DYNAMIC.
int64_t known_int(const Value *value);
Ints known_ints(Values values);
Value *index_constant(Context *ctx, int64_t value);

// ---- Structure

static inline Op *block_owner(const Block *block) { return block->region ? block->region->op : 0; }
static inline Op *op_parent(const Op *op) { return op->block ? block_owner(op->block) : NULL; }

// NULL for a floating constant.
static inline Block *defining_block(const Value *value) {
  return value->op ? value->op->block : value->block;
}

// The first block of a region, or NULL if it has none.
static inline Block *op_body(const Op *op, int region) {
  Blocks blocks = op->regions.at[region]->blocks;
  return blocks.count ? blocks.at[0] : NULL;
}

// The nearest op around `op` that has one of the traits, or NULL.
Op *enclosing(const Op *op, OpTraits traits);

// `op`, or the op around it that is directly in `region`; NULL if it is outside.
Op *ancestor_in(const Op *op, const Region *region);
bool is_inside(const Op *op, const Op *outer);
bool is_defined_inside(const Value *value, const Op *outer);

// For two ops of one block.
bool comes_before(const Op *a, const Op *b);

// Whether neither the op nor its regions do more than `allowed`: 0, READS, ALLOCATES or both.
bool has_only_effects(const Op *op, OpTraits allowed);

// The body may erase or move the current op.
#define FOR_EACH_OP(op, block)                                                                     \
  for (Op *op = (block)->first, *op##_next; op && (op##_next = op->next, true); op = op##_next)

// The ops inside `root`, each before the ops in its regions.
Ops nested_ops(const Op *root);

// Visits the ops that were inside `root` at the start and have not been erased since.
#define WALK(op, root)                                                                             \
  FOR_EACH (op, nested_ops(root))                                                                  \
    if (op->erased) {                                                                              \
    } else

// ---- Symbols

static inline const char *symbol_name(const Op *op) { return op_text(op, "sym_name"); }

// Looks in the nearest symbol table at or around `from`. NULL if there is none of that name.
Op *find_symbol(const Op *from, const char *name);

// The op that the symbol attribute `name` of `op` refers to, or NULL.
Op *referenced_symbol(const Op *op, const char *name);

// `base`, with a number added if the symbol table of `from` has that name.
const char *fresh_symbol_name(const Op *from, const char *base);
bool is_public(const Op *symbol);

// Whether a function or a global is more than a declaration.
bool is_definition(const Op *symbol);

static inline const Type *signature_of(const Op *function) {
  return op_attr(function, "function_type")->type;
}
