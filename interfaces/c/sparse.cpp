#include <tesela/sparse.hpp>

#include <algorithm>
#include <array>

#include "interfaces/c/status.hpp"

using namespace tesela;
using namespace tesela::c;

namespace {

Indices indices(const void* data, char type) {
  if (type == TESELA_INT32) return static_cast<const std::int32_t*>(data);
  if (type == TESELA_INT64) return static_cast<const std::int64_t*>(data);
  throw Error("the starts and the columns must be of type TESELA_INT32 or TESELA_INT64");
}

/// The C API numbers its choices as the C++ one does.
template <class Choice>
Choice choice(int number, Choice last, const char* option) {
  if (number < 0 || number > static_cast<int>(last))
    throw Error(std::string("there is no such ") + option);
  return static_cast<Choice>(number);
}
static_assert(TESELA_FSAI == static_cast<int>(Preconditioner::fsai) &&
              TESELA_ON_OPENCL == static_cast<int>(Devices::opencl));

template <class T>
CgReport solve(const tesela_sparse& a, const void* b, void* x, const tesela_cg_options& given) {
  const auto rows = static_cast<std::size_t>(std::max<Index>(a.rows, 0));
  if (rows > 0 && (b == nullptr || x == nullptr)) throw Error("b or x is null");
  CgOptions options{.start_from_x = given.start_from_x};
  if (given.tolerance != 0) options.tolerance = given.tolerance;
  if (given.iteration_limit != 0) options.iteration_limit = given.iteration_limit;
  if (given.progress != nullptr) {
    options.progress = [&](Index iterations, double residual) {
      given.progress(iterations, residual, given.context);
    };
  }
  return cg<T>({a.rows, indices(a.starts, a.starts_type), indices(a.columns, a.columns_type),
                static_cast<const T*>(a.values)},
               {static_cast<const T*>(b), rows}, {static_cast<T*>(x), rows}, options,
               {choice(given.preconditioner, Preconditioner::fsai, "preconditioner"),
                choice(given.devices, Devices::opencl, "kind of device")});
}

}  // namespace

tesela_status tesela_cg(tesela_sparse a, const void* b, void* x, const tesela_cg_options* options,
                        tesela_cg_report* report) {
  const tesela_cg_options given = options != nullptr ? *options : tesela_cg_options{};
  CgReport found;
  const tesela_status ran = status_of([&] {
    if (a.type != TESELA_FLOAT && a.type != TESELA_DOUBLE)
      throw Error("a sparse matrix must be of type TESELA_FLOAT or TESELA_DOUBLE");
    found = a.type == TESELA_FLOAT ? solve<float>(a, b, x, given) : solve<double>(a, b, x, given);
    return Future();
  });
  if (report != nullptr) *report = {found.iterations, found.residual};
  if (given.history != nullptr)
    std::copy_n(found.history.begin(),
                std::clamp<Index>(given.history_room, 0, std::ssize(found.history)), given.history);
  if (ran != TESELA_SUCCESS || found.converged()) return ran;
  constexpr std::array statuses{TESELA_SUCCESS,    TESELA_UNSYMMETRIC, TESELA_INDEFINITE,
                                TESELA_NOT_FINITE, TESELA_STAGNATED,   TESELA_ITERATION_LIMIT};
  return because(found.message.c_str(), statuses.at(static_cast<std::size_t>(found.status)));
}
