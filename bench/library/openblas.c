/* Kernels on OpenBLAS. Outputs are allocated once, outside the timed region. */
#include "bench.h"
#include <cblas.h>
#include <math.h>

static void sgemm(int m, int n, int k, const float *a, const float *b, float *c) {
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, k, b, n, 0, c, n);
}

static void dgemm(int m, int n, int k, double alpha, const double *a, const double *b, double beta,
                  double *c) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, alpha, a, k, b, n, beta, c, n);
}

static void matmul_f32(void) {
  enum { N = 512 };
  float *a = random_f32(N * N, 1), *b = random_f32(N * N, 2), *c = NEW(float, N *N);
  MEASURE(a[0] = POKE, sgemm(N, N, N, a, b, c), check_f32(c, N * N));
}

static void matmul_f64(void) {
  enum { M = 451, N = 397, K = 523 };
  double *a = random_f64(M * K, 1), *b = random_f64(K * N, 2), *c = NEW(double, M *N);
  MEASURE(a[0] = POKE, dgemm(M, N, K, 1, a, b, 0, c), check_f64(c, M * N));
}

static void batch_matmul(void) {
  enum { B = 32, N = 128, K = 64 };
  float *a = random_f32(B * N * K, 1), *b = random_f32(B * K * N, 2), *c = NEW(float, B * N * N);
  MEASURE(a[0] = POKE,
          for (int i = 0; i < B; i++) sgemm(N, N, K, a + i * N * K, b + i * K * N, c + i * N * N),
          check_f32(c, B * N * N));
}

static void matvec(void) {
  enum { M = 2048, N = 1024 };
  float *a = random_f32(M * N, 1), *x = random_f32(N, 2), *y = random_f32(M, 3);
  MEASURE(a[0] = POKE, cblas_sgemv(CblasRowMajor, CblasNoTrans, M, N, 1, a, N, x, 1, 0, y, 1),
          check_f32(y, M));
}

static void mlp(void) {
  enum { M = 128, N = 1000, K = 784 };
  float *x = random_f32(M * K, 1), *w = random_f32(K * N, 2), *bias = random_f32(N, 3),
        *y = NEW(float, M *N);
  MEASURE(x[0] = POKE, ({
            sgemm(M, N, K, x, w, y);
            for (int i = 0; i < M; i++)
              for (int j = 0; j < N; j++)
                y[i * N + j] = fmaxf(y[i * N + j] + bias[j], 0);
          }),
          check_f32(y, M * N));
}

static void attention(void) {
  enum { H = 8, T = 256, D = 64, SIZE = H * T * D };
  float *q = random_f32(SIZE, 1), *k = random_f32(SIZE, 2), *v = random_f32(SIZE, 3);
  float *scores = NEW(float, T *T), *out = NEW(float, SIZE);
  MEASURE(q[0] = POKE, ({
            for (int at = 0; at < SIZE; at += T * D) {
              cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, T, T, D, 0.125f, q + at, D,
                          k + at, D, 0, scores, T);
              for (float *row = scores; row < scores + T * T; row += T) {
                float max = row[0], sum = 0;
                for (int j = 0; j < T; j++)
                  max = fmaxf(max, row[j]);
                for (int j = 0; j < T; j++)
                  sum += row[j] = expf(row[j] - max);
                for (int j = 0; j < T; j++)
                  row[j] /= sum;
              }
              sgemm(T, D, T, scores, v + at, out + at);
            }
          }),
          check_f32(out, SIZE));
}

static void transpose(void) {
  enum { M = 1200, N = 1536 };
  float *x = random_f32(M * N, 1), *y = NEW(float, M *N);
  MEASURE(x[0] = POKE, cblas_somatcopy(CblasRowMajor, CblasTrans, M, N, 1, x, N, y, M),
          check_f32(y, M * N));
}

static void gemm(void) {
  enum { M = 400, N = 440, K = 480 };
  double *c = NEW(double, M *N), *a = NEW(double, M *K), *b = NEW(double, K *N);
  MEASURE((fill_f64(c, M * N, 1), fill_f64(a, M * K, 2), fill_f64(b, K * N, 3), b[1] = POKE),
          dgemm(M, N, K, 1.5, a, b, 1.2, c), check_f64(c, M * N));
}

/* Any product, for the sweep: M N K, whether A and B are transposed, and the bits of an element. */
static void product(void) {
  int m = next_size(), n = next_size(), k = next_size();
  CBLAS_TRANSPOSE ta = next_size() ? CblasTrans : CblasNoTrans;
  CBLAS_TRANSPOSE tb = next_size() ? CblasTrans : CblasNoTrans;
  int lda = ta == CblasTrans ? m : k, ldb = tb == CblasTrans ? k : n;
  size_t a_size = (size_t)m * k, b_size = (size_t)k * n, c_size = (size_t)m * n;
  if (next_size() == 64) {
    double *a = random_f64(a_size, 1), *b = random_f64(b_size, 2), *c = NEW(double, c_size);
    MEASURE(a[0] = POKE, cblas_dgemm(CblasRowMajor, ta, tb, m, n, k, 1, a, lda, b, ldb, 0, c, n),
            check_f64(c, c_size));
  } else {
    float *a = random_f32(a_size, 1), *b = random_f32(b_size, 2), *c = NEW(float, c_size);
    MEASURE(a[0] = POKE, cblas_sgemm(CblasRowMajor, ta, tb, m, n, k, 1, a, lda, b, ldb, 0, c, n),
            check_f32(c, c_size));
  }
}

KERNELS({"product", product}, {"dense-matmul-f32", matmul_f32},
        {"dense-matmul-f64-dynamic", matmul_f64}, {"dense-batch-matmul", batch_matmul},
        {"dense-matvec", matvec}, {"dense-mlp", mlp}, {"dense-attention", attention},
        {"dense-transpose", transpose}, {"loops-gemm", gemm})
