#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "interfaces/io/line_reader.hpp"
#include "perf/simulator/kinds.hpp"

namespace tesela::simulator {

constexpr Id most_tasks = 20'000'000;
constexpr io::Quota task_quota{"tasks", most_tasks, 200};

/// A graph while it is read. A task may name a parent that comes later.
class Draft {
public:
  explicit Draft(io::LineReader& reader) : reader_(reader) {}

  /// Throws "PATH: `message`".
  [[noreturn]] void fail(std::string_view message) const;
  /// A finite number, or a failure that says `what` figure of which `owner` it was to be.
  [[nodiscard]] double number(std::string_view text, std::string_view what,
                              std::string_view owner) const;

  Id add_kind(const Kind& kind) { return kinds_.find_or_add(kind, graph); }
  /// A task without a name goes by its position.
  Id add_task(std::string name, const Task& task);
  Id add_timed_task(std::string name, std::string kernel, double time);
  void add_edge(Id parent, Id child, double bytes = 0);
  void add_edge(const std::string& parent, const std::string& child, double bytes = 0);
  void add_access(Id task, const Access& access);
  /// An edge carries the files that its parent writes and its child reads.
  void add_file(Id task, const std::string& name, double bytes, bool writes);

  /// Refuses a missing parent, a negative figure and a cycle.
  TaskGraph finish();

  TaskGraph graph;

private:
  /// Numbers names in the order that they come, so that each is held once.
  class Names {
  public:
    Id number(const std::string& name) {
      return numbers_.try_emplace(name, count(numbers_)).first->second;
    }
    [[nodiscard]] std::string name(Id number) const;
    [[nodiscard]] std::size_t size() const { return numbers_.size(); }

  private:
    std::unordered_map<std::string, Id> numbers_;
  };
  struct NamedEdge {
    Id parent = 0;
    Id child = 0;
    double bytes = 0;
  };
  struct Output {
    Id file = 0;
    Id task = 0;
    Id datum = 0;

    auto operator<=>(const Output&) const = default;
  };

  void resolve_edges();
  void connect_files();
  void check_figures() const;

  io::LineReader& reader_;
  Kinds kinds_;
  std::vector<std::pair<Id, Id>> parents_;  ///< after their children
  std::vector<std::pair<Id, Access>> accesses_;
  Names task_names_;
  std::vector<NamedEdge> named_edges_;
  Names file_names_;
  std::vector<Output> outputs_;
  std::vector<std::pair<Id, Id>> inputs_;  ///< tasks and files
};

void read_json(io::LineReader& reader, Draft& draft);
void read_records(io::LineReader& reader, Draft& draft);
void read_stg(io::LineReader& reader, Draft& draft);
void read_dot(io::LineReader& reader, Draft& draft);
void read_dax(io::LineReader& reader, Draft& draft);

}  // namespace tesela::simulator
