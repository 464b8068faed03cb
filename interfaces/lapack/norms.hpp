#pragma once

#include "interfaces/lapack/caller.hpp"

namespace tesela::lapack {

/// What it takes to measure an entry, in a product's flops.
constexpr double cost_of_entry = 64;

/// A norm of a general matrix, on whichever library suits its size.
template <class T>
double general_norm(Norm norm, const View<const T>& a);

/// A norm of one part of a matrix, without libtesela.
template <class T>
double norm_on_this_thread(Norm norm, const View<const T>& a, Part part = Part::all,
                           Diag diag = Diag::non_unit);

}  // namespace tesela::lapack
