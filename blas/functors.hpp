#pragma once

// Kernels that treat each index pair alone, written once for cores and GPUs and run by
// `for_each`. A functor has no state, and memory reaches it only as views.

#include <cstddef>
#include <tuple>

#include "blas/functors/conversions.hpp"
#include "blas/functors/entries.hpp"
#include "blas/functors/reductions.hpp"
#include "blas/functors/reflectors.hpp"
#include "blas/functors/swaps.hpp"

namespace tesela::blas {

/// Every functor that `for_each` can run.
template <class T>
using ScalarFunctors =
    std::tuple<CopyEntry<T>, CopyTriangle<T>, ScaleEntry<T>, AddEntry<T>, AddMirrored<T>,
               FillEntry<T>, ScaleBothSides<T>, ExpandEntry<T>, StartReflector<T>,
               EliminateSigned<T>, FinishSigned<T>, FinishReflectors<T>, ReduceRow<T>,
               ExchangeRow<T>, ReorderEntry<T>>;

using Functors = decltype(std::tuple_cat(
    ScalarFunctors<float>(), ScalarFunctors<double>(), ScalarFunctors<std::complex<float>>(),
    ScalarFunctors<std::complex<double>>(),
    std::tuple<CopyEntry<Index>, ShiftPivot, TraceSwap, SplitEntry, ScaleBothSides<double, float>,
               ScaleBothSides<std::complex<double>, std::complex<float>>>()));

template <class Functor, std::size_t position = 0>
constexpr std::size_t find_functor() {
  if constexpr (std::is_same_v<Functor, std::tuple_element_t<position, Functors>>) {
    return position;
  } else {
    return find_functor<Functor, position + 1>();
  }
}

/// A functor's position in `Functors`. One that is missing there does not compile.
template <class Functor>
constexpr std::size_t functor_index = find_functor<Functor>();

}  // namespace tesela::blas
