/* Kernels written by hand for AVX2, with OpenMP and glibc's vector math library.
   Dense outputs are allocated once; sparse outputs inside the timed region. */
#include "bench.h"
#include <immintrin.h>
#include <math.h>

#define PARALLEL _Pragma("omp parallel for")
#define ROWS_PARALLEL _Pragma("omp parallel for schedule(dynamic, 512)")
#define KERNEL __attribute__((noinline)) static void

typedef float f32x32 __attribute__((vector_size(128), aligned(4)));
typedef float f32x64 __attribute__((vector_size(256), aligned(4)));

__m256 _ZGVdN8v_erff(__m256), _ZGVdN8v_expf(__m256), _ZGVdN8v_tanhf(__m256);

/* ---- dense ---- */

/* Widens to pairs of i16 along k, then runs vpmaddwd on 4x16 tiles. */
KERNEL matmul_i8_kernel(const int8_t *a, const int8_t *b, int32_t *c) {
  enum { N = 384, K = 768 };
  static int16_t wide[N * K];
  for (int i = 0; i < N * K; i++)
    wide[i] = (int16_t)a[i];
  PARALLEL for (int j = 0; j < N; j += 16) {
    __m256i panel[K];
    for (int k = 0; k < K; k += 2) {
      __m128i even = _mm_load_si128((const __m128i *)(b + k * N + j));
      __m128i odd = _mm_load_si128((const __m128i *)(b + k * N + N + j));
      panel[k] = _mm256_cvtepi8_epi16(_mm_unpacklo_epi8(even, odd));
      panel[k + 1] = _mm256_cvtepi8_epi16(_mm_unpackhi_epi8(even, odd));
    }
    for (int i = 0; i < N; i += 4) {
      __m256i sum[4][2] = {0};
      for (int k = 0; k < K; k += 2)
        for (int r = 0; r < 4; r++) {
          int32_t pair;
          memcpy(&pair, wide + (i + r) * K + k, sizeof pair);
          for (int h = 0; h < 2; h++)
            sum[r][h] = _mm256_add_epi32(sum[r][h],
                                         _mm256_madd_epi16(_mm256_set1_epi32(pair), panel[k + h]));
        }
      for (int r = 0; r < 4; r++)
        memcpy(c + (i + r) * N + j, sum[r], sizeof sum[r]);
    }
  }
}

static void matmul_i8(void) {
  int8_t *a = random_i8(384 * 768, 1), *b = random_i8(768 * 384, 2);
  int32_t *c = NEW(int32_t, 384 * 384);
  MEASURE(a[0] = POKE_INT, matmul_i8_kernel(a, b, c), check_i32(c, 384 * 384));
}

KERNEL matvec_kernel(const float *a, const float *x, float *restrict y) {
  PARALLEL for (int i = 0; i < 2048; i++) {
    float sum = 0;
    for (int j = 0; j < 1024; j++)
      sum += a[i * 1024 + j] * x[j];
    y[i] = sum;
  }
}

static void matvec(void) {
  float *a = random_f32(2048 * 1024, 1), *x = random_f32(1024, 2), *y = NEW(float, 2048);
  MEASURE(a[0] = POKE, matvec_kernel(a, x, y), check_f32(y, 2048));
}

KERNEL depthwise_kernel(const f32x32 *x, const f32x32 *w, f32x32 *restrict y) {
  PARALLEL for (long i = 0; i < 112; i++) for (long j = 0; j < 112; j++) for (int c = 0; c < 3;
                                                                              c++) {
    f32x32 sum = {0};
    for (int u = 0; u < 3; u++)
      for (int v = 0; v < 3; v++)
        sum += x[((i + u) * 114 + j + v) * 3 + c] * w[(u * 3 + v) * 3 + c];
    y[(i * 112 + j) * 3 + c] = sum;
  }
}

static void depthwise(void) {
  float *x = random_f32(114 * 114 * 96, 1), *w = random_f32(9 * 96, 2),
        *y = NEW(float, 112 * 112 * 96);
  MEASURE(x[0] = POKE, depthwise_kernel((f32x32 *)x, (f32x32 *)w, (f32x32 *)y),
          check_f32(y, 112 * 112 * 96));
}

