#include <tesela/elementwise.hpp>

#include <memory>

#include "algorithms/elementwise/elementwise.hpp"

namespace tesela::async {

using namespace algorithms;

namespace {

template <class T>
struct Generate {
  using Function = std::shared_ptr<const EntryFunction<T>>;

  static constexpr auto name = "generate";
  static constexpr Role role = Role::host;
  static double flops(const Function& /*entry*/, Index /*row*/, Index /*col*/, Out<T> a) {
    return volume(a.rows, a.cols);
  }
  static void run(blas::Cpu& /*cpu*/, const Function& entry, Index row, Index col, View<T> a) {
    for (Index j = 0; j < a.cols; ++j) {
      for (Index i = 0; i < a.rows; ++i) a.set(i, j, (*entry)(row + i, col + j));
    }
  }
};

}  // namespace

template <class T>
Future copy(const Input<T>& a, const Writable<T>& b) {
  require_same_shape("copy", a, b);
  return run<T>(
      spreading({"copy", 0, b.cols()}),
      [](Call& call, const auto& to, const auto& from) {
        algorithms::copy(call, Part::all, from, to);
      },
      b, a);
}

template <class T>
Future copy(Uplo uplo, const Input<T>& a, const Writable<T>& b) {
  require_same_shape("copy", a, b);
  return run<T>(
      spreading({"copy", 0, b.cols()}),
      [&](Call& call, const auto& to, const auto& from) {
        algorithms::copy(call, blas::part_of(uplo), from, to);
      },
      Triangle{uplo, b}, Triangle{uplo, a});
}

template <class T>
Future scale(Value<T> alpha, const Writable<T>& a) {
  return run<T>(
      spreading({"scale", 0, a.cols()}),
      [&](Call& call, const auto& all) { algorithms::scale(call, Part::all, alpha, all); }, a);
}

template <class T>
Future add(Value<T> alpha, const Input<T>& a, Value<T> beta, const Writable<T>& b) {
  require_same_shape("add", a, b);
  return run<T>(
      spreading({"add", 0, b.cols()}),
      [&](Call& call, const auto& to, const auto& from) {
        algorithms::add(call, alpha, from, beta, to);
      },
      b, a);
}

template <class T>
Future laset(Value<T> off_diagonal, Value<T> diagonal, const Writable<T>& a) {
  return run<T>(
      spreading({"laset", 0, a.cols()}),
      [&](Call& call, const auto& all) { algorithms::fill(call, off_diagonal, diagonal, all); }, a);
}

template <class T>
Future generate(const EntryFunction<T>& entry, const Writable<T>& a) {
  if (!entry) throw Error("generate: the function is empty");
  // Planned like the factorization that tends to follow, which can then share its tiles.
  const Index order = std::min(a.rows(), a.cols());
  const runtime::Work work{"generate", volume(a.rows(), a.cols(), order) / 3, order,
                           runtime::Work::Width::usual, true};
  const auto shared = std::make_shared<const EntryFunction<T>>(entry);
  return run<T>(
      work,
      [&](Call& call, const auto& to) {
        for_each_block(call, Part::all, to, to, [&](Range i, Range j, Part /*part*/) {
          call.submit<Generate<T>>(shared, i.begin, j.begin, to(i, j));
        });
      },
      a);
}

#define INSTANTIATE(T)                                              \
  template Future copy<T>(const Input<T>&, const Matrix<T>&);       \
  template Future copy<T>(Uplo, const Input<T>&, const Matrix<T>&); \
  template decltype(scale<T>) scale<T>;                             \
  template decltype(add<T>) add<T>;                                 \
  template decltype(laset<T>) laset<T>;                             \
  template Future generate<T>(const EntryFunction<T>&, const Matrix<T>&);
TESELA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tesela::async
