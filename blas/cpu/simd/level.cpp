// Compiled once for each level, with TESELA_VECTOR_BYTES set to 16, 32 or 64.
//
// A pragma turns the instructions on, and only after every outside header. A compiler flag would
// also apply to those headers' inline functions, and the linker may pick that copy for everyone.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include "blas/cpu/simd/kernels.hpp"

#if TESELA_VECTOR_BYTES > 16
#include <immintrin.h>

#define TESELA_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define TESELA_TARGET(features) \
  TESELA_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#else
#define TESELA_TARGET(features) TESELA_PRAGMA(GCC push_options) TESELA_PRAGMA(GCC target(features))
#endif
#endif

#if TESELA_VECTOR_BYTES == 64
#define TESELA_LEVEL avx512
TESELA_TARGET("avx2,fma,avx512f,avx512dq,avx512vl")
#elif TESELA_VECTOR_BYTES == 32
#define TESELA_LEVEL avx2
TESELA_TARGET("avx2,fma")
#else
#define TESELA_LEVEL baseline
#endif

#include "blas/cpu/simd/cholesky.hpp"
#include "blas/cpu/simd/columns.hpp"
#include "blas/cpu/simd/dots.hpp"
#include "blas/cpu/simd/multiply.hpp"
#include "blas/cpu/simd/norms.hpp"
#include "blas/cpu/simd/pack.hpp"
#include "blas/cpu/simd/solve.hpp"
#include "blas/cpu/simd/thin.hpp"
#include "blas/cpu/simd/triangle.hpp"

#if TESELA_VECTOR_BYTES > 16
#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif
#endif

namespace tesela::blas::simd {

template <class T, Level L>
const Kernels<T>& kernels_at() {
  namespace level = TESELA_LEVEL;
  static constexpr Kernels<T> table{
      level::copy<T>,       level::multiply<T>,          level::dots<T>,
      level::sweeps<T>,     level::multiply_triangle<T>, level::solve<T>,
      level::substitute<T>, level::cholesky<T>,          level::add<T>,
      level::swap<T>,       level::eliminate<T>,         level::norms<T>};
  return table;
}

#define TESELA_INSTANTIATE(T) template const Kernels<T>& kernels_at<T, Level::TESELA_LEVEL>();
TESELA_FOR_EACH_SCALAR(TESELA_INSTANTIATE)

}  // namespace tesela::blas::simd
