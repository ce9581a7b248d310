// Usage: measure STRIDE SAMPLES [FUNCTION]
//
// Prints the largest error of each function in ../accuracy.mlir: for f32 over every STRIDE-th bit
// pattern, and for f64 over SAMPLES random inputs. Both also get the special values.
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LANES = 8, ALLOWED_ULP = 4 };

void apply_f32(int64_t function, const float *xs, const float *ys, float *results);
void apply_f64(int64_t function, const double *xs, const double *ys, double *results);

// In the order of the cases in accuracy.mlir. The last takes two arguments.
#define FUNCTION(name) {#name, name, name##l}
static const struct {
  const char *name;
  double (*for_f32)(double);
  long double (*for_f64)(long double);
} functions[] = {FUNCTION(exp),  FUNCTION(exp2),  FUNCTION(expm1), FUNCTION(log),
                 FUNCTION(log2), FUNCTION(log10), FUNCTION(log1p), FUNCTION(tanh),
                 FUNCTION(sinh), FUNCTION(cosh),  FUNCTION(erf),   FUNCTION(sin),
                 FUNCTION(cos),  FUNCTION(tan),   {.name = "pow"}};

static const double specials[] = {0,       0.5,     1,         2,       3,       20,       88.72,
                                  88.73,   89.41,   89.42,     103.9,   128,     709.78,   709.79,
                                  710.47,  710.48,  745.1,     1024,    M_PI,    M_PI_2,   0x1p-149,
                                  FLT_MIN, FLT_MAX, 0x1p-1074, DBL_MIN, DBL_MAX, INFINITY, NAN};

typedef struct {
  int function, count;
  bool is_f64;
  double xs[LANES], ys[LANES];
  double worst, worst_x;
} Trial;

// `nearest` is the exact value, rounded to the type. `miss` is the result less the exact value.
static double error_in_ulp(double result, double nearest, double miss, bool is_f64) {
  if (result == nearest && !signbit(result) == !signbit(nearest))
    return 0.5;
  if (isnan(nearest) || isnan(result))
    return isnan(nearest) && isnan(result) ? 0 : INFINITY;
  if (isinf(nearest) || isinf(result) || !signbit(result) != !signbit(nearest) ||
      (nearest == 0 && miss == result && result != 0))
    return INFINITY;
  // The power of two below the value.
  uint64_t bits;
  double power;
  memcpy(&bits, &nearest, sizeof bits);
  bits &= UINT64_C(0x7FF) << 52;
  memcpy(&power, &bits, sizeof power);
  double least = is_f64 ? DBL_MIN : FLT_MIN;
  return fabs(miss) / (power > least ? power : least) / (is_f64 ? DBL_EPSILON : FLT_EPSILON);
}

static void note(Trial *trial, int lane, double error) {
  if (error > trial->worst) {
    trial->worst = error;
    trial->worst_x = trial->xs[lane];
  }
}

static void check_f32(Trial *trial) {
  float xs[LANES], ys[LANES], results[LANES];
  for (int i = 0; i < LANES; i++) {
    xs[i] = (float)trial->xs[i];
    ys[i] = (float)trial->ys[i];
  }
  apply_f32(trial->function, xs, ys, results);
  double (*reference)(double) = functions[trial->function].for_f32;
  for (int i = 0; i < LANES; i++) {
    double exact = reference ? reference(xs[i]) : pow((double)xs[i], (double)ys[i]);
    note(trial, i, error_in_ulp(results[i], (float)exact, results[i] - exact, false));
  }
}

static void check_f64(Trial *trial) {
  double results[LANES];
  apply_f64(trial->function, trial->xs, trial->ys, results);
  long double (*reference)(long double) = functions[trial->function].for_f64;
  for (int i = 0; i < LANES; i++) {
    long double exact = reference ? reference(trial->xs[i]) : powl(trial->xs[i], trial->ys[i]);
    note(trial, i, error_in_ulp(results[i], (double)exact, (double)(results[i] - exact), true));
  }
}

static void try(Trial *trial, double x, double y) {
  trial->xs[trial->count % LANES] = x;
  trial->ys[trial->count % LANES] = y;
  trial->count = (trial->count + 1) % LANES;
  if (!trial->count)
    (trial->is_f64 ? check_f64 : check_f32)(trial);
}

