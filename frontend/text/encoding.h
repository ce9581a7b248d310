// The text of `#sparse_tensor.encoding<{...}>`.
#pragma once

#include "frontend/ir/encoding.h"
#include "frontend/ir/schema.h"

// Starts at the `<`.
const Attr *parse_encoding(Parser *p);
void print_encoding(Printer *p, const SparseEncoding *encoding);
