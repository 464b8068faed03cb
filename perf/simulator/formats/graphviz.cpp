#include "perf/simulator/formats/graphviz.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <mutex>

#include "interfaces/io/fields.hpp"
#include "interfaces/io/memory.hpp"

namespace tesela::simulator {
namespace {

using Graph = std::unique_ptr<Agraph_t, int (*)(Agraph_t*)>;

constexpr std::size_t largest_file = std::size_t{256} << 20;
/// The scanner's time is the square of a word's length.
constexpr std::size_t longest_without_node = std::size_t{1} << 20;
/// `{a b} -> {c d}` makes edges out of little text.
constexpr io::Quota objects{"nodes, edges and subgraphs", 10'000'000, 0};
/// Each object has room for every attribute, and is listed in each subgraph around it.
constexpr int most_attributes = 256;
constexpr int deepest = 32;

std::mutex turns;

/// Feeds the parser, and watches what it makes.
class Parser {
public:
  explicit Parser(io::LineReader& reader) : reader_(reader) {
    current = this;
    input_.afread = [](void* /*channel*/, char* buffer, int size) {
      return current->read(buffer, size);
    };
    names_.map = [](void* state, int type, char* name, IDTYPE* id, int creates) {
      current->since_node_ = 0;
      return AgIdDisc.map(state, type, name, id, creates);
    };
    names_.idregister = [](void* /*state*/, int type, void* object) {
      current->admit(type, object);
    };
    hooks_.io = &input_;
    hooks_.id = &names_;
    agreadline(1);
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  ~Parser() {
    close_open_word();
    agreseterrors();
    agseterrf(earlier_listener_);
  }

  /// Null at the end of the file. It must not outlive the parser.
  Graph next() {
    root_ = nullptr;
    try {
      Graph graph(agread(this, &hooks_), agclose);
      if (fault_) std::rethrow_exception(fault_);
      if (complaint_.empty()) return graph;
    } catch (const std::exception&) {
      if (!fault_) abandon_graph();
      throw;
    }
    fail("it is not valid DOT: " + io::quote(complaint_.substr(0, complaint_.find('\n'))));
  }

  [[noreturn]] void fail(std::string_view message) const {
    throw Error(fmt::format("{}: {}", reader_.path(), message));
  }

private:
  /// The scanner would not survive an exception, so a fault ends its input instead.
  int read(char* buffer, int size) noexcept {
    if (!is_over_ && !fault_ && complaint_.empty()) {
      try {
        check_progress();
        if (unread_.empty()) unread_ = reader_.take();
      } catch (const std::exception&) {
        fault_ = std::current_exception();
      }
    }
    if (!is_over_ && (fault_ || !complaint_.empty())) return 0;
    const std::size_t count = unread_.copy(buffer, static_cast<std::size_t>(size));
    unread_.remove_prefix(count);
    since_node_ += count;
    bytes_ += count;
    return static_cast<int>(count);
  }

  void check_progress() {
    reader_.note_item();
    if (bytes_ > largest_file)
      fail(fmt::format("a DOT file may have at most {} MiB", largest_file >> 20));
    if (since_node_ > longest_without_node) {
      fail(fmt::format("over {} MiB of it in a row name no node: is a quote never closed?",
                       longest_without_node >> 20));
    }
    if (root_ == nullptr) return;
    int attributes = 0;
    for (const int type : {AGRAPH, AGNODE, AGEDGE}) {
      for (Agsym_t* key = nullptr; (key = agnxtattr(root_, type, key)) != nullptr;) ++attributes;
    }
    if (attributes > most_attributes)
      fail(fmt::format("it has over {} names of attributes", most_attributes));
  }

  /// Throws through the parser, which nothing else stops within a statement.
  void admit(int type, void* object) {
    if (is_over_) return;
    if (root_ == nullptr) root_ = agroot(object);
    reader_.note_item(objects_++, objects);
    // Graphviz does not check its allocations.
    constexpr std::size_t between_checks = 1 << 13;
    if (objects_ % between_checks == 0)
      io::require_memory(128 << 20, reader_.path() + ": reading more of it");
    if (type != AGRAPH) return;
    int depth = 0;
    for (auto* inner = static_cast<Agraph_t*>(object); inner != root_; inner = agparent(inner)) {
      if (++depth > deepest) fail(fmt::format("its subgraphs are nested over {} deep", deepest));
    }
  }

  Agraph_t* parse_own(std::string_view text, Agraph_t* graph) {
    is_over_ = true;
    unread_ = text;
    return agconcat(graph, this, &hooks_);
  }

  /// At an error the parser frees the graph and its own stack.
  void abandon_graph() { parse_own("]", root_); }

  /// A file that ends in a comment or a string leaves the scanner there, for the next file.
  void close_open_word() {
    static const std::string closers = "//\"*/\n" + std::string(1 << 12, '>');
    for (std::size_t closed = 0; closed <= 2 * longest_without_node; closed += closers.size()) {
      if (const Graph probe(parse_own("graph{}", nullptr), agclose); probe) break;
      const Graph nothing(parse_own(closers, nullptr), agclose);
    }
    const Graph end(parse_own("", nullptr), agclose);
  }

  /// Graphviz says "Error" or "Warning", then ": ", and then the message.
  static int listen(char* part) {
    if (!current->complaint_.empty() || std::string_view(part) == "Error")
      current->complaint_ += std::string_view(part).substr(0, 100);
    return 0;
  }

  static inline Parser* current = nullptr;

  io::LineReader& reader_;
  agusererrf earlier_listener_ = agseterrf(listen);
  Agiodisc_t input_ = AgIoDisc;
  Agiddisc_t names_ = AgIdDisc;
  Agdisc_t hooks_ = AgDefaultDisc;
  Agraph_t* root_ = nullptr;
  std::string_view unread_;
  std::size_t bytes_ = 0;
  std::size_t since_node_ = 0;
  std::size_t objects_ = 0;
  std::string complaint_;
  std::exception_ptr fault_;
  bool is_over_ = false;  ///< what is read now is not the file
};

}  // namespace

void parse_dot(io::LineReader& reader, const std::function<void(Agraph_t*)>& use) {
  const std::scoped_lock lock(turns);
  Parser parser(reader);
  const Graph graph = parser.next();
  if (!graph) parser.fail("the file holds no graph");
  // The first call only reaches the mark that the parser leaves after a graph.
  if (parser.next() || parser.next()) parser.fail("it holds more than one graph");
  use(graph.get());
}

}  // namespace tesela::simulator
