#include "perf/simulator/machines/kernel_times.hpp"

#include <algorithm>
#include <cmath>

#include "perf/profile/shapes.hpp"

namespace tesela::simulator {
namespace {

using profile::KernelTime;

constexpr Index usual_tile = 1024;

bool is_single(const std::string& type) { return type == "s" || type == "c"; }

std::array<double, 3> terms(const KernelTime& call) {
  return {call.flops, static_cast<double>(call.bytes), 1};
}

/// Squared, between the logarithms of two shapes.
double distance(const KernelTime& a, const KernelTime& b) {
  const auto apart = [](auto x, auto y) { return std::pow(std::log((1.0 + x) / (1.0 + y)), 2); };
  constexpr double other_variant = 16;
  const double shape = a.m == 0 || b.m == 0 ? apart(a.flops, b.flops) / 3
                                            : apart(a.m, b.m) + apart(a.n, b.n) + apart(a.k, b.k);
  return shape + (a.variant == b.variant ? 0 : other_variant);
}

/// The profiled calls that a recorded task amounts to. None if its shape is not given.
std::vector<KernelTime> parts_of(const Kind& kind) {
  std::vector<KernelTime> parts;
  const auto add = [&](const std::string& kernel, const std::string& variant, Index m, Index n,
                       Index k = 0) {
    if (m <= 0 || n <= 0) return;
    parts.push_back(profile::describe_call(kernel, variant, kind.type, m, n, k));
    if (!kind.precision.empty()) parts.back().precision = kind.precision;
  };
  const std::string& name = kind.kernel;
  const Index m = kind.m;
  const Index n = kind.n;
  const Index k = kind.k;
  constexpr Index largest_side = 1 << 28;  // the bytes of a larger call could not be counted
  if (m <= 0 || n <= 0 || std::max({m, n, k}) > largest_side) return parts;
  if (name == "gemm" || name == "herk" || name == "laswp") {
    add(name, kind.variant, m, n, k);
  } else if (name == "her2k") {
    add("gemm", "nt", m, n, k);
  } else if (name == "trsm" || name == "trmm") {
    add("trsm", kind.variant, m, n);
  } else if (name == "potrf" || name == "trtri" || name == "lauum") {
    add("potrf", "", m, n);
  } else if (name == "getrf" || name == "geqrf") {
    add(name, kind.variant, std::max(m, n), std::min(m, n));
  } else if (name == "move rows") {
    // It collects or places one rank's share of the rows that a panel's pivots name.
    add("laswp", "", std::max(m, n), n, n / 2);
  } else if (name == "larft") {
    add("copy", "", m, n);
    add("trsm", "left", m, n);
  } else if (name == "eliminate") {
    add("laswp", "", m, n, k);
    add("trsm", "left", k, n);
    // Only some take in the product below.
    if (!parts.empty() && kind.flops > 1.01 * parts.back().flops) add("gemm", "nn", m - k, n, k);
  } else if (name == "larfb") {
    for (const Index rows : {k, m - k}) {
      if (rows > 0) add("gemm", "tn", k, n, rows);
      add("gemm", "nn", rows, n, k);
    }
    add("gemm", "tn", k, n, k);
  } else {
    add("copy", "", m, n);
    // A norm or a sum reads far more than it writes.
    constexpr double any_memory = 1e18;
    Index& bytes = parts.back().bytes;
    bytes = std::max(bytes, static_cast<Index>(std::min(kind.bytes, any_memory)));
  }
  return parts;
}

}  // namespace

/// Least squares of the relative errors, with no coefficient negative.
void KernelTimes::Curve::fit() {
  constexpr int sweeps = 100;
  for (int step = 0; step < 3 * sweeps; ++step) {
    double gain = 0;
    double norm = 0;
    for (const KernelTime& call : calls) {
      const double term = terms(call)[step % 3] / call.seconds;
      gain += term * (1 - trend(call) / call.seconds);
      norm += term * term;
    }
    if (norm > 0) coefficients[step % 3] = std::max(coefficients[step % 3] + gain / norm, 0.0);
  }
}

double KernelTimes::Curve::trend(const KernelTime& call) const {
  return std::inner_product(coefficients.begin(), coefficients.end(), terms(call).begin(), 0.0);
}

/// The trend, corrected by as much as the nearest calls are off it.
double KernelTimes::Curve::at(const KernelTime& call) const {
  double correction = 0;
  double weights = 0;
  for (const KernelTime& known : calls) {
    const double weight = std::pow(distance(known, call) + 1e-6, -2);
    correction += weight * std::log(known.seconds / trend(known));
    weights += weight;
  }
  return trend(call) * std::exp(correction / weights);
}

KernelTimes::KernelTimes(const profile::Profile& profile, const std::string& device, Index busy)
    : busy_(busy), is_core_(device == profile::cpu_name) {
  std::map<std::string, KernelTime> largest_squares;
  for (const KernelTime& call : profile.kernels) {
    if (call.device == device)
      curves_[{call.kernel, call.type, call.precision}][call.busy].calls.push_back(call);
    if (call.kernel != "gemm" || call.m != call.n || call.n != call.k) continue;
    KernelTime& largest = largest_squares[call.device];
    if (std::pair(call.type == "d", call.n) > std::pair(largest.type == "d", largest.n))
      largest = call;
  }
  for (auto& [key, by_busy] : curves_) {
    for (auto& [workers, curve] : by_busy) curve.fit();
  }
  for (const auto& [name, call] : largest_squares) {
    if (usual_.n == 0 || call.n < usual_.n) usual_ = call;
  }
}

double KernelTimes::time(const ByBusy& curves, const KernelTime& call) const {
  const auto above = curves.lower_bound(busy_);
  if (above == curves.end()) return curves.rbegin()->second.at(call);
  if (above == curves.begin() || above->first == busy_) return above->second.at(call);
  const auto below = std::prev(above);
  return std::lerp(
      below->second.at(call), above->second.at(call),
      static_cast<double>(busy_ - below->first) / static_cast<double>(above->first - below->first));
}

double KernelTimes::time(const KernelTime& call) const {
  const bool single = is_single(call.type);
  const std::vector<std::string> types{call.type,          single ? "s" : "d", single ? "c" : "z",
                                       single ? "d" : "s", single ? "z" : "c", ""};
  for (const std::string& type : types) {
    for (const std::string& precision : {call.precision, std::string("full")}) {
      const auto found = curves_.find({call.kernel, type, precision});
      if (found == curves_.end()) continue;
      // Single precision is taken to be twice as fast. A copy's bytes already say so.
      const bool alike = type.empty() || is_single(type) == single || call.flops == 0;
      const double seconds = time(found->second, call) * (alike ? 1 : single ? 0.5 : 2);
      return std::isnan(seconds) ? never : seconds;  // absurd figures overflow the fit
    }
  }
  if (call.kernel == "gemm") return never;
  // As long as a product of as many flops, or of as many bytes.
  KernelTime product = call;
  product.kernel = "gemm";
  product.m = 0;
  return time(product);
}

double KernelTimes::rate(const std::string& type) const {
  const KernelTime call = profile::describe_call("gemm", "nn", type, 4096, 4096, 1024);
  return call.flops / time(call);
}

double KernelTimes::time_by_name(const std::string& kernel) const {
  const auto named = curves_.lower_bound({kernel, "", ""});
  if (named != curves_.end() && std::get<0>(named->first) == kernel)
    return named->second.begin()->second.calls.back().seconds;
  return is_core_ ? 1 : never;
}

double KernelTimes::operator()(const Kind& kind) const {
  Kind shaped = kind;
  if (shaped.type.empty()) shaped.type = kind.flops || usual_.type.empty() ? "d" : usual_.type;
  if (kind.kernel == "syrk") shaped.kernel = "herk";
  if (!kind.flops && kind.m == 0) {
    if (!profile::is_tile_kernel(shaped.kernel)) return time_by_name(shaped.kernel);
    shaped.m = shaped.n = shaped.k = usual_.n > 0 ? usual_.n : usual_tile;
  }
  const std::vector<KernelTime> parts = parts_of(shaped);
  double seconds = 0;
  for (const KernelTime& part : parts) seconds += time(part);
  if (!parts.empty() || kind.flops == 0.0) return seconds;
  KernelTime call;
  call.kernel = shaped.kernel;
  call.type = shaped.type;
  call.flops = kind.flops.value_or(0);
  return time(call);
}

}  // namespace tesela::simulator
