#include "frontend/dialect/table.h"

#include "frontend/dialect/linalg_hooks.h"
#include "frontend/dialect/scalar.h"

static const EnumInfo enums[] = {
    {"iterator_type", "linalg.iterator_type",
     .cases = ENUM_CASES({"parallel", ITERATOR_PARALLEL}, {"reduction", ITERATOR_REDUCTION})},
    {"type_fn", "linalg.type_fn",
     .cases = ENUM_CASES({"cast_signed", AS_SIGNED}, {"cast_unsigned", AS_UNSIGNED})},
    {"elementwise_kind", "linalg.elementwise_kind",
     .cases = ENUM_CASES(
         {"exp", SCALAR_EXP}, {"log", SCALAR_LOG}, {"abs", SCALAR_ABS}, {"ceil", SCALAR_CEIL},
         {"floor", SCALAR_FLOOR}, {"negf", SCALAR_NEGF}, {"reciprocal", SCALAR_RECIPROCAL},
         {"round", SCALAR_ROUND}, {"sqrt", SCALAR_SQRT}, {"rsqrt", SCALAR_RSQRT},
         {"square", SCALAR_SQUARE}, {"tanh", SCALAR_TANH}, {"erf", SCALAR_ERF}, {"add", SCALAR_ADD},
         {"sub", SCALAR_SUB}, {"mul", SCALAR_MUL}, {"div", SCALAR_DIV},
         {"div_unsigned", SCALAR_DIV_UNSIGNED}, {"max_signed", SCALAR_MAX},
         {"min_signed", SCALAR_MIN}, {"max_unsigned", SCALAR_MAX_UNSIGNED},
         {"min_unsigned", SCALAR_MIN_UNSIGNED}, {"powf", SCALAR_POWF}, {"select", SCALAR_SELECT})},
    {"winograd_fmr", .width = 32,
     .cases =
         ENUM_CASES({"F_2_3", WINOGRAD_2_3}, {"F_4_3", WINOGRAD_4_3}, {"F_2_5", WINOGRAD_2_5})},
    {0},
};

static const OpInfo ops[] = {
#include "frontend/dialect/linalg.def"
};

DIALECT(linalg, .enums = enums);
