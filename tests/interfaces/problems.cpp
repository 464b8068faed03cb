#include "tests/interfaces/problems.hpp"

#include <cmath>

#include <boost/test/unit_test.hpp>

#include "tests/support/interfaces.hpp"
#include "tests/support/residuals.hpp"

namespace tesela::test {
namespace {

enum class Routine : char {
  gemm,
  trsm,
  herk,
  hemm,
  potrf,
  posv,
  getrf,
  gesv,
  inverse,
  geqrf,
  gels,
  lange,
  refined_posv,
  refined_gesv,
  solve,
  cg,
  indefinite_posv,
  singular_gesv,
  singular_solve,
  misshapen_solve,
};
constexpr std::array routine_names{"gemm",
                                   "trsm",
                                   "herk",
                                   "hemm",
                                   "potrf",
                                   "posv",
                                   "getrf",
                                   "gesv",
                                   "getri",
                                   "geqrf",
                                   "gels",
                                   "lange",
                                   "refined posv",
                                   "refined gesv",
                                   "solve",
                                   "cg",
                                   "indefinite posv",
                                   "singular gesv",
                                   "singular solve",
                                   "misshapen solve"};

/// The operands of a call. The last is its result. All are so well conditioned that any order of
/// operations gives nearly the same result.
std::vector<Dense> operands_of(Routine routine, Index n, Random& random) {
  const auto general = [&] {
    const Dense a = random.positive_definite(n);
    return Dense(n, n, [&](Index i, Index j) { return a(n - 1 - i, j); });
  };
  const auto without_a_column = [&](Dense a) {
    for (Index i = 0; i < n; ++i) a(i, n / 2) = 0;
    return a;
  };
  const Dense b = random.matrix(n, 3);
  const Index thin = n / 8 + 1;
  switch (routine) {
    case Routine::gemm:
      return {random.matrix(n, n / 2 + 1), random.matrix(n / 2 + 1, n), random.matrix(n, n)};
    case Routine::trsm:
      return {random.triangular(n, Uplo::upper), random.matrix(n, n / 2 + 1)};
    case Routine::herk:
      return {random.matrix(n, n), filled(n, n, 0)};
    case Routine::hemm:
      return {random.positive_definite(n), b, b};
    case Routine::potrf:
      return {random.positive_definite(n)};
    case Routine::posv:
      return {random.positive_definite(n), b};
    case Routine::getrf:
    case Routine::inverse:
      return {general()};
    case Routine::gesv:
      return {general(), b};
    case Routine::geqrf:
      return {filled(n / 2 + 1, 1, 0),
              general().block(0, 0, n, n / 2 + 1).with_diagonal(9.0 * static_cast<double>(n))};
    case Routine::gels: {
      const Dense a = random.matrix(12 * n, thin);
      return {a, a * random.matrix(thin, 3)};
    }
    case Routine::lange:
      return {random.matrix(n, n), filled(1, 1, 0)};
    case Routine::refined_posv:
      return {random.positive_definite(n), b, b};
    case Routine::refined_gesv:
    case Routine::solve:
      return {general(), b, b};
    case Routine::cg:
      return {random.matrix(20 * n, 1), filled(20 * n, 1, 0)};
    case Routine::indefinite_posv:
      return {without_a_column(random.positive_definite(n)), b};
    case Routine::singular_gesv:
      return {without_a_column(general()), b};
    case Routine::singular_solve:
      return {without_a_column(general()), b, b};
    case Routine::misshapen_solve:
      return {general(), b.transpose().block(0, 0, 2, n), b};
  }
  return {};
}

Index expected_info(Routine routine, Index n) {
  return routine >= Routine::singular_solve    ? Answer::refused
         : routine >= Routine::indefinite_posv ? n / 2 + 1
                                               : 0;
}

/// The matrix of cg's problem, which has 4 on its diagonal and -1 beside it, times x.
Dense band_product(const Dense& x) {
  return {x.rows(), 1, [&](Index i, Index /*j*/) {
            return 4.0 * x(i, 0) - (i > 0 ? x(i - 1, 0) : 0) - (i + 1 < x.rows() ? x(i + 1, 0) : 0);
          }};
}

/// Two things that are equal if `x` is right. A probe keeps the cost to that of reading them.
std::pair<Dense, Dense> both_sides_of(Routine routine, const std::vector<Dense>& given,
                                      const Dense& x) {
  const Dense& a = given.front();
  const Dense v = Random(false).matrix(x.cols(), 1);
  const Dense lower = x.triangle(Uplo::lower);
  const Dense upper = x.triangle(Uplo::upper);
  switch (routine) {
    case Routine::gemm:
      return {x * v, 2 * (a * (given[1] * v)) - given[2] * v};
    case Routine::trsm:
      return {a * (x * v), 2 * (given[1] * v)};
    case Routine::herk:
      return {lower * v + lower.with_diagonal(0).adjoint() * v, a * (a.adjoint() * v)};
    case Routine::hemm:
      return {x, a * given[1]};
    case Routine::potrf:
      return {lower * (lower.adjoint() * v), a * v};
    case Routine::getrf: {
      const Dense swapped = lower.with_diagonal(1) * (upper * v);
      return {Dense(v.rows(), 1, [&](Index i, Index j) { return swapped(v.rows() - 1 - i, j); }),
              a * v};
    }
    case Routine::inverse:
      return {a * (x * v), v};
    case Routine::geqrf:
      return {upper.adjoint() * (upper * v), given[1].adjoint() * (given[1] * v)};
    case Routine::gels:
      return {a * x.block(0, 0, a.cols(), x.cols()), given[1]};
    case Routine::lange:
      return {x, filled(1, 1, a.norm())};
    case Routine::cg:
      return {band_product(x), a};
    default:
      return {a * x, given[1]};
  }
}

template <class T>
bool solve_band(const Interface<T>& interface, const Matrix<T>& b, const Matrix<T>& x) {
  // The parts of a complex vector are two systems that interleave.
  constexpr Index step = is_complex<T> ? 2 : 1;
  const Index n = step * b.rows();
  std::vector<Index> starts{0};
  std::vector<Index> columns;
  std::vector<Real<T>> values;
  for (Index i = 0; i < n; ++i) {
    for (const Index j : {i - step, i, i + step}) {
      if (j < 0 || j >= n) continue;
      columns.push_back(j);
      values.push_back(j == i ? 4 : -1);
    }
    starts.push_back(std::ssize(columns));
  }
  return interface.cg({n, starts.data(), columns.data(), values.data()},
                      reinterpret_cast<const Real<T>*>(corner(b)),
                      reinterpret_cast<Real<T>*>(corner(x)),
                      20 * std::numeric_limits<Real<T>>::epsilon());
}

template <class T>
bool offers(const Interface<T>& interface, Routine routine) {
  if (routine == Routine::lange) return interface.lange != nullptr;
  if (routine == Routine::refined_posv || routine == Routine::refined_gesv)
    return interface.refined_posv != nullptr;
  const bool is_lapacks =
      routine != Routine::solve && routine != Routine::cg && routine < Routine::singular_solve;
  return is_lapacks || interface.solve != nullptr;
}

template <class T>
Index call(Routine routine, const Interface<T>& interface, const std::vector<Matrix<T>>& operands) {
  const Matrix<T>& a = operands.front();
  const Matrix<T>& x = operands.back();
  const auto pivots = [&] { return Matrix<Index>(a.rows(), 1); };
  switch (routine) {
    case Routine::gemm:
      interface.gemm(2, a, operands[1], -1, x);
      return 0;
    case Routine::trsm:
      interface.trsm(Uplo::upper, 2, a, x);
      return 0;
    case Routine::herk:
      herk(Uplo::lower, 1, a, 0, x);
      return 0;
    case Routine::hemm:
      hemm(Side::left, Uplo::upper, 1, a, operands[1], 0, x);
      return 0;
    case Routine::potrf:
      return interface.potrf(Uplo::lower, a);
    case Routine::posv:
    case Routine::indefinite_posv:
      return interface.posv(Uplo::upper, a, x);
    case Routine::getrf:
      return interface.getrf(a, pivots());
    case Routine::gesv:
    case Routine::singular_gesv:
      return interface.gesv(a, pivots(), x);
    case Routine::inverse: {
      const Matrix<Index> rows = pivots();
      const Index info = interface.getrf(a, rows);
      return info != 0 ? info : getri(a, rows);
    }
    case Routine::geqrf:
      interface.geqrf(x, a);
      return 0;
    case Routine::gels:
      return interface.gels(a, x);
    case Routine::lange:
      laset(0, static_cast<Real<T>>(interface.lange(Norm::one, a)), x);
      return 0;
    case Routine::refined_posv:
      return interface.refined_posv(Uplo::lower, a, operands[1], x);
    case Routine::refined_gesv:
      return interface.refined_gesv(a, pivots(), operands[1], x);
    case Routine::cg:
      return solve_band(interface, a, x) ? 0 : 1;
    default:
      interface.solve(a, operands[1], x);
      return 0;
  }
}

template <class T>
Answer answer(Routine routine, const Interface<T>& interface, const std::vector<Matrix<T>>& given,
              const Manner& manner) {
  const bool on_device =
      manner.device != nullptr && interface.takes_device_arrays && routine != Routine::cg;
  std::vector<Matrix<T>> operands;
  for (const Matrix<T>& values : given) {
    const Index rows = values.rows();
    const Matrix<T> array(rows + manner.shift, values.cols());
    operands.push_back(array.block(manner.shift, 0, rows, values.cols()));
    for (Index j = 0; j < values.cols(); ++j)
      std::copy_n(&values(0, j), rows, &operands.back()(0, j));
    if (!on_device) continue;
    const auto there = Matrix<T>::on_device(reinterpret_cast<T*>(manner.device->data), 1, 1, 1)
                           .similar(rows, values.cols());
    copy(operands.back(), there);
    operands.back() = there;
  }
  Answer found;
  try {
    found.info = call(routine, interface, operands);
  } catch (const Error&) {
    if (expected_info(routine, 0) != Answer::refused) throw;
    found.info = Answer::refused;
  }
  if (found.info != 0) return found;
  Matrix<T> result = operands.back();
  if (on_device) copy(operands.back(), result = Matrix<T>(result.rows(), result.cols()));
  constexpr Index parts = is_complex<T> ? 2 : 1;
  found.numbers.reserve(static_cast<std::size_t>(parts * result.rows() * result.cols()));
  for (Index j = 0; j < result.cols(); ++j) {
    const auto* const column = reinterpret_cast<const Real<T>*>(&result(0, j));
    found.numbers.insert(found.numbers.end(), column, column + parts * result.rows());
  }
  return found;
}

/// Adds the problem, unless the routine lacks the type.
template <class T>
bool add_problem(std::vector<Problem>& problems, Routine routine, Index n) {
  std::vector interfaces{blocking_cpp<T>(), asynchronous_cpp<T>(), c_api<T>(), fortran<T>()};
  std::erase_if(interfaces, [&](const auto& interface) { return !offers(interface, routine); });
  if (interfaces.empty()) return false;

  Random random(is_complex<T>, static_cast<unsigned>(problems.size()));
  const std::vector<Dense> given = operands_of(routine, n, random);
  std::vector<Matrix<T>> operands;
  for (const Dense& values : given) {
    T* entry = operands.emplace_back(values.rows(), values.cols()).data();
    for (Index j = 0; j < values.cols();
         ++j, entry = operands.back().data() + j * operands.back().ld()) {
      for (Index i = 0; i < values.rows(); ++i) entry[i] = narrow<T>(values(i, j));
    }
  }
  Problem& problem = problems.emplace_back();
  problem.name = std::string(routine_names.at(static_cast<std::size_t>(routine))) + " of order " +
                 std::to_string(n) + (is_complex<T> ? " in complex " : " in ") +
                 (sizeof(Real<T>) == sizeof(float) ? "float" : "double");
  problem.solve = [=](const Manner& manner) {
    return answer(routine, interfaces[manner.interface % interfaces.size()], operands, manner);
  };
  problem.tolerance = 400 * std::numeric_limits<Real<T>>::epsilon();
  problem.first = problem.solve({});

  BOOST_TEST_INFO_SCOPE(problem.name);
  BOOST_TEST_REQUIRE(problem.first.info == expected_info(routine, n));
  if (problem.first.info != 0) return true;
  const double* part = problem.first.numbers.data();
  const Dense result(given.back().rows(), given.back().cols(), [&](Index /*i*/, Index /*j*/) {
    const double real = *part++;
    return Entry(real, is_complex<T> ? *part++ : 0);
  });
  const auto [left, right] = both_sides_of(routine, given, result);
  BOOST_TEST_REQUIRE((left - right).norm() <= problem.tolerance * right.norm());
  return true;
}

}  // namespace

bool Problem::accepts(const Answer& answer) const {
  if (answer.info != first.info || answer.numbers.size() != first.numbers.size()) return false;
  double largest = 0;
  for (const double number : first.numbers) largest = std::max(largest, std::abs(number));
  return std::ranges::equal(answer.numbers, first.numbers, [&](double found, double expected) {
    return std::abs(found - expected) <= tolerance * largest;
  });
}

std::vector<Problem> make_problems(const std::vector<Index>& small,
                                   const std::vector<Index>& large) {
  constexpr std::array add{add_problem<float>, add_problem<double>,
                           add_problem<std::complex<float>>, add_problem<std::complex<double>>};
  std::vector<Problem> problems;
  for (std::size_t number = 0; number < routine_names.size(); ++number) {
    const auto routine = static_cast<Routine>(number);
    for (const Index n : small) {
      for (const auto in_type : add) in_type(problems, routine, n);
    }
    std::size_t type = number;
    for (const Index n : large) {
      while (!add.at(type++ % add.size())(problems, routine, n)) {
      }
    }
  }
  return problems;
}

}  // namespace tesela::test
