#include <tesela/test_matrices.hpp>

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include "algorithms/narrow.hpp"

namespace tesela {

using algorithms::narrow;

namespace {

/// The finalizer of SplitMix64: each bit of the input reaches all of the output.
std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

std::uint64_t hash(std::uint64_t seed, Index value) {
  return mix(seed + 0x9e3779b97f4a7c15 * static_cast<std::uint64_t>(value + 1));
}

double uniform(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-52 - 1; }

/// A random permutation with random signs, or phases: unitary, and cheap to apply to an index.
struct Shuffle {
  Shuffle(Index size, bool complex, std::uint64_t seed) : order(static_cast<std::size_t>(size)) {
    std::iota(order.begin(), order.end(), 0);
    for (Index i = 0; i < size; ++i) {
      const std::uint64_t bits = hash(seed, i);
      std::swap(order[i], order[bits % static_cast<std::uint64_t>(i + 1)]);
      const double turn = uniform(mix(bits));
      phases.push_back(complex ? std::polar(1.0, std::numbers::pi * turn)
                               : std::copysign(1.0, turn));
    }
  }

  std::vector<Index> order;
  std::vector<std::complex<double>> phases;
};

/// U S V^T for the cosine bases U and V, and S = diag(ratio^k). Each entry is a geometric series
/// of cosines, which has a closed form, so no entry needs any other.
class CosineProduct {
public:
  CosineProduct(Index rows, Index cols, double condition)
      : rows_(rows),
        cols_(cols),
        rank_(std::min(rows, cols)),
        decay_(std::log(condition) / static_cast<double>(std::max<Index>(rank_ - 1, 1))) {
    if (rows < 0 || cols < 0 || !(condition >= 1) || std::isinf(condition)) {
      throw Error("a test matrix needs a shape, and a finite condition of at least 1");
    }
  }

  double operator()(Index i, Index j) const {
    const Index left = (2 * i + 1) * cols_;
    const Index right = (2 * j + 1) * rows_;
    return (series(std::abs(left - right)) + series(left + right) - 1) /
           std::sqrt(static_cast<double>(rows_ * cols_));
  }

private:
  /// 1 - exp(-decay + 2 pi i turn / period), without cancellation.
  static std::complex<double> one_minus(double decay, Index turn, Index period) {
    turn %= period;
    const double half = std::numbers::pi *
                        static_cast<double>(2 * turn > period ? turn - period : turn) /
                        static_cast<double>(period);
    const double size = std::exp(-decay);
    return {2 * size * std::pow(std::sin(half), 2) - std::expm1(-decay),
            -size * std::sin(2 * half)};
  }

  /// The sum of ratio^k cos(2 pi k turn / (4 rows cols)) over k below the rank.
  [[nodiscard]] double series(Index turn) const {
    const Index period = 4 * rows_ * cols_;
    const std::complex<double> denominator = one_minus(decay_, turn, period);
    if (denominator == 0.0) return static_cast<double>(rank_);
    return (one_minus(decay_ * static_cast<double>(rank_), turn, period / rank_) / denominator)
        .real();
  }

  Index rows_;
  Index cols_;
  Index rank_;
  double decay_;
};

template <class T>
EntryFunction<T> shuffled(Index rows, Index cols, double condition, std::uint64_t row_seed,
                          std::uint64_t col_seed) {
  const CosineProduct product(rows, cols, condition);
  return [product, down = Shuffle(rows, is_complex<T>, row_seed),
          across = Shuffle(cols, is_complex<T>, col_seed)](Index i, Index j) {
    if (std::cmp_greater_equal(i, down.order.size()) ||
        std::cmp_greater_equal(j, across.order.size())) {
      throw Error("the matrix is larger than the test matrix that should fill it");
    }
    return narrow<T>(down.phases[i] * std::conj(across.phases[j]) *
                     product(down.order[i], across.order[j]));
  };
}

}  // namespace

template <class T>
EntryFunction<T> random_entries(std::uint64_t seed) {
  return [seed](Index i, Index j) {
    const std::uint64_t bits = hash(hash(mix(seed), j), i);
    return narrow<T>({uniform(bits), uniform(mix(bits))});
  };
}

template <class T>
EntryFunction<T> conditioned_entries(Index rows, Index cols, double condition, std::uint64_t seed) {
  return shuffled<T>(rows, cols, condition, hash(seed, 0), hash(seed, 1));
}

template <class T>
EntryFunction<T> positive_definite_entries(Index order, double condition, std::uint64_t seed) {
  // One triangle is mirrored, so that the matrix is Hermitian to the last bit.
  return [entry = shuffled<T>(order, order, condition, hash(seed, 0), hash(seed, 0))](Index i,
                                                                                      Index j) {
    const std::complex<double> lower = entry(std::max(i, j), std::min(i, j));
    return narrow<T>(i == j ? lower.real() : i > j ? lower : std::conj(lower));
  };
}

#define INSTANTIATE(T)                                              \
  template decltype(random_entries<T>) random_entries<T>;           \
  template decltype(conditioned_entries<T>) conditioned_entries<T>; \
  template decltype(positive_definite_entries<T>) positive_definite_entries<T>;
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela
