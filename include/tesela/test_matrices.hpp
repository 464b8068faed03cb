#pragma once

// Entries for `generate`. Each depends only on its position and the arguments, so a matrix is the
// same, bit for bit, on any grid and with any tiles.

#include <cstdint>

#include <tesela/elementwise.hpp>

namespace tesela {

/// Real and imaginary parts are uniform between -1 and 1.
template <class T>
TESELA_API EntryFunction<T> random_entries(std::uint64_t seed = 0);

/// A dense matrix whose singular values fall geometrically from 1 to 1 / condition.
template <class T>
TESELA_API EntryFunction<T> conditioned_entries(Index rows, Index cols, double condition,
                                                std::uint64_t seed = 0);

/// The same, Hermitian and positive definite.
template <class T>
TESELA_API EntryFunction<T> positive_definite_entries(Index order, double condition,
                                                      std::uint64_t seed = 0);

}  // namespace tesela