KERNEL softmax_kernel(const float *x, float *y) {
  PARALLEL for (int i = 0; i < 1024; i++) {
    const float *in = x + i * 1000;
    float *restrict out = y + i * 1000, max = in[0], sum = 0;
    for (int j = 0; j < 1000; j++)
      max = fmaxf(max, in[j]);
    for (int j = 0; j < 1000; j++)
      sum += out[j] = expf(in[j] - max);
    for (int j = 0; j < 1000; j++)
      out[j] /= sum;
  }
}

static void softmax(void) {
  float *x = random_f32(1024 * 1000, 1), *y = NEW(float, 1024 * 1000);
  MEASURE(x[0] = POKE, softmax_kernel(x, y), check_f32(y, 1024 * 1000));
}

KERNEL layernorm_kernel(const float *x, const float *gamma, const float *beta, float *y) {
  PARALLEL for (int i = 0; i < 1024; i++) {
    const float *in = x + i * 768;
    float *restrict out = y + i * 768, sum = 0, squares = 0;
    for (int j = 0; j < 768; j++)
      sum += in[j];
    float mean = sum / 768;
    for (int j = 0; j < 768; j++)
      squares += (in[j] - mean) * (in[j] - mean);
    float scale = 1 / sqrtf(squares / 768 + 1e-5f);
    for (int j = 0; j < 768; j++)
      out[j] = (in[j] - mean) * scale * gamma[j] + beta[j];
  }
}

static void layernorm(void) {
  float *x = random_f32(1024 * 768, 1), *gamma = random_f32(768, 2), *beta = random_f32(768, 3);
  float *y = NEW(float, 1024 * 768);
  MEASURE(x[0] = POKE, layernorm_kernel(x, gamma, beta, y), check_f32(y, 1024 * 768));
}

KERNEL gelu_kernel(const __m256 *x, const __m256 *y, __m256 *r) {
  PARALLEL for (int i = 0; i < 1024 * 1024 / 8; i++) {
    __m256 u = x[i] * 4;
    r[i] = u * 0.5f * (_ZGVdN8v_erff(u * 0.707106769f) + 1) * _ZGVdN8v_tanhf(_ZGVdN8v_expf(y[i]));
  }
}

static void gelu(void) {
  float *x = random_f32(1024 * 1024, 1), *y = random_f32(1024 * 1024, 2),
        *r = NEW(float, 1024 * 1024);
  MEASURE(x[0] = POKE, gelu_kernel((__m256 *)x, (__m256 *)y, (__m256 *)r),
          check_f32(r, 1024 * 1024));
}

KERNEL reduce_rows_kernel(const float *x, float *y) {
  PARALLEL for (int i = 0; i < 2000; i++) {
    float sum = 0;
    for (int j = 0; j < 1500; j++)
      sum += x[i * 1500 + j];
    y[i] = sum;
  }
}

KERNEL reduce_columns_kernel(const float *x, float *y) {
  memset(y, 0, 1500 * sizeof *y);
#pragma omp parallel for reduction(+ : y[ : 1500])
  for (int i = 0; i < 2000; i += 2) {
    const float *rows = x + i * 1500;
    for (int j = 0; j < 1500; j++)
      y[j] += rows[j] + rows[1500 + j];
  }
}

static void reduce_rows(void) {
  float *x = random_f32(2000 * 1500, 1), *y = NEW(float, 2000);
  MEASURE(x[0] = POKE, reduce_rows_kernel(x, y), check_f32(y, 2000));
}

static void reduce_columns(void) {
  float *x = random_f32(2000 * 1500, 1), *y = NEW(float, 1500);
  MEASURE(x[0] = POKE, reduce_columns_kernel(x, y), check_f32(y, 1500));
}

/* ---- loops ---- */

enum { GRID = 650 };

KERNEL sweep(const double (*from)[GRID], double (*to)[GRID]) {
  PARALLEL for (int i = 1; i < GRID - 1; i++)
#pragma omp simd
      for (int j = 1; j < GRID - 1; j++) to[i][j] =
          0.2 * (from[i][j] + from[i][j - 1] + from[i][j + 1] + from[i + 1][j] + from[i - 1][j]);
}

