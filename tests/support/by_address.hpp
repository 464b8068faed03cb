#pragma once

// Calls Fortran symbols, which take everything by address, without a declaration for each.

#include <array>
#include <cstddef>
#include <tuple>

#include <tesela/types.hpp>

namespace tesela::test {

/// A routine in its four types.
struct Fortran {
  std::array<void (*)(), 4> functions;

  /// Passes a distributed array as its four arguments, a vector as its entries, a pointer as it is
  /// and all else by reference.
  template <class T, class Result = void>
  Result call(auto&&... arguments) const {
    const auto function = functions[2 * is_complex<T> + (sizeof(Real<T>) == sizeof(double))];
    return std::apply(
        [&](auto... addresses) {
          return reinterpret_cast<Result (*)(decltype(addresses)..., std::size_t)>(function)(
              addresses..., 1);
        },
        std::tuple_cat(addresses_of(arguments)...));
  }

  /// The same, and returns the last argument, `info`.
  template <class T>
  int info(auto&&... arguments) const {
    int result = -1234;
    call<T>(arguments..., result);
    return result;
  }

private:
  template <class Argument>
  static auto addresses_of(Argument& argument) {
    using Address = const void*;
    if constexpr (requires { argument.descriptor; }) {
      return std::tuple<Address, Address, Address, Address>(
          argument.data.data(), &argument.first_row, &argument.first_col, &argument.descriptor);
    } else if constexpr (requires { argument.data(); }) {
      return std::tuple<Address>(argument.data());
    } else if constexpr (std::is_pointer_v<Argument>) {
      return std::tuple<Address>(argument);
    } else {
      return std::tuple<Address>(&argument);
    }
  }
};

}  // namespace tesela::test
