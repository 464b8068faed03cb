#include "blas/cpu/blis.hpp"

#include <blis.h>

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "blas/cpu/cpu.hpp"

// BLIS reads its environment through these functions, and the linker takes these definitions
// before the archive's. So the application's BLIS_* variables, which can abort, never reach the
// private copy, and kernels are chosen by features: BLIS goes by model, and gives a processor
// newer than itself plain C loops.
extern "C" gint_t bli_env_get_var([[maybe_unused]] const char* env, gint_t fallback) {
#ifdef BLIS_CONFIG_HASWELL
  if (std::string_view(env) == "BLIS_ARCH_TYPE") {
    if (tesela::blas::Cpu::highest_level() != tesela::blas::Level::baseline)
      return BLIS_ARCH_HASWELL;
  }
#endif
  return fallback;
}

extern "C" char* bli_env_get_str([[maybe_unused]] const char* env) { return nullptr; }

namespace tesela::blas::blis {
namespace {

static_assert(sizeof(inc_t) == sizeof(std::ptrdiff_t),
              "BLIS must be built with full-width offsets");

template <class T>
constexpr num_t type_code = std::is_same_v<Real<T>, float>
                                ? (is_complex<T> ? BLIS_SCOMPLEX : BLIS_FLOAT)
                                : (is_complex<T> ? BLIS_DCOMPLEX : BLIS_DOUBLE);

template <class T>
obj_t object(ConstView<T> a) {
  obj_t result;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): BLIS has no read-only objects
  bli_obj_create_with_attached_buffer(type_code<T>, a.rows, a.cols, const_cast<T*>(a.data),
                                      a.row_stride(), a.col_stride(), &result);
  if (a.conjugated) bli_obj_set_conj(BLIS_CONJUGATE, &result);
  return result;
}

}  // namespace

std::string kernels() { return bli_arch_string(bli_arch_query_id()); }

template <class T>
void gemm(T alpha, ConstView<T> a, ConstView<T> b, T beta, View<T> c) {
  obj_t alpha_object = object<T>({&alpha, 1, 1});
  obj_t beta_object = object<T>({&beta, 1, 1});
  // BLIS's kernels for unpacked operands read past the end of an array.
  rntm_t packing;
  bli_rntm_init(&packing);
  bli_rntm_disable_l3_sup(&packing);
  constexpr Index block = 1024;  // bounds the buffers that BLIS packs into and keeps
  for (Index j = 0; j < c.cols; j += block) {
    for (Index i = 0; i < c.rows; i += block) {
      const Index rows = std::min(block, c.rows - i);
      const Index cols = std::min(block, c.cols - j);
      obj_t a_object = object<T>(a.block(i, 0, rows, a.cols));
      obj_t b_object = object<T>(b.block(0, j, b.rows, cols));
      obj_t c_object = object<T>(c.block(i, j, rows, cols));
      bli_gemm_ex(&alpha_object, &a_object, &b_object, &beta_object, &c_object, nullptr, &packing);
    }
  }
}

#define TESELA_INSTANTIATE(T) template void gemm(T, ConstView<T>, ConstView<T>, T, View<T>);
TESELA_FOR_EACH_SCALAR(TESELA_INSTANTIATE)

}  // namespace tesela::blas::blis
