#include "frontend/dialect/table.h"

#include "frontend/dialect/arith.h"
#include "frontend/dialect/arith_fold.h"

static Value *fold_sizeof(const Op *op) { return index_constant(op->ctx, result_type(op)->width); }

static void verify_cast(const Op *op) {
  REQUIRE(op, is_index(result_type(op)) != is_index(operand_type(op, 0)),
          "expects index on one side and an integer on the other");
}

static const EnumInfo enums[] = {
    {"index_predicate", "index.cmp_predicate", .is_bare = true, .cases = INT_PREDICATE_CASES},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/index.def"
};

DIALECT(index, .enums = enums);
