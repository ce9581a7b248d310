// What an op is: its row in a dialect's table, and that row decoded.
// frontend/dialect/all.def explains how to write a row.
#pragma once

#include "frontend/ir/attr.h"
#include "frontend/ir/opcode.h"

typedef struct Op Op;
typedef struct Value Value;
typedef struct OpParts OpParts;
typedef struct OpParse OpParse;
typedef struct Parser Parser;
typedef struct Printer Printer;
typedef struct Directive Directive;
typedef struct NamedLinalg NamedLinalg;

// An op with none of the first four traits may do anything.
typedef enum {
  PURE = 1 << 0,         // no effects
  READS = 1 << 1,        // only reads memory
  ALLOCATES = 1 << 2,    // only makes a new buffer
  BODY_EFFECTS = 1 << 3, // has just the effects of the ops in its regions
  MAY_TRAP = 1 << 4,     // pure, but undefined for some operands, so it cannot be speculated
  CONSTANT = 1 << 5,     // its result is its `value` attribute
  ELEMENTWISE = 1 << 6,  // applies to each element of vectors and tensors of one shape
  COMMUTATIVE = 1 << 7,
  VIEW = 1 << 8, // its result shares storage with its first operand
  TERMINATOR = 1 << 9,
  IMPLICIT_TERMINATOR = 1 << 10, // its custom form may leave out a terminator with no operands
  NO_TERMINATOR = 1 << 11,       // its regions are single blocks of unordered ops
  LOOP = 1 << 12,                // its regions may run more than once
  ISOLATED = 1 << 13,            // its regions use no value from outside
  SYMBOL = 1 << 14,
  SYMBOL_TABLE = 1 << 15,
  FUNCTION = 1 << 16,     // has a `function_type` and a body that may be empty
  EQUAL_GROUPS = 1 << 17, // its variadic operand groups all have one size
  FORWARDS = 1 << 18,     // passes its operands on, to a region, block, function or parent
} OpTraits;

typedef struct {
  OpCode code;
  const char *name;
  const char *sig, *attrs, *regions, *successors, *syntax;
  OpTraits traits;
  OpCode terminator;       // if set, each region has at most one block, which ends with this op
  OpCode twin;             // an op that means the same, and whose lowering this one shares
  const char *parents;     // the names of the ops that may hold this one
  const char *destination; // the operand group whose tensors the results are updates of
  const NamedLinalg *linalg;
  void (*parse)(Parser *p, OpParse *op); // with `print`, in place of `syntax`
  void (*print)(Printer *p, const Op *op);
  void (*verify)(const Op *op);         // runs before the regions are verified
  void (*verify_body)(const Op *op);    // runs after, so it can trust their terminators
  Value *(*fold)(const Op *op);         // a constant or existing value that replaces the one result
  Types (*infer)(const OpParts *parts); // result types that `sig` cannot derive
} OpInfo;

typedef struct {
  const char *name;
  const OpInfo *ops;
  int op_count;
  const EnumInfo *enums;       // ended by a row with no name
  const Directive *directives; // likewise
  // These get the word after `#dialect.` or `!dialect.`, and return NULL if they do not know it.
  const Attr *(*parse_attr)(Parser *p, const char *mnemonic);
  const Type *(*parse_type)(Parser *p, const char *mnemonic);
} Dialect;

typedef LIST(const Dialect *) Dialects;

Dialects all_dialects(void);
const Dialect *find_dialect(const char *name, size_t length);
const Dialect *dialect_of(OpCode code);
const OpInfo *op_info(OpCode code);

// NULL if there is none. `name` must be interned.
const OpInfo *find_op(Context *ctx, const char *name);

// By `EnumInfo.name` or `EnumInfo.mnemonic`; NULL if there is none.
const EnumInfo *find_enum(const char *name);
const EnumCase *find_enum_case(const EnumInfo *enumeration, const char *name);

typedef struct {
  const char *name, *description;
  bool (*matches)(const Type *type);
  const Type *(*only)(Context *ctx); // if it has one member
} TypeClass;

typedef struct TypeRule {
  const TypeClass *class;
  const struct TypeRule *element, *alternative;
} TypeRule;

typedef struct {
  const char *name, *description;
  const Type *(*derive)(const Type *source); // NULL if there is no such type
} Derivation;

typedef enum { ARITY_ONE, ARITY_OPTIONAL, ARITY_MANY } Arity;

// A named group of operands or results.
typedef struct {
  const char *name;
  Arity arity;
  const TypeRule *rule;
  char variable; // slots with the same letter have the same type
  const Derivation *derivation;
  const char *source;      // the slot or attribute that `derivation` applies to
  const char *static_attr; // for a list of constants and values: where the constants are
} Slot;

typedef struct {
  const char *name, *description;
  AttrKind kind;
  const char *type; // the class of an integer's or float's type, or of a dense array's elements
  bool (*matches)(const Attr *attr); // in place of `kind` and `type`
} AttrClass;

typedef struct {
  const char *name;
  const AttrClass *class;      // NULL for a single enumeration
  const EnumInfo *enumeration; // of the attribute, or of an array's elements
  bool optional, has_default;
  int64_t default_value;
} AttrSlot;

typedef struct {
  const char *name;
  bool many;
  const char *operands; // successors: the slot with their arguments
  const char *sizes;    // successors: the attribute that divides that slot among many
} PartSlot;

typedef LIST(Slot) Slots;
typedef LIST(PartSlot) PartSlots;

typedef struct {
  const OpInfo *info;
  Slots slots; // the operand groups, then the result groups
  int operand_slot_count;
  bool segmented; // whether the generic form must state the sizes of the operand groups
  LIST(AttrSlot) attrs;
  PartSlots regions, successors;
} OpSchema;

const OpSchema *op_schema(Context *ctx, OpCode code);

// These give -1 or NULL for a name that the op does not have.
int find_slot(const OpSchema *schema, const char *name);
int find_part(PartSlots parts, const char *name);
const AttrSlot *find_attr_slot(const OpSchema *schema, const char *name);

// `types` has one entry for each slot. Fills the NULL ones that follow from the rest.
void infer_slot_types(Context *ctx, const OpSchema *schema, NamedAttrs attrs, Types types);
const Type *derived_type(const OpSchema *schema, const Slot *slot, NamedAttrs attrs, Types types);

// Divides `total` values among `slots`, giving the variadic ones equal shares.
bool divide_among(Slots slots, int total, int *sizes);
