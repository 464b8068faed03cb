#include "perf/profile/files.hpp"

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>

#include "perf/profile/starpu_models.hpp"
#include "tests/perf/command.hpp"

namespace tesela::test {
namespace {

using namespace profile;

/// No field has its default.
Profile example() {
  return {
      "a \"node\" \\ é",
      "0.0.1",
      3,
      {{"cpu", "Core", 8, 1 << 30, {32768, 1 << 20}, ""},
       {"gpu0", "Card", 1, Index{80} << 30, {}, ""},
       {"gpu1", "Card", 1, Index{80} << 30, {}, "gpu0"}},
      {{"gpu0", "gemm", "nt", "s", 30, 20, 10, 2, 12000, 4400, 1.5e-6, 0.25, Source::imported,
        "tf32"}},
      {{"stream", 4, 16384, "bytes", 2.5e11, Source::data_sheet}},
      {{"node", "node", "mpi", true, 3e-6, 1e10}, {"node", "node", "mpi", false, 2e-6, 1.25e10}},
      {{"cpu", "task", 1.25e-6}},
      {{"cpu", "idle", 0, 0, {}}, {"gpu0", "gemm", 1, 5e13, 650.5, Source::data_sheet}}};
}

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  BOOST_TEST_REQUIRE(text.find(old) != std::string::npos, old);
  return text.replace(text.find(old), old.size(), with);
}

void check_refused(const auto& read, const std::string& text, const std::string& cause) {
  std::string message;
  try {
    read(Folder::put("bad.json", text));
  } catch (const Error& error) {
    message = error.what();
  }
  CHECK_MENTIONS(message, "bad.json");
  CHECK_MENTIONS(message, cause);
}

std::string cluster_of(const std::string& nodes, const std::string& more = "") {
  return fmt::format(R"({{"format": "tesela-cluster", "version": 1, "nodes": [{}]{}}})", nodes,
                     more);
}

/// StarPU's layout, with one entry for a core and one for the GPU numbered 2.
std::string model(const std::string& size_and_flops) {
  std::string text = "# Performance Model Version\n45\n\n# number of combinations\n2\n";
  for (const auto* device : {"1\n2\n", "0\n0\n"}) {
    text += fmt::format(
        "1\n{}1\n1\n# number of entries\n1\n0 0 0 0 nan nan 0 0 0\nnan nan nan\n0\n"
        "0a1b2c3d\t{}\t2.5e+02\t1.0e+01\t2.5e+03\t6.3e+05\t10\n\n",
        device, size_and_flops);
  }
  return text;
}

BOOST_FIXTURE_TEST_SUITE(files, Folder)

BOOST_AUTO_TEST_CASE(a_profile_survives_its_file) {
  const std::string text = to_json(example());
  const Profile read = read_profile(put("node.json", text));
  BOOST_TEST(to_json(read) == text);
  BOOST_TEST(read.name == example().name);
  BOOST_TEST(read.devices.at(2).memory_bytes == Index{80} << 30);
  BOOST_TEST(!read.power.at(0).watts.has_value());
  // Stored files depend on these names.
  CHECK_MENTIONS(text, R"({"device":"gpu0","kernel":"gemm","variant":"nt","type":"s",)"
                       R"("precision":"tf32","m":30,"n":20,"k":10,"busy":2,"flops":12000,)"
                       R"("bytes":4400,"seconds":1.5e-06,"spread":0.25,"source":"imported"})");
  CHECK_MENTIONS(text, R"("watts":650.5,"source":"data sheet")");
}

BOOST_AUTO_TEST_CASE(a_damaged_profile_is_refused_by_field) {
  const std::string text = to_json(example());
  const auto check = [&](const char* old, const char* with, const char* cause) {
    check_refused(read_profile, replaced(text, old, with), cause);
  };
  check(R"("version": 1)", R"("version": 2)", "version");
  check("tesela-profile", "tesela-graph", "format");
  check("1.5e-06", "-1", "/kernels/0/seconds must be a number that is not negative");
  check("1.5e-06", "0", "/kernels/0/seconds cannot be 0");
  check("1.5e-06", R"("fast")", "/kernels/0/seconds");
  check("1.5e-06", "1e999", "overflow");
  check(R"("m":30)", R"("m":1e30)", "/kernels/0/m must be a whole number");
  check(R"("spread")", R"("spred")", "spred");
  check(R"(,"source":"imported")", "", "/kernels/0/source is missing");
  check("imported", "guessed", "data sheet");
  check(R"("device":"gpu0")", R"("device":"gpu7")", "gpu7");
  check(R"("same_as":"gpu0")", R"("same_as":"gpu1")", "gpu1");
  check(R"("name":"gpu1")", R"("name":"gpu0")", "two devices");
  check_refused(read_profile, text.substr(0, text.size() / 2), "parse error");
  check_refused(read_profile, "", "parse error");
  check_refused(read_profile, std::string(200000, '[') + std::string(200000, ']'), "nested");
}

BOOST_AUTO_TEST_CASE(a_cluster_names_profiles_beside_it) {
  std::filesystem::create_directory("site");
  put("site/node.json", to_json(example()));
  const std::string nodes = R"({"profile": "node.json", "count": 64})";
  const Cluster given = read_cluster(put(
      "site/big.json",
      cluster_of(nodes,
                 R"(, "network": {"latency": 1e-6, "bandwidth": 5e10, "source": "data sheet"})")));
  BOOST_TEST(given.name == "big");
  BOOST_TEST(given.nodes.at(0).count == 64);
  BOOST_TEST(given.nodes.at(0).profile.devices.size() == 3);
  BOOST_TEST(given.network.value_or(Network()).bandwidth == 5e10);

  const Cluster measured =
      read_cluster(put("site/plain.json", "// no network\n" + cluster_of(nodes)));
  BOOST_TEST(measured.network.value_or(Network()).bandwidth == 1.25e10);
  BOOST_TEST(read_cluster("site/node.json").nodes.at(0).count == 1);
}

BOOST_AUTO_TEST_CASE(a_faulty_cluster_is_refused) {
  Profile alone = example();
  alone.links.clear();
  put("node.json", to_json(alone));
  check_refused(read_cluster, cluster_of(R"({"profile": "node.json", "count": 2})"), "network");
  check_refused(read_cluster, cluster_of(R"({"profile": "node.json", "count": 0})"), "count");
  check_refused(read_cluster, cluster_of(R"({"profile": "node.json", "count": 1e9})"), "nodes");
  check_refused(read_cluster, cluster_of(R"({"profile": "bad.json", "count": 1})"),
                "tesela-profile");
  check_refused(read_cluster, cluster_of(""), "/nodes cannot be 0 or empty");
}

BOOST_AUTO_TEST_CASE(a_name_stays_in_the_folder) {
  BOOST_TEST(file_name("../../etc/My Node (2)") == "etc-my-node-2.json");
  BOOST_TEST(file_name("..") == "profile.json");
}

BOOST_AUTO_TEST_CASE(starpu_models_give_types_and_shapes) {
  const Profile found = import_starpu_models({put("chol_model_syrk.secret", model("160000 1.01e6")),
                                              put("my_gemm.secret", model("240000 8e6")),
                                              put("stencil.secret", model("4096 0"))});
  BOOST_TEST(found.devices.at(1).name == "gpu2");
  BOOST_TEST_REQUIRE(found.kernels.size() == 6);
  const auto summary = [&](int row) {
    const KernelTime& time = found.kernels[row];
    return fmt::format("{} {} {} {} {:.2g}", time.kernel, time.type, time.n, time.k, time.seconds);
  };
  BOOST_TEST(summary(0) == "gemm c 100 100 0.00025");
  BOOST_TEST(summary(1) == "herk d 100 100 0.00025");
  BOOST_TEST(summary(2) == "stencil  0 0 0.00025");
  BOOST_TEST(to_json(found).find("secret") == std::string::npos);
  BOOST_TEST(read_profile(put("imported.json", to_json(found))).kernels.size() == 6);
}

BOOST_AUTO_TEST_CASE(a_damaged_starpu_model_is_refused) {
  const auto import = [](const std::string& path) { import_starpu_models({path}); };
  const std::string text = model("4096 0");
  check_refused(import, replaced(text, "45", "44"), "version 45");
  check_refused(import, text.substr(0, text.rfind("0a1b")), "ends early");
  check_refused(import, replaced(text, "2.5e+02", "-1"), "negative");
}

BOOST_AUTO_TEST_CASE(the_command_stores_lists_and_shows) {
  const std::string folder = "TESELA_PROFILES=store/new";
  succeed("profile --name 'Old node' --import " + put("gemm.host", model("240000 2e6")), folder);
  BOOST_TEST(succeed("profile --list --json", folder).text("/files/0") ==
             "store/new/old-node.json");
  CHECK_MENTIONS(succeed("profile --show 'Old node'", folder).output, "gemm (imported)");
  put("one.json", cluster_of(R"({"profile": "old-node", "count": 1})"));
  BOOST_TEST(succeed("profile --show one.json --json", folder).text("/nodes/0/profile/name") ==
             "Old node");
  BOOST_TEST(succeed("profile --import gemm.host -o -").length("/kernels") == 2);
}

BOOST_AUTO_TEST_CASE(the_command_names_mistakes) {
  CHECK_MENTIONS(succeed("profile --help").output, "\n  tesela profile -o");
  check_fails("profile --seconds nan", "--seconds");
  check_fails("profile -o ''", "empty");
  check_fails("profile -o absent/node.json", "absent");
  check_fails("profile --network -o node.json", "mpirun");
  check_fails("profile --show absent.json", "absent.json");
  check_fails("profile --list -o node.json", "excludes");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace tesela::test