static void jacobi(void) {
  double *a = NEW(double, GRID *GRID), *b = NEW(double, GRID *GRID);
  MEASURE((fill_f64(a, GRID * GRID, 1), fill_f64(b, GRID * GRID, 2), b[1] = POKE),
          for (int t = 0; t < 20; t++)(sweep((void *)a, (void *)b), sweep((void *)b, (void *)a)),
          check_f64(a, GRID * GRID));
}

KERNEL shellsort_kernel(int32_t *a) {
  for (size_t gap = 29524; gap; gap /= 3)
    for (size_t i = gap; i < 100000; i++) {
      int32_t v = a[i];
      size_t j = i;
      for (; j >= gap && a[j - gap] > v; j -= gap)
        a[j] = a[j - gap];
      a[j] = v;
    }
}

static void shellsort(void) {
  int32_t *a = NEW(int32_t, 100000);
  MEASURE((fill_i32(a, 100000, 1), a[1] = POKE_INT), shellsort_kernel(a), check_i32(a, 100000));
}

enum { SAMPLES = 500000, WHOLE = SAMPLES / 64 * 64 };

KERNEL fir_kernel(float *y, const float *x, const float *taps) {
  PARALLEL for (long i = 0; i < WHOLE; i += 64) {
    f32x64 sum = {0};
    for (long k = 0; k < 64; k++)
      sum += *(const f32x64 *)(x + i + k) * taps[k];
    *(f32x64 *)(y + i) = sum;
  }
  for (long i = WHOLE; i < SAMPLES; i++) {
    y[i] = 0;
    for (long k = 0; k < 64; k++)
      y[i] += x[i + k] * taps[k];
  }
}

static void fir(void) {
  float *y = NEW(float, SAMPLES), *x = NEW(float, SAMPLES + 63), *taps = NEW(float, 64);
  MEASURE((fill_f32(y, SAMPLES, 1), fill_f32(x, SAMPLES + 63, 2), fill_f32(taps, 64, 3),
           taps[1] = POKE),
          fir_kernel(y, x, taps), check_f32(y, SAMPLES));
}

/* ---- sparse ---- */

typedef struct {
  int *pos, *crd;
  double *val;
} Result;

static Result result(int rows, size_t capacity) {
  return (Result){NEW(int, rows + 1), NEW(int, capacity), NEW(double, capacity)};
}

static double consume(Result r, int n) {
  double sum = CHECK_SPARSE(n, r.pos, r.crd, r.val);
  free(r.pos), free(r.crd), free(r.val);
  return sum;
}

KERNEL spmv_kernel(Pattern a, const double *val, const double *x, double *y) {
  ROWS_PARALLEL for (int i = 0; i < a.rows; i++) {
    double sum = 0;
#pragma clang loop vectorize(disable) interleave(disable) unroll(disable)
    for (long p = a.pos[i]; p < a.pos[i + 1]; p++)
      sum += val[p] * x[a.crd[p]];
    y[i] = sum;
  }
}

static void spmv(void) {
  Pattern a = spmv_pattern();
  double *val = random_f64(a.nnz, 12), *x = random_f64(a.rows, 2), *y = NEW(double, a.rows);
  MEASURE(val[0] = POKE, spmv_kernel(a, val, x, y), check_f64(y, a.rows));
}

KERNEL spmm_kernel(Pattern a, const float *val, const f32x64 *b, f32x64 *c) {
  ROWS_PARALLEL for (int i = 0; i < a.rows; i++) {
    f32x64 sum = {0};
    for (long p = a.pos[i]; p < a.pos[i + 1]; p++)
      sum += val[p] * b[a.crd[p]];
    c[i] = sum;
  }
}

static void spmm(void) {
  Pattern a = spmm_pattern();
  float *val = random_f32(a.nnz, 12), *b = random_f32(a.rows * 64, 2), *c = NEW(float, a.rows * 64);
  MEASURE(val[0] = POKE, spmm_kernel(a, val, (f32x64 *)b, (f32x64 *)c), check_f32(c, a.rows * 64));
}

