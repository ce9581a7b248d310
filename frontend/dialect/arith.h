// The enumerations of the arith dialect, with upstream's numbers.
#pragma once

typedef enum {
  CMP_EQ,
  CMP_NE,
  CMP_SLT,
  CMP_SLE,
  CMP_SGT,
  CMP_SGE,
  CMP_ULT,
  CMP_ULE,
  CMP_UGT,
  CMP_UGE,
} IntPredicate;

typedef enum {
  FCMP_FALSE,
  FCMP_OEQ,
  FCMP_OGT,
  FCMP_OGE,
  FCMP_OLT,
  FCMP_OLE,
  FCMP_ONE,
  FCMP_ORD,
  FCMP_UEQ,
  FCMP_UGT,
  FCMP_UGE,
  FCMP_ULT,
  FCMP_ULE,
  FCMP_UNE,
  FCMP_UNO,
  FCMP_TRUE,
} FloatPredicate;

enum { OUTCOME_EQUAL = 1, OUTCOME_GREATER = 2, OUTCOME_LESS = 4, OUTCOME_UNORDERED = 8 };

// The outcomes for which a predicate holds. This is also LLVM's number for it.
static inline int accepted_outcomes(FloatPredicate predicate) {
  return predicate == FCMP_UNO ? OUTCOME_UNORDERED
                               : (int)predicate + (predicate >= FCMP_UEQ && predicate < FCMP_UNO);
}

typedef enum {
  FAST_REASSOC = 1 << 0,
  FAST_NNAN = 1 << 1,
  FAST_NINF = 1 << 2,
  FAST_NSZ = 1 << 3,
  FAST_ARCP = 1 << 4,
  FAST_CONTRACT = 1 << 5,
  FAST_AFN = 1 << 6,
  FAST_ALL = (1 << 7) - 1,
} FastMath;

typedef enum { OVERFLOW_NSW = 1 << 0, OVERFLOW_NUW = 1 << 1 } OverflowFlags;

typedef enum {
  ROUND_NEAREST_EVEN,
  ROUND_DOWN,
  ROUND_UP,
  ROUND_TO_ZERO,
  ROUND_NEAREST_AWAY,
} RoundingMode;

#define INT_PREDICATE_CASES                                                                        \
  ENUM_CASES({"eq", CMP_EQ}, {"ne", CMP_NE}, {"slt", CMP_SLT}, {"sle", CMP_SLE}, {"sgt", CMP_SGT}, \
             {"sge", CMP_SGE}, {"ult", CMP_ULT}, {"ule", CMP_ULE}, {"ugt", CMP_UGT},               \
             {"uge", CMP_UGE})
#define FLOAT_PREDICATE_CASES(never, always)                                                       \
  ENUM_CASES({never, FCMP_FALSE}, {"oeq", FCMP_OEQ}, {"ogt", FCMP_OGT}, {"oge", FCMP_OGE},         \
             {"olt", FCMP_OLT}, {"ole", FCMP_OLE}, {"one", FCMP_ONE}, {"ord", FCMP_ORD},           \
             {"ueq", FCMP_UEQ}, {"ugt", FCMP_UGT}, {"uge", FCMP_UGE}, {"ult", FCMP_ULT},           \
             {"ule", FCMP_ULE}, {"une", FCMP_UNE}, {"uno", FCMP_UNO}, {always, FCMP_TRUE})
#define FASTMATH_CASES                                                                             \
  ENUM_CASES({"none", 0}, {"fast", FAST_ALL}, {"reassoc", FAST_REASSOC}, {"nnan", FAST_NNAN},      \
             {"ninf", FAST_NINF}, {"nsz", FAST_NSZ}, {"arcp", FAST_ARCP},                          \
             {"contract", FAST_CONTRACT}, {"afn", FAST_AFN})
#define OVERFLOW_CASES ENUM_CASES({"none", 0}, {"nsw", OVERFLOW_NSW}, {"nuw", OVERFLOW_NUW})
