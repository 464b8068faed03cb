#include "interfaces/c/translate.hpp"

#include <cctype>
#include <string>
#include <string_view>

namespace tesela::c {
namespace {

char one_of(std::string_view letters, const char* option, char given) {
  const auto letter = static_cast<char>(std::toupper(static_cast<unsigned char>(given)));
  if (letters.find(letter) == std::string_view::npos)
    throw Error(std::string(option) + " must be one of the letters " + std::string(letters));
  return letter;
}

}  // namespace

Side side_named(char letter) { return Side{one_of("LR", "side", letter)}; }
Uplo uplo_named(char letter) { return Uplo{one_of("LU", "uplo", letter)}; }
Diag diag_named(char letter) { return Diag{one_of("NU", "diag", letter)}; }
Op op_named(char letter) { return Op{one_of("NTC", "op", letter)}; }
Norm norm_named(char letter) { return Norm{one_of("1IMF", "norm", letter)}; }
Direction direction_named(char letter) {
  return one_of("FB", "direction", letter) == 'F' ? Direction::forward : Direction::backward;
}

void require_type(const tesela_matrix& a, char type) {
  if (a.type == type) return;
  throw Error(type == TESELA_INT64 ? "pivots must be of type TESELA_INT64"
                                   : "the matrices must have one scalar type");
}

}  // namespace tesela::c

tesela_matrix tesela_on_host(char type, const void* data, int64_t rows, int64_t cols, int64_t ld) {
  return {data, rows, cols, ld, nullptr, type, false, false, false};
}

tesela_matrix tesela_on_device(char type, const void* data, int64_t rows, int64_t cols, int64_t ld,
                               void* stream) {
  return {data, rows, cols, ld, stream, type, true, false, false};
}

tesela_matrix tesela_transpose(tesela_matrix a) {
  a.transposed = !a.transposed;
  return a;
}

tesela_matrix tesela_adjoint(tesela_matrix a) {
  a.conjugated = !a.conjugated;
  return tesela_transpose(a);
}

tesela_scalar tesela_real(double value) { return {value, 0}; }
