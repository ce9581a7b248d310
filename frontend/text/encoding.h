// The text of `#sparse_tensor.encoding<{...}>`.
#pragma once

#include "frontend/ir/encoding.h"
#include "frontend/ir/schema.h"

// Starts at the `<`.
const Attr *parse_encoding(Parser *p);
void print_encoding(Printer *p, const SparseEncoding *encoding);

// Reports an error if the tensor's encoding is a sparse one that does not suit it.
void check_encoding(Context *ctx, const Type *tensor, Loc loc);