KERNEL sddmm_kernel(Pattern s, const float *val, const float *a, const float *b, Pattern r,
                    float *out) {
  memcpy(r.pos, s.pos, (s.rows + 1) * sizeof(int));
  memcpy(r.crd, s.crd, s.nnz * sizeof(int));
  ROWS_PARALLEL for (long i = 0; i < s.rows; i++) for (long p = s.pos[i]; p < s.pos[i + 1]; p++) {
    const __m256 *u = (const __m256 *)a + i * 8, *v = (const __m256 *)b + s.crd[p] * 8L;
    __m256 sum = u[0] * v[0];
    for (int k = 1; k < 8; k++)
      sum += u[k] * v[k];
    out[p] = val[p] * (sum[0] + sum[1] + sum[2] + sum[3] + sum[4] + sum[5] + sum[6] + sum[7]);
  }
}

static void sddmm(void) {
  Pattern s = spmm_pattern(), r = s;
  float *val = random_f32(s.nnz, 12), *a = random_f32(s.rows * 64, 2),
        *b = random_f32(s.rows * 64, 3), *out;
  MEASURE(val[0] = POKE, ({
            r.pos = NEW(int, s.rows + 1), r.crd = NEW(int, s.nnz), out = NEW(float, s.nnz);
            sddmm_kernel(s, val, a, b, r, out);
          }),
          ({
            double sum = CHECK_SPARSE(s.rows, r.pos, r.crd, out);
            free(r.pos), free(r.crd), free(out);
            sum;
          }));
}

/* Row by row into a dense workspace. A two-level bitmap yields the columns in order, without
 * sorting. */
KERNEL spgemm_kernel(Pattern a, const double *av, Pattern b, const double *bv, Result *out) {
  size_t bound = 0, nnz = 0, words = b.rows / 64 + 1, groups = words / 64 + 1;
  for (int p = 0; p < a.nnz; p++)
    bound += b.pos[a.crd[p] + 1] - b.pos[a.crd[p]];
  Result r = *out = result(a.rows, bound);
  double *work = calloc(b.rows, sizeof *work);
  uint64_t *bits = calloc(words, sizeof *bits), *summary = calloc(groups, sizeof *summary);
  r.pos[0] = 0;
  for (int i = 0; i < a.rows; i++) {
    for (int p = a.pos[i]; p < a.pos[i + 1]; p++) {
      double scale = av[p];
      for (int q = b.pos[a.crd[p]], end = b.pos[a.crd[p] + 1]; q < end; q++) {
        unsigned j = b.crd[q];
        work[j] += scale * bv[q];
        bits[j / 64] |= 1ull << j % 64;
        summary[j / 4096] |= 1ull << j / 64 % 64;
      }
    }
    for (size_t g = 0; g < groups; summary[g++] = 0)
      for (uint64_t live = summary[g]; live;) {
        size_t w = g * 64 + _tzcnt_u64(live), j = w * 64 + _tzcnt_u64(bits[w]);
        r.crd[nnz] = (int)j, r.val[nnz++] = work[j], work[j] = 0;
        bits[w] &= bits[w] - 1;
        live &= live - !bits[w];
      }
    r.pos[i + 1] = (int)nnz;
  }
  free(work), free(bits), free(summary);
}

static void spgemm(void) {
  Pattern a = spgemm_pattern(10), b = spgemm_pattern(20);
  double *av = random_f64(a.nnz, 12), *bv = random_f64(b.nnz, 22);
  Result r;
  MEASURE(av[0] = POKE, spgemm_kernel(a, av, b, bv, &r), consume(r, a.rows));
}

static double keep_if(int keep, double v) {
  return _mm_cvtsd_f64(_mm_and_pd(_mm_set_sd(v), _mm_castsi128_pd(_mm_cvtsi64_si128(-(long)keep))));
}

