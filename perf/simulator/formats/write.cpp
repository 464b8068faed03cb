#include <fmt/format.h>

#include <tesela/simulator/files.hpp>

#include "interfaces/io/output_file.hpp"
#include "perf/simulator/formats/json_stream.hpp"

namespace tesela::simulator {
namespace {

/// A JSON object on one line. It leaves out what has its default.
class Row {
public:
  template <class Value>
  Row& add(std::string_view key, const Value& value, bool needed) {
    if (needed) fmt::format_to(std::back_inserter(text_), ",\"{}\":{}", key, value);
    return *this;
  }
  Row& number(std::string_view key, auto value) { return add(key, value, value != 0); }
  Row& number(std::string_view key, std::optional<double> value) {
    return add(key, value.value_or(0), value.has_value());
  }
  Row& text(std::string_view key, const std::string& value) {
    return value.empty() ? *this : add(key, json_string(value), true);
  }
  Row& list(std::string_view key, const auto& values) {
    return values.empty() ? *this : add(key, fmt::format("[{}]", fmt::join(values, ",")), true);
  }
  [[nodiscard]] std::string close() const {
    return '{' + text_.substr(text_.empty() ? 0 : 1) + '}';
  }

private:
  std::string text_;
};

std::string kind_row(const Kind& kind) {
  Row row;
  row.text("kernel", kind.kernel).text("variant", kind.variant).text("type", kind.type);
  row.text("precision", kind.precision).number("m", kind.m).number("n", kind.n).number("k", kind.k);
  row.number("flops", kind.flops).number("operand_bytes", kind.bytes).list("costs", kind.costs);
  return row.add("needs_core", true, kind.needs_core).close();
}

std::string task_row(const TaskGraph& graph, Id id) {
  const Task& task = graph.tasks[id];
  Row row;
  row.text("id", graph.names.empty() ? "" : graph.name(id)).add("kind", task.kind, true);
  row.number("time", task.time).number("priority", task.priority);
  row.number("submitted", task.submitted).number("rank", task.rank);
  row.add("gpu", task.gpu, task.gpu != none);
  std::vector<std::string> after;
  for (const Id parent : graph.parents[id])
    after.push_back(graph.names.empty() ? graph.name(parent) : json_string(graph.name(parent)));
  std::vector<Id> reads;
  std::vector<Id> writes;
  for (const Access& access : graph.accesses[id]) {
    if (access.reads) reads.push_back(access.datum);
    if (access.writes) writes.push_back(access.datum);
  }
  return row.list("after", after).list("reads", reads).list("writes", writes).close();
}

void write_json(const TaskGraph& graph, io::OutputFile& file) {
  file.write(R"({"format": "tesela-graph", "version": 1, "unit": )" + json_string(graph.unit));
  const auto table = [&](std::string_view key, Id rows, const auto& row) {
    file.write(fmt::format(",\n\"{}\": [", key));
    for (Id i = 0; i < rows; ++i) file.write((i == 0 ? "\n" : ",\n") + row(i));
    file.write("\n]");
  };
  table("kinds", count(graph.kinds), [&](Id kind) { return kind_row(graph.kinds[kind]); });
  table("data", count(graph.data), [&](Id datum) {
    const auto [bytes, home] = graph.data[datum];
    return Row().add("bytes", bytes, true).add("home", home, home != none).close();
  });
  table("tasks", count(graph.tasks), [&](Id task) { return task_row(graph, task); });
  file.write("}\n");
}

/// DOT escapes only quotes. An unpaired backslash would escape a quote or a newline after it, so it
/// gets a blank.
std::string dot_string(const std::string& text) {
  std::string quoted = "\"";
  bool is_escaping = false;
  for (const char letter : text) {
    if (is_escaping && (letter == '"' || letter == '\n')) quoted += ' ';
    if (letter == '"') quoted += '\\';
    quoted += letter == '\0' ? '?' : letter;
    is_escaping = letter == '\\' && !is_escaping;
  }
  return quoted + (is_escaping ? " \"" : "\"");
}

void write_dot(const TaskGraph& graph, io::OutputFile& file) {
  file.write("digraph tesela {\n");
  for (Id task = 0; task < count(graph.tasks); ++task) {
    const Kind& kind = graph.kinds[graph.tasks[task].kind];
    const std::optional<double> time = graph.tasks[task].time;
    const std::string name = dot_string(graph.name(task));
    file.write(fmt::format("  {} [label={}", name, dot_string(kind.kernel)));
    if (kind.flops) file.write(fmt::format(", size=\"{}\"", *kind.flops));
    if (time) file.write(fmt::format(", time=\"{}\"", *time));
    file.write("];\n");
    for (const Id parent : graph.parents[task])
      file.write(fmt::format("  {} -> {};\n", dot_string(graph.name(parent)), name));
  }
  file.write("}\n");
}

}  // namespace

void write_graph(const TaskGraph& graph, const std::string& path) {
  const std::string plain = path.substr(0, path.size() - (path.ends_with(".gz") ? 3 : 0));
  io::OutputFile file(path);
  (plain.ends_with(".dot") || plain.ends_with(".gv") ? write_dot : write_json)(graph, file);
  file.commit();
}

}  // namespace tesela::simulator
