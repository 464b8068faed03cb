#include "interfaces/io/matrix_market.hpp"

#include <boost/test/unit_test.hpp>
#include <cstring>
#include <limits>
#include <random>

#include "tests/interfaces/folder.hpp"

namespace tesela::test {
namespace {

using namespace std::complex_literals;
using Complex = std::complex<double>;
using Values = std::vector<Complex>;

/// The matrix by row, on which `for_each` and `at` must agree.
Values read_file(const std::string& path) {
  const auto entries = io::MatrixMarketReader(path).read<Complex>();
  const Index cols = entries.header.cols;
  Values values(entries.header.rows * cols);
  entries.for_each([&](Index i, Index j, Complex value) { values.at(i * cols + j) += value; });
  Values looked_up;
  for (Index k = 0; k < std::ssize(values); ++k)
    looked_up.push_back(entries.at(k / cols, k % cols));
  BOOST_CHECK(values == looked_up);
  return values;
}

std::string with_banner(const std::string& rest) { return "%%MatrixMarket matrix " + rest; }

void check_reads(const std::string& rest, const Values& expected) {
  BOOST_TEST_CONTEXT(rest) {
    BOOST_TEST(read_file(Folder::put("a.mtx", with_banner(rest))) == expected,
               boost::test_tools::per_element());
  }
}

void check_file_refused(const std::string& path, const std::string& expected) {
  std::string message = "no error";
  try {
    read_file(path);
  } catch (const Error& error) {
    message = error.what();
  }
  CHECK_MENTIONS(message, expected);
}

void check_refused(const std::string& rest, const std::string& expected) {
  check_file_refused(Folder::put("a.mtx", with_banner(rest)), "a.mtx: " + expected);
}

BOOST_FIXTURE_TEST_SUITE(matrix_market, Folder)

BOOST_AUTO_TEST_CASE(arrays_go_by_column) {
  check_reads("array real general\n2 3\n1\n2\n3\n4\n5\n6\n", {1, 3, 5, 2, 4, 6});
  check_reads("array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6\n", {1, 2, 3, 2, 4, 5, 3, 5, 6});
  check_reads("array double skew-symmetric\n3 3\n1\n2\n3\n", {0, -1, -2, 1, 0, -3, 2, 3, 0});
  check_reads("array complex hermitian\n2 2\n1 0\n2 3\n4 1e-17\n", {1, 2. - 3i, 2. + 3i, 4});
  check_reads("array complex symmetric\n2 2\n0 1\n2 3\n4 0\n", {1i, 2. + 3i, 2. + 3i, 4});
  check_reads("array real general\n0 3\n", {});
}

BOOST_AUTO_TEST_CASE(coordinates_come_in_any_order_and_add_up) {
  check_reads("coordinate real general\n2 3 4\n2 3 5\n1 1 0\n1 2 7\n2 3 1\n", {0, 7, 0, 0, 0, 6});
  check_reads("coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", {0, 1, 1, 1});
  check_reads("coordinate real skew-symmetric\n2 2 1\n2 1 3\n", {0, -3, 3, 0});
  check_reads("coordinate complex hermitian\n2 2 1\n2 1 2 3\n", {0, 2. - 3i, 2. + 3i, 0});
  check_reads("coordinate complex hermitian\n2 2 1\n1 2 2 3\n", {0, 2. + 3i, 2. - 3i, 0});
  check_reads("coordinate real general\n1 2 0\n", {0, 0});
}

BOOST_AUTO_TEST_CASE(spelling_does_not_matter) {
  put("a.mtx",
      "\xEF\xBB\xBF%%matrixmarket\tMATRIX Coordinate REAL General \r\n% note\r\n\r\n 2\t2  4\r\n"
      "+1 01 +1.5D+2\r\n\r\n2\t1\t-.5d0 \r\n% more\r\n1 2 1e-400\r\n2 2 7.");
  BOOST_TEST(read_file("a.mtx") == Values({150, 0, -0.5, 7}), boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(errors_in_the_header) {
  check_file_refused("absent.mtx", "cannot read absent.mtx: No such file");
  check_file_refused(".", "Is a directory");
  check_file_refused(put("a.mtx", ""), "a.mtx: line 1: the file is empty");
  check_file_refused(put("a.mtx", "1,2\n3,4\n"), "line 1: found \"1,2\"");
  check_file_refused("/dev/zero", "line 1: the line is longer");
  check_refused("array real\n", "line 1: the symmetry is missing");
  check_refused("array rational general\n", "line 1: the field \"rational\" is not one of: real");
  check_refused("array pattern general\n", "line 1: a pattern needs");
  check_refused("array real general\n%\n", "line 2: the file is truncated");
  check_refused("array real general\n2 2 4\n", "line 2: unexpected \"4\"");
  check_refused("array real symmetric\n2 3\n", "line 2: a 2 x 3 matrix is not square");
  check_refused("array real general\n-2 2\n", "line 2: the number of rows \"-2\" is out of");
  check_refused("array real general\n1 99999999999999999999\n", "line 2: the number of columns");
  check_refused("array real general\n2000000000 2000000000\n", "line 2: reading 4000000000000");
  check_refused("coordinate real general\n2 2 9000000000000000000\n", "line 2: reading 9");
}

BOOST_AUTO_TEST_CASE(errors_in_the_entries) {
  const std::string start = "coordinate real symmetric\n2 2 2\n2 1 1e308\n";
  check_refused(start, "line 3: the file is truncated: it ends after 1 of 2 entries");
  check_refused(start + "1 1 1\n2 2 1\n", "line 5: too many entries");
  check_refused(start + "3 1 1\n", "line 4: the row \"3\" is out of the range 1 to 2");
  check_refused(start + "1 0 1\n", "line 4: the column \"0\" is out of the range");
  check_refused(start + "1.5 1 1\n", "line 4: the row \"1.5\" is not a whole number");
  check_refused(start + "1 1\n", "line 4: the value is missing");
  check_refused(start + "1 1 1 2\n", "line 4: unexpected \"2\"");
  check_refused(start + "1 1 NaN\n", "line 4: the value \"NaN\" is not finite");
  check_refused(start + "1 1 -inf\n", "line 4: the value \"-inf\" is not finite");
  check_refused(start + "1 1 1e309\n", "line 4: the value \"1e309\" is not finite");
  check_refused(start + "1 1 +-1\n", "line 4: the value \"+-1\" is not a number");
  check_refused(start + "1 1 1,5\n", "line 4: the value \"1,5\" is not a number: write a decimal");
  check_refused(start + "1 2 1\n", "line 4: with entry (1, 2) the file has entries in both");
  check_refused(start + "2 1 1e308\n", "the sum of the repeated entries at (2, 1) overflows");
  check_refused("array complex hermitian\n1 1\n1 1\n", "line 3: entry (1, 1) must be real");
  check_refused("coordinate real skew-symmetric\n1 1 1\n1 1 1\n", "line 3: entry (1, 1) must be");
}

BOOST_AUTO_TEST_CASE(a_complex_file_is_not_read_as_real) {
  io::MatrixMarketReader reader(put("a.mtx", with_banner("array complex general\n1 1\n1 2\n")));
  BOOST_CHECK_THROW(reader.read<double>(), Error);
}

BOOST_AUTO_TEST_CASE(written_numbers_read_back_bit_for_bit) {
  // Long enough for lines to straddle the reader's buffer.
  constexpr Index rows = 20000;
  using Limits = std::numeric_limits<double>;
  Values values{{-0.0, Limits::denorm_min()}, {Limits::lowest(), -Limits::min()}};
  std::mt19937_64 generator(1);
  const auto random = [&] {
    return std::ldexp(static_cast<double>(generator()), static_cast<int>(generator() % 1800) - 900);
  };
  while (std::ssize(values) < 2 * rows) values.emplace_back(random(), -random());
  for (const char* path : {"x.mtx", "x.mtx.gz"}) {
    io::write_matrix_market<Complex>(path, {values.data(), rows, 2, rows});
    const Values back = io::MatrixMarketReader(path).read<Complex>().values;
    BOOST_REQUIRE_EQUAL(back.size(), values.size());
    BOOST_TEST(std::memcmp(back.data(), values.data(), values.size() * sizeof(Complex)) == 0);
  }

  std::string zipped = get("x.mtx.gz");
  BOOST_TEST(zipped.starts_with("\x1f\x8b"));
  check_file_refused(put("cut.gz", zipped.substr(0, zipped.size() / 2)), "gzip data is damaged");
  zipped[zipped.size() - 6] ^= 1;  // in the checksum
  check_file_refused(put("changed.gz", zipped), "gzip data is damaged");
}

BOOST_AUTO_TEST_CASE(padding_is_not_written) {
  const std::vector<double> values{1, 0.1, 99, -3, 1e-300, 99};
  io::write_matrix_market<double>("x.mtx", {values.data(), 2, 2, 3});
  BOOST_TEST(get("x.mtx") == with_banner("array real general\n2 2\n1\n0.1\n-3\n1e-300\n"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace tesela::test
