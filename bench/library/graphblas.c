/* Sparse kernels on SuiteSparse:GraphBLAS 7, which has only 64-bit indices.
   Timings include finishing the result, so rows come out sorted. */
#include "bench.h"
#include <GraphBLAS.h>

#define OK(call)                                                                                   \
  ((call) == GrB_SUCCESS ? (void)0 : (fprintf(stderr, "failed: %s\n", #call), exit(1)))

static GrB_Index *widen(const int *a, size_t n) {
  GrB_Index *wide = NEW(GrB_Index, n);
  for (size_t i = 0; i < n; i++)
    wide[i] = a[i];
  return wide;
}

static GrB_Matrix empty(GrB_Type type, int rows, int cols) {
  GrB_Matrix m;
  OK(GrB_Matrix_new(&m, type, rows, cols));
  return m;
}

static GrB_Matrix csr(Pattern p, GrB_Type type, int seed) {
  GrB_Matrix m = empty(type, p.rows, p.rows);
  GrB_Index *pos = widen(p.pos, p.rows + 1), *crd = widen(p.crd, p.nnz);
  void *val = type == GrB_FP32 ? (void *)random_f32(p.nnz, seed) : random_f64(p.nnz, seed);
  OK(GxB_Matrix_pack_CSR(m, &pos, &crd, &val, 8 * (p.rows + 1), 8 * p.nnz,
                         (type == GrB_FP32 ? 4 : 8) * p.nnz, false, false, NULL));
  return m;
}

static GrB_Matrix full(GrB_Type type, int rows, int cols, void *val) {
  GrB_Matrix m = empty(type, rows, cols);
  OK(GxB_Matrix_pack_FullR(m, &val, (type == GrB_FP32 ? 4 : 8) * rows * cols, false, NULL));
  return m;
}

static void poke(GrB_Matrix a, Pattern p, double value) {
  OK(GrB_Matrix_setElement_FP64(a, value, 0, p.crd[0]));
}

/* Takes the contents out of c. */
static double check_csr(GrB_Matrix c, GrB_Type type, int n) {
  GrB_Index *pos, *crd, sizes[3];
  void *val;
  OK(GxB_Matrix_unpack_CSR(c, &pos, &crd, &val, sizes, sizes + 1, sizes + 2, NULL, NULL, NULL));
  double sum = type == GrB_FP32 ? CHECK_SPARSE(n, pos, crd, (float *)val)
                                : CHECK_SPARSE(n, pos, crd, (double *)val);
  free(pos), free(crd), free(val);
  return sum;
}

/* Accumulating into a full result selects the library's in-place kernels. */
static void spmv(void) {
  Pattern p = spmv_pattern();
  GrB_Matrix a = csr(p, GrB_FP64, 12);
  GrB_Vector x, y;
  GrB_Index bytes = 8 * p.rows;
  void *xs = random_f64(p.rows, 2), *ys = NEW(double, p.rows);
  OK(GrB_Vector_new(&x, GrB_FP64, p.rows));
  OK(GrB_Vector_new(&y, GrB_FP64, p.rows));
  OK(GxB_Vector_pack_Full(x, &xs, bytes, false, NULL));
  MEASURE(poke(a, p, POKE), ({
            memset(ys, 0, bytes);
            OK(GxB_Vector_pack_Full(y, &ys, bytes, false, NULL));
            OK(GrB_mxv(y, NULL, GrB_PLUS_FP64, GrB_PLUS_TIMES_SEMIRING_FP64, a, x, NULL));
            OK(GxB_Vector_unpack_Full(y, &ys, &bytes, NULL, NULL));
          }),
          check_f64(ys, p.rows));
}

static void spmm(void) {
  Pattern p = spmm_pattern();
  GrB_Matrix a = csr(p, GrB_FP32, 12), b = full(GrB_FP32, p.rows, 64, random_f32(p.rows * 64, 2));
  GrB_Matrix c = empty(GrB_FP32, p.rows, 64);
  GrB_Index bytes = 4 * 64 * p.rows;
  void *cs = NEW(float, p.rows * 64);
  MEASURE(poke(a, p, POKE), ({
            memset(cs, 0, bytes);
            OK(GxB_Matrix_pack_FullR(c, &cs, bytes, false, NULL));
            OK(GrB_mxm(c, NULL, GrB_PLUS_FP32, GrB_PLUS_TIMES_SEMIRING_FP32, a, b, NULL));
            OK(GxB_Matrix_unpack_FullR(c, &cs, &bytes, NULL, NULL));
          }),
          check_f32(cs, p.rows * 64));
}

static void sddmm(void) {
  Pattern p = spmm_pattern();
  GrB_Matrix s = csr(p, GrB_FP32, 12), c = empty(GrB_FP32, p.rows, p.rows);
  GrB_Matrix a = full(GrB_FP32, p.rows, 64, random_f32(p.rows * 64, 2));
  GrB_Matrix b = full(GrB_FP32, p.rows, 64, random_f32(p.rows * 64, 3));
  MEASURE(poke(s, p, POKE), ({
            OK(GrB_mxm(c, s, NULL, GrB_PLUS_TIMES_SEMIRING_FP32, a, b, GrB_DESC_ST1));
            OK(GrB_Matrix_eWiseMult_BinaryOp(c, NULL, NULL, GrB_TIMES_FP32, c, s, NULL));
            OK(GrB_Matrix_wait(c, GrB_MATERIALIZE));
          }),
          check_csr(c, GrB_FP32, p.rows));
}

static void spgemm(void) {
  Pattern p = spgemm_pattern(10);
  GrB_Matrix a = csr(p, GrB_FP64, 12), b = csr(spgemm_pattern(20), GrB_FP64, 22),
             c = empty(GrB_FP64, p.rows, p.rows);
  MEASURE(poke(a, p, POKE), ({
            OK(GrB_mxm(c, NULL, NULL, GrB_PLUS_TIMES_SEMIRING_FP64, a, b, NULL));
            OK(GrB_Matrix_wait(c, GrB_MATERIALIZE));
          }),
          check_csr(c, GrB_FP64, p.rows));
}

static void add(void) {
  Pattern p = add_pattern(10);
  GrB_Matrix a = csr(p, GrB_FP64, 12), b = csr(add_pattern(20), GrB_FP64, 22),
             c = empty(GrB_FP64, p.rows, p.rows);
  MEASURE(poke(a, p, POKE), ({
            OK(GrB_Matrix_eWiseAdd_BinaryOp(c, NULL, NULL, GrB_PLUS_FP64, a, b, NULL));
            OK(GrB_Matrix_wait(c, GrB_MATERIALIZE));
          }),
          check_csr(c, GrB_FP64, p.rows));
}

/* The transpose in CSR has the arrays of the matrix in CSC. */
static void to_csc(void) {
  Pattern p = add_pattern(10);
  GrB_Matrix a = csr(p, GrB_FP64, 12), c = empty(GrB_FP64, p.rows, p.rows);
  MEASURE(poke(a, p, POKE), ({
            OK(GrB_transpose(c, NULL, NULL, a, NULL));
            OK(GrB_Matrix_wait(c, GrB_MATERIALIZE));
          }),
          check_csr(c, GrB_FP64, p.rows));
}

__attribute__((constructor)) static void start(void) { OK(GrB_init(GrB_NONBLOCKING)); }

KERNELS({"sparse-spmv", spmv}, {"sparse-spmm", spmm}, {"sparse-sddmm", sddmm},
        {"sparse-spgemm", spgemm}, {"sparse-add", add}, {"sparse-csr-to-csc", to_csc})
