// Which ops refer to which symbols.
#pragma once

#include "frontend/ir/op.h"

// The symbols that the op's own attributes name, once for each mention.
Ops referenced_symbols(const Op *op);

// Erases the private symbols that nothing public leads to.
void remove_unused_symbols(const Op *module);

// The set of symbols that are used other than by a func.call.
Map exposed_symbols(const Op *module);
