#pragma once

#include "blas/functors.hpp"
#include "blas/scratch.hpp"

namespace tesela::blas {

/// `rank_2k` by one whole product.
template <class T, class Device>
void add_product_and_mirror(Device& device, Symmetry symmetry, Uplo uplo, T alpha, ConstView<T> a,
                            ConstView<T> b, T beta, View<T> c) {
  const Scratch<T> product(device, c.rows, c.cols);
  gemm<T>(device, alpha, a, b, 0, product);
  for_each<AddMirrored<T>>(device, c.rows, c.cols, part_of(uplo), symmetry, product, beta, c);
}

}  // namespace tesela::blas
