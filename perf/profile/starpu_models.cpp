#include "perf/profile/starpu_models.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>

#include "interfaces/io/fields.hpp"
#include "perf/profile/shapes.hpp"

namespace tesela::profile {
namespace {

constexpr Index model_version = 45;
constexpr Index any = std::numeric_limits<Index>::max();

/// A file is named for its codelet, and its extension for a host.
std::string kernel_of(const std::filesystem::path& path) {
  const std::string file = path.filename();
  std::string codelet = file.substr(0, file.find('.'));
  if (codelet.find("syrk") != std::string::npos) return "herk";
  for (const char* kernel : {"gemm", "herk", "trsm", "potrf", "getrf", "geqrf"}) {
    if (codelet.find(kernel) != std::string::npos) return kernel;
  }
  return codelet;
}

/// A model has only bytes and flops. They give the type and the order, if the tiles are square.
void infer_shape(KernelTime& time) {
  if (!is_tile_kernel(time.kernel)) return;
  const bool has_depth = time.kernel == "gemm" || time.kernel == "herk";
  for (const char* type : {"s", "d", "c", "z"}) {
    const auto of_order = [&](Index n) {
      return describe_call(time.kernel, "", type, n, n, has_depth ? n : 0);
    };
    const KernelTime square = of_order(std::lround(std::sqrt(time.bytes / of_order(1).bytes)));
    if (square.bytes != time.bytes || std::abs(square.flops - time.flops) > 0.1 * time.flops) {
      continue;
    }
    time.type = type;
    time.m = square.m;
    time.n = square.n;
    time.k = square.k;
  }
}

/// Takes the values of a file in turn. Lines that start with # only label them.
class ModelFile {
public:
  explicit ModelFile(const std::string& path) : reader_(path), kernel_(kernel_of(path)) {}

  void read_into(std::vector<KernelTime>& times) {
    if (count("model's version") != model_version) {
      reader_.fail("this is not a StarPU performance model of version 45");
    }
    for (Index left = count("number of combinations"); left > 0; --left) {
      KernelTime common;
      common.device = read_device();
      common.kernel = kernel_;
      common.source = Source::imported;
      const Index implementations = count("number of implementations");
      for (Index i = 0; i < implementations; ++i) {
        common.variant = implementations > 1 ? "implementation " + std::to_string(i) : "";
        read_implementation(common, times);
      }
    }
  }

private:
  io::Fields next() {
    while (const auto line = reader_.next()) {
      const io::Fields fields(reader_, *line);
      if (!fields.empty() && !fields.starts_with('#')) return fields;
    }
    reader_.fail("the model ends early");
  }

  Index count(std::string_view what) { return next().integer(what, 0, any); }

  /// Empty for a team of workers, and for a device that is neither a core nor a CUDA GPU.
  std::string read_device() {
    const Index devices = count("number of devices");
    std::string name;
    for (Index i = 0; i < devices; ++i) {
      const Index type = count("device's type");
      const Index number = count("device's number");
      const Index cores = count("device's cores");
      if (devices == 1 && cores == 1 && type < 2) name = type == 0 ? cpu_name : gpu_name(number);
    }
    return name;
  }

  void read_implementation(const KernelTime& common, std::vector<KernelTime>& times) {
    const Index entries = count("number of entries");
    next();  // the coefficients of two regressions
    next();
    if (count("number of coefficients") > 0) {
      reader_.fail("a multiple regression has no times to import");
    }
    for (Index i = 0; i < entries; ++i) {
      KernelTime time = common;
      io::Fields fields = next();
      fields.keyword("hash");
      time.bytes = fields.integer("size", 0, Index{1} << 50);
      time.flops = fields.number("flops");
      const double mean = fields.number("mean");
      const double deviation = fields.number("deviation");
      fields.number("sum");
      fields.number("sum of squares");
      const Index samples = fields.integer("number of samples", 0, any);
      if (std::min({time.flops, mean, deviation}) < 0) reader_.fail("a figure is negative");
      time.seconds = 1e-6 * mean;
      if (samples == 0 || time.seconds == 0 || time.device.empty()) continue;
      // The quartiles of a normal distribution are this many deviations apart.
      time.spread = std::min(1.349 * deviation / mean, std::numeric_limits<double>::max());
      infer_shape(time);
      reader_.note_item(times.size(), {"times", 1'000'000, sizeof(time)});
      times.push_back(time);
    }
  }

  io::LineReader reader_;
  std::string kernel_;
};

}  // namespace

Profile import_starpu_models(const std::vector<std::string>& paths) {
  Profile profile;
  profile.name = "StarPU models";
  for (const std::string& path : paths) ModelFile(path).read_into(profile.kernels);
  if (profile.kernels.empty()) throw Error("the models have no time of a core or a CUDA GPU");
  std::ranges::stable_sort(profile.kernels, {}, [](const KernelTime& time) {
    return std::tie(time.device, time.kernel, time.variant, time.bytes);
  });
  for (const KernelTime& time : profile.kernels) {
    if (profile.devices.empty() || profile.devices.back().name != time.device) {
      profile.devices.emplace_back().name = time.device;
    }
  }
  return profile;
}

}  // namespace tesela::profile
