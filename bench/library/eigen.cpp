// Sparse kernels on Eigen 3.4, with 32-bit indices.
#include "bench.h"
#include <Eigen/Dense>
#include <Eigen/Sparse>

template <class T> using Csr = Eigen::SparseMatrix<T, Eigen::RowMajor>;
using Panel = Eigen::Matrix<float, Eigen::Dynamic, 64, Eigen::RowMajor>;

template <class T> static Csr<T> csr(Pattern p, T *val) {
  return Eigen::Map<Csr<T>>(p.rows, p.rows, p.nnz, p.pos, p.crd, val);
}

static Csr<double> csr64(Pattern p, int seed) { return csr(p, random_f64(p.nnz, seed)); }

template <class M> static double check(M &m) {
  m.makeCompressed();
  return CHECK_SPARSE(m.rows(), m.outerIndexPtr(), m.innerIndexPtr(), m.valuePtr());
}

static void spmv() {
  auto a = csr64(spmv_pattern(), 12);
  Eigen::VectorXd x = Eigen::VectorXd::Map(random_f64(a.rows(), 2), a.rows()), y(a.rows());
  MEASURE(a.valuePtr()[0] = POKE, y.noalias() = a * x, check_f64(y.data(), y.size()));
}

static void spmm() {
  Pattern p = spmm_pattern();
  auto a = csr(p, random_f32(p.nnz, 12));
  Panel b = Panel::Map(random_f32(p.rows * 64, 2), p.rows, 64), c(p.rows, 64);
  MEASURE(a.valuePtr()[0] = POKE, c.noalias() = a * b, check_f32(c.data(), c.size()));
}

static void spgemm() {
  Csr<double> a = csr64(spgemm_pattern(10), 12), b = csr64(spgemm_pattern(20), 22), c;
  MEASURE(a.valuePtr()[0] = POKE, c = a * b, check(c));
}

static void add() {
  Csr<double> a = csr64(add_pattern(10), 12), b = csr64(add_pattern(20), 22), c;
  MEASURE(a.valuePtr()[0] = POKE, c = a + b, check(c));
}

static void to_csc() {
  auto a = csr64(add_pattern(10), 12);
  Eigen::SparseMatrix<double, Eigen::ColMajor> c;
  MEASURE(a.valuePtr()[0] = POKE, c = a, check(c));
}

KERNELS({"sparse-spmv", spmv}, {"sparse-spmm", spmm}, {"sparse-spgemm", spgemm},
        {"sparse-add", add}, {"sparse-csr-to-csc", to_csc})
