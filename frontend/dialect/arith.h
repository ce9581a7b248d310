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

#define FASTMATH_CASES                                                                             \
  ENUM_CASES({"none", 0}, {"fast", FAST_ALL}, {"reassoc", FAST_REASSOC}, {"nnan", FAST_NNAN},      \
             {"ninf", FAST_NINF}, {"nsz", FAST_NSZ}, {"arcp", FAST_ARCP},                          \
             {"contract", FAST_CONTRACT}, {"afn", FAST_AFN})
#define OVERFLOW_CASES ENUM_CASES({"none", 0}, {"nsw", OVERFLOW_NSW}, {"nuw", OVERFLOW_NUW})
