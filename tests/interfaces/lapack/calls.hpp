#pragma once

// What an application declares for itself, and a matrix whose factors are exact.

#include <algorithm>
#include <cstddef>
#include <vector>

extern "C" {
void dpotrf_(const char* uplo, const int& n, double* a, const int& lda, int& info,
             std::size_t uplo_length);
void dposv_(const char* uplo, const int& n, const int& nrhs, double* a, const int& lda, double* b,
            const int& ldb, int& info, std::size_t uplo_length);
void dgemm_(const char* op_a, const char* op_b, const int& m, const int& n, const int& k,
            const double& alpha, const double* a, const int& lda, const double* b, const int& ldb,
            const double& beta, double* c, const int& ldc, std::size_t op_a_length,
            std::size_t op_b_length);
}

namespace tesela::test {

/// Large enough to run as tasks.
constexpr int order = 600;

/// Entries min(i, j), counted from 1. The Cholesky factor is a triangle of ones.
inline void set_to_minimum(double* a, int n, std::ptrdiff_t ld) {
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) a[i + j * ld] = std::min(i, j) + 1;
  }
}

inline std::vector<double> minimum_entries(int n) {
  std::vector<double> a(static_cast<std::size_t>(n) * n);
  set_to_minimum(a.data(), n, n);
  return a;
}

/// Factors such a matrix, and checks both triangles.
inline bool factors_exactly(double* a, int n, int ld) {
  int info = -1;
  dpotrf_("L", n, a, ld, info, 1);
  bool right = info == 0;
  for (std::ptrdiff_t j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) right &= a[i + j * ld] == (i < j ? i + 1 : 1);
  }
  return right;
}

inline bool factors_exactly(int n = order) {
  return factors_exactly(minimum_entries(n).data(), n, n);
}

}  // namespace tesela::test
