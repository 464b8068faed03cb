#pragma once

// Makes a C++ call, and turns its outcome into a status code and a reason.

#include <functional>

#include <tesela/future.hpp>

#include "interfaces/c/translate.hpp"

namespace tesela::c {

/// Keeps the reason for `tesela_last_error`, and returns the status.
tesela_status because(const char* reason, tesela_status status);

/// Starts a call, waits for it, and keeps any reason for `tesela_last_error`.
tesela_status status_of(const std::function<Future()>& start, Index* info = nullptr);

/// The same for `start<T>()`, where T is the scalar type of `a`.
template <class Start>
tesela_status run(const tesela_matrix& a, Index* info, const Start& start) {
  return status_of(
      [&] {
        if (a.type == TESELA_FLOAT) return start.template operator()<float>();
        if (a.type == TESELA_DOUBLE) return start.template operator()<double>();
        if (a.type == TESELA_COMPLEX_FLOAT) return start.template operator()<std::complex<float>>();
        if (a.type != TESELA_COMPLEX_DOUBLE) throw Error("a matrix has no scalar type");
        return start.template operator()<std::complex<double>>();
      },
      info);
}

template <class Start>
tesela_status run(const tesela_matrix& a, const Start& start) {
  return run(a, nullptr, start);
}

/// The same for a call that returns a number.
template <class Measure>
tesela_status measure(const tesela_matrix& a, double* result, const Measure& measure) {
  return run(a, [&]<class T>() {
    if (result == nullptr) throw Error("the place for the result is null");
    *result = measure(matrix<T>(a));
    return Future();
  });
}

}  // namespace tesela::c
