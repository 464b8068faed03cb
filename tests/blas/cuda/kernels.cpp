// The GPU kernels alone, at the sizes where they change their method. Every result is exact, on a
// GPU and on the CUDA double.

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include <boost/test/unit_test.hpp>

#include "blas/cuda/cuda.hpp"
#include "blas/cuda/vendor.hpp"

namespace tesela::blas {
namespace {

using SingleComplex = std::complex<float>;
using Singles = std::tuple<float, SingleComplex>;

std::shared_ptr<void> allocate(std::size_t bytes) {
  void* data = nullptr;
  check(cudaMalloc(&data, bytes), "allocating");
  return {data, [](void* array) {
            cudaDeviceSynchronize();
            cudaFree(array);
          }};
}

template <class T>
class Array : public View<T> {
public:
  Array(Index height, Index width)
      : View<T>{nullptr, height, width, height}, memory_(allocate(bytes())) {
    this->data = static_cast<T*>(memory_.get());
  }
  Array(Index height, Index width, const auto& entry) : Array(height, width) {
    std::vector<T> values(height * width);
    for (Index j = 0; j < width; ++j) {
      for (Index i = 0; i < height; ++i) values[i + j * height] = entry(i, j);
    }
    check(cudaMemcpy(this->data, values.data(), bytes(), cudaMemcpyHostToDevice), "uploading");
  }

  [[nodiscard]] Index count_other_than(const auto& entry) const {
    std::vector<T> values(this->rows * this->cols);
    check(cudaMemcpy(values.data(), this->data, bytes(), cudaMemcpyDeviceToHost), "downloading");
    Index others = 0;
    for (Index j = 0; j < this->cols; ++j) {
      for (Index i = 0; i < this->rows; ++i) others += values[i + j * this->ld] != entry(i, j);
    }
    return others;
  }

private:
  [[nodiscard]] std::size_t bytes() const { return this->rows * this->cols * sizeof(T); }

  std::shared_ptr<void> memory_;
};

bool in_triangle(Uplo uplo, Index i, Index j) { return contains(part_of(uplo), i, j); }

/// A triangle of min(i, j), whose Cholesky factor is all ones, and -1 in the other.
float minimum(Uplo uplo, Index i, Index j) {
  return in_triangle(uplo, i, j) ? static_cast<float>(std::min(i, j) + 1) : -1;
}

float factor_of_minimum(Uplo uplo, Index i, Index j) { return in_triangle(uplo, i, j) ? 1 : -1; }

}  // namespace

BOOST_AUTO_TEST_CASE(the_build_has_code_for_the_gpu) {
  BOOST_TEST(Cuda::available());
  BOOST_TEST(has_kernels_for_current_device());
}

BOOST_AUTO_TEST_CASE_TEMPLATE(products_in_each_precision_keep_ten_bits, T, Singles) {
  constexpr Index m = 300;
  constexpr Index n = 257;
  constexpr Index depth = 261;
  T unit = 1;
  if constexpr (is_complex<T>) unit = {0, 1};
  // Too fine for one bfloat16. Of each pair of entries that meet, one is coarse.
  const auto entry = [](Index outer, Index inner, Index turn) {
    return static_cast<float>(inner % 2 == turn ? 700 + outer : 1 + outer % 3);
  };
  const auto left = [&](Index i, Index k) { return unit * entry(i, k, 0); };
  const auto right = [&](Index k, Index j) { return T(entry(j, k, 1)); };
  const auto product = [&](Index i, Index j) {
    constexpr Index pairs = depth / 2;
    const T even = left(i, 0) * right(0, j);
    return static_cast<float>(pairs) * (even + left(i, 1) * right(1, j)) + even;
  };
  const Array<T> a(m, depth, left);
  const Array<T> b(depth, n, right);
  const Array<T> a_turned(depth, m, [&](Index k, Index i) { return conjugate(left(i, k)); });
  const Array<T> b_turned(n, depth, [&](Index j, Index k) { return right(k, j); });
  Cuda cuda;
  for (const Precision precision : {Precision::full, Precision::split, Precision::tf32}) {
    cuda.allow(precision);
    for (const View<T> x : {View<T>(a), a_turned.adjoint()}) {
      for (const View<T> y : {View<T>(b), b_turned.transpose()}) {
        const Array<T> c(m, n);
        gemm<T>(cuda, 1, x, y, 0, c);
        BOOST_TEST(c.count_other_than(product) == 0, "precision " << static_cast<int>(precision));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(cholesky_ignores_the_other_triangle_and_an_imaginary_diagonal) {
  constexpr Index n = 200;
  Cuda cuda;
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const Array<SingleComplex> a(
        n, n, [&](Index i, Index j) { return SingleComplex(minimum(uplo, i, j), i == j ? 5 : 0); });
    BOOST_TEST(potrf<SingleComplex>(cuda, uplo, a) == 0);
    BOOST_TEST(a.count_other_than(std::bind_front(factor_of_minimum, uplo)) == 0);
  }
}

BOOST_AUTO_TEST_CASE(a_large_cholesky_goes_by_halves) {
  constexpr Index n = 4400;
  Cuda cuda;
  const Array<float> indefinite(n, n, [](Index i, Index j) {
    return minimum(Uplo::lower, i, j) - (i == 2400 && j == i ? 2.0F : 0.0F);
  });
  BOOST_TEST(potrf<float>(cuda, Uplo::lower, indefinite) == 2401);

  // Its products multiply only ones.
  cuda.allow(Precision::tf32);
  const Array<float> a(n, n, std::bind_front(minimum, Uplo::upper));
  BOOST_TEST(potrf<float>(cuda, Uplo::upper, a) == 0);
  BOOST_TEST(a.count_other_than(std::bind_front(factor_of_minimum, Uplo::upper)) == 0);
}

BOOST_AUTO_TEST_CASE(lu_needs_no_room_for_a_second_matrix) {
  constexpr Index n = 64;
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  // On a GPU, half of this leaves the libraries room to load their code.
  const std::size_t bytes = std::min(free / 32, std::size_t{512} << 20);
  const auto m = static_cast<Index>(bytes / n / sizeof(double));
  const Array<double> a(m, n);
  const Array<Index> pivots(n, 1);
  Cuda cuda;
  cuda.cusolver();
  for_each<FillEntry<double>>(cuda, m, n, 0.0, 2.0, a);
  for_each<FillEntry<double>>(cuda, 1, 1, 0.0, 4.0, a.block(m - 1, n - 1, 1, 1));

  check(cudaMemGetInfo(&free, &total), "asking for the free memory");
  const std::shared_ptr<void> taken = allocate(free - bytes / 2);
  BOOST_TEST(getrf<double>(cuda, a, pivots) == 0);
  BOOST_TEST(pivots.count_other_than([&](Index i, Index) { return i == n - 1 ? m : i + 1; }) == 0);
  BOOST_TEST(entries<double>(cuda, a.block(m - 1, n - 1, 1, 1))[0] == 0.5);
  BOOST_TEST(cudaGetLastError() == cudaSuccess);
}

}  // namespace tesela::blas
