// The vocabulary of op signatures: classes of types and attributes, and derived types.
#pragma once

#include "frontend/ir/schema.h"

const TypeClass *find_type_class(const char *name);
const Derivation *find_derivation(const char *name);
const AttrClass *find_attr_class(const char *name);

bool type_satisfies(const Type *type, const TypeRule *rule);
const char *describe_type_rule(Context *ctx, const TypeRule *rule);
bool attr_satisfies(const Attr *attr, const AttrSlot *slot);
const char *describe_attr_slot(Context *ctx, const AttrSlot *slot);

// Whether LLVM IR has this very type.
bool is_llvm_type(const Type *type);
