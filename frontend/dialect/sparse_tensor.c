#include "frontend/dialect/table.h"

#include "frontend/text/encoding.h"

static void verify_convert(const Op *op) {
  const Type *from = operand_type(op, 0), *to = result_type(op);
  require_count(op, "result dimensions", rank_of(to), rank_of(from));
  for (int i = 0; i < rank_of(to); i++)
    REQUIRE(op, to->shape.at[i] == DYNAMIC || to->shape.at[i] == from->shape.at[i],
            "cannot change the size of dimension %d", i);
}

static void verify_level_buffer(const Op *op) {
  const Type *type = operand_type(op, 0);
  int64_t level = op_int(op, "level");
  REQUIRE(op, level >= 0 && level < sparse_encoding(type)->levels.count, "names no level of %s",
          type_text(type));
  require_same_element(op, result_type(op),
                       op->code == OP_SPARSE_POSITIONS ? position_type(type)
                                                       : coordinate_type(type));
}

static void verify_values(const Op *op) {
  require_same_element(op, result_type(op), operand_type(op, 0));
}

static const Attr *parse_sparse_attr(Parser *p, const char *mnemonic) {
  return same_text(mnemonic, "encoding") ? parse_encoding(p) : NULL;
}

static const OpInfo ops[] = {
#include "frontend/dialect/sparse_tensor.def"
};

DIALECT(sparse_tensor, .parse_attr = parse_sparse_attr);