// An exponent that keeps x^y near the range of f32, and is often whole.
static double exponent_for(const Trial *trial, double x) {
  if (functions[trial->function].for_f32)
    return 0;
  double y = (drand48() * 300 - 160) / log2(fabs(x));
  return x < 0 ? rint(y) : y;
}

// Any magnitude, a moderate one, or one close to 1 or to a multiple of pi / 2.
static double random_f64(int64_t turn) {
  double fraction = 2 * drand48() - 1;
  switch (turn % 4) {
  case 0: return ldexp(fraction, (int)(lrand48() % 2098) - 1073);
  case 1: return ldexp(fraction, (int)(lrand48() % 14) - 3);
  case 2: return 1 + ldexp(fraction, -(int)(lrand48() % 30));
  default: return (double)(lrand48() >> lrand48() % 30) * M_PI_2;
  }
}

// Whether each result is within 1 ULP of the f64 function's, which is far quicker to ask than libm.
static bool agrees_with_f64(int function, const float *xs) {
  float results[LANES];
  double wide_xs[LANES], wide[LANES];
  for (int i = 0; i < LANES; i++)
    wide_xs[i] = xs[i];
  apply_f32(function, xs, xs, results);
  apply_f64(function, wide_xs, wide_xs, wide);
  int agreeing = 0;
  for (int i = 0; i < LANES; i++)
    agreeing += (results[i] == (float)wide[i] && !signbit(results[i]) == !signbit(wide[i])) ||
                (isnan(results[i]) && isnan(wide[i])) ||
                fabs(results[i] - wide[i]) < fabs(wide[i]) * (FLT_EPSILON / 2);
  return agreeing == LANES;
}

// Angles from 2^17 on are libm's own work, and slow, so they are only sampled.
static void sweep_f32(Trial *trial, int64_t stride) {
  enum { HUGE_ANGLE_STRIDE = 1021 };
  double (*reference)(double) = functions[trial->function].for_f32;
  bool takes_angle = reference == sin || reference == cos || reference == tan;
  for (int64_t next = 0; next <= UINT32_MAX;) {
    float xs[LANES];
    for (int i = 0; i < LANES; i++, next += stride)
      memcpy(&xs[i], &(uint32_t){(uint32_t)next}, sizeof xs[i]);
    if (takes_angle && stride < HUGE_ANGLE_STRIDE && fabsf(xs[0]) >= 0x1p17F)
      next += (int64_t)LANES * HUGE_ANGLE_STRIDE;
    if (reference && stride == 1 && agrees_with_f64(trial->function, xs))
      continue;
    for (int i = 0; i < LANES; i++)
      try(trial, xs[i], exponent_for(trial, xs[i]));
  }
}

static bool measure(Trial trial, int64_t stride, int64_t samples) {
  const int count = sizeof specials / sizeof *specials;
  for (int i = 0; i < 2 * count; i++)
    for (int j = 0; j < 2 * count; j++)
      try(&trial, i % 2 ? -specials[i / 2] : specials[i / 2],
          j % 2 ? -specials[j / 2] : specials[j / 2]);
  for (int64_t i = 0; trial.is_f64 && i < samples; i++) {
    double x = random_f64(i);
    try(&trial, x, exponent_for(&trial, x));
  }
  if (!trial.is_f64)
    sweep_f32(&trial, stride);
  printf("%s f%d: %.2f ULP at %.17g\n", functions[trial.function].name, trial.is_f64 ? 64 : 32,
         trial.worst, trial.worst_x);
  return !fflush(stdout) && trial.worst <= ALLOWED_ULP;
}

int main(int argc, char **argv) {
  if (argc < 3)
    return 2;
  int64_t stride = strtoll(argv[1], NULL, 10), samples = strtoll(argv[2], NULL, 10);
  bool all_good = true;
  for (int i = 0; i < (int)(sizeof functions / sizeof *functions); i++)
    for (int is_f64 = 0; is_f64 < 2 && (argc < 4 || !strcmp(argv[3], functions[i].name)); is_f64++)
      all_good &= measure((Trial){.function = i, .is_f64 = is_f64}, stride, samples);
  return !all_good;
}
