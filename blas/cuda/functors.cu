// Compiles every functor for the GPU.

#include <array>
#include <utility>

#include "blas/cuda/cuda.hpp"
#include "blas/cuda/launch.cuh"
#include "blas/cuda/vendor.hpp"

namespace tesela::blas {
namespace {

using Launcher = cudaError_t (*)(cudaStream_t, Sweep, Index, Index, const void* const*);

template <class Functor, class Signature = decltype(&Functor::operator())>
struct Unpack;

template <class Functor, class... Parameters>
struct Unpack<Functor, void (Functor::*)(Index, Index, Parameters...) const> {
  template <std::size_t... position>
  static cudaError_t call(cudaStream_t stream, Sweep sweep, Index rows, Index cols,
                          const void* const* arguments,
                          std::index_sequence<position...> /*positions*/) {
    return launch<Functor, Parameters...>(stream, sweep, rows, cols,
                                          *static_cast<const Parameters*>(arguments[position])...);
  }
  static cudaError_t run(cudaStream_t stream, Sweep sweep, Index rows, Index cols,
                         const void* const* arguments) {
    return call(stream, sweep, rows, cols, arguments, std::index_sequence_for<Parameters...>());
  }
};

template <class... Functor>
constexpr std::array<Launcher, sizeof...(Functor)> launchers_of(std::tuple<Functor...> /*list*/) {
  return {&Unpack<Functor>::run...};
}

}  // namespace

bool has_kernels_for_current_device() {
  constexpr auto any = &for_each_kernel<CopyEntry<float>, View<const float>, View<float>>;
  cudaFuncAttributes attributes{};
  return succeeded(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(any)));
}

void launch_functor(Cuda& cuda, std::size_t functor, Sweep sweep, Index rows, Index cols,
                    const void* const* arguments) {
  static constexpr auto launchers = launchers_of(Functors());
  check(launchers[functor](cuda.stream(), sweep, rows, cols, arguments), "a kernel launch");
}

}  // namespace tesela::blas