/* A merge whose only branch is the end of the row. Reads one element past each array (NEW pads). */
KERNEL add_kernel(Pattern a, const double *av, Pattern b, const double *bv, Result *out) {
  Result r = *out = result(a.rows, a.nnz + b.nnz);
  long p = 0, q = 0, nnz = 0;
  r.pos[0] = 0;
  for (int i = 0; i < a.rows; i++) {
    for (long p_end = a.pos[i + 1], q_end = b.pos[i + 1]; p + q < p_end + q_end; nnz++) {
      unsigned x = a.crd[p] | -(p >= p_end), y = b.crd[q] | -(q >= q_end);
      int left = x <= y, right = y <= x;
      r.crd[nnz] = (int)(left ? x : y);
      r.val[nnz] = keep_if(left, av[p]) + keep_if(right, bv[q]);
      p += left, q += right;
    }
    r.pos[i + 1] = (int)nnz;
  }
}

static void add(void) {
  Pattern a = add_pattern(10), b = add_pattern(20);
  double *av = random_f64(a.nnz, 12), *bv = random_f64(b.nnz, 22);
  Result r;
  MEASURE(av[0] = POKE, add_kernel(a, av, b, bv, &r), consume(r, a.rows));
}

/* Counting sort by column. */
KERNEL to_csc_kernel(Pattern a, const double *val, Result *out) {
  Result r = *out = result(a.rows + 1, a.nnz);
  memset(r.pos, 0, (a.rows + 2) * sizeof(int));
  for (int p = 0; p < a.nnz; p++)
    r.pos[a.crd[p] + 2]++;
  for (int j = 0; j < a.rows; j++)
    r.pos[j + 2] += r.pos[j + 1];
  for (int i = 0; i < a.rows; i++)
    for (int p = a.pos[i], end = a.pos[i + 1]; p < end; p++) {
      int at = r.pos[a.crd[p] + 1]++;
      r.crd[at] = i, r.val[at] = val[p];
    }
}

static void to_csc(void) {
  Pattern a = add_pattern(10);
  double *val = random_f64(a.nnz, 12);
  Result r;
  MEASURE(val[0] = POKE, to_csc_kernel(a, val, &r), consume(r, a.rows));
}

/* Multiplies by b once per fiber, not once per entry. */
KERNEL mttkrp_kernel(Pattern fibers, Pattern entries, const float *val, const f32x32 *b,
                     const f32x32 *c, f32x32 *r) {
  PARALLEL for (int i = 0; i < fibers.rows; i++) {
    f32x32 sum = {0};
    for (long f = fibers.pos[i]; f < fibers.pos[i + 1]; f++) {
      f32x32 fiber = {0};
      for (long p = entries.pos[f]; p < entries.pos[f + 1]; p++)
        fiber += val[p] * c[entries.crd[p]];
      sum += fiber * b[fibers.crd[f]];
    }
    r[i] = sum;
  }
}

static void mttkrp(void) {
  enum { N = 4000 };
  Pattern fibers = pattern(N, N, 16, 512, 20), entries = pattern(fibers.nnz, N, 4, 128, 10);
  float *val = random_f32(entries.nnz, 12), *b = random_f32(N * 32, 2), *c = random_f32(N * 32, 3);
  float *r = NEW(float, N * 32);
  MEASURE(val[0] = POKE, mttkrp_kernel(fibers, entries, val, (f32x32 *)b, (f32x32 *)c, (f32x32 *)r),
          check_f32(r, N * 32));
}

KERNELS({"dense-matmul-i8", matmul_i8}, {"dense-matvec", matvec},
        {"dense-conv-depthwise", depthwise}, {"dense-softmax", softmax},
        {"dense-layernorm", layernorm}, {"dense-gelu", gelu}, {"dense-reduce-rows", reduce_rows},
        {"dense-reduce-columns", reduce_columns}, {"loops-jacobi-2d", jacobi},
        {"loops-shellsort", shellsort}, {"loops-vector-fir", fir}, {"sparse-spmv", spmv},
        {"sparse-spmm", spmm}, {"sparse-sddmm", sddmm}, {"sparse-spgemm", spgemm},
        {"sparse-add", add}, {"sparse-csr-to-csc", to_csc}, {"sparse-mttkrp", mttkrp})
