// The graphs that come as JSON: Tesela's own, its traces, and WfFormat.

#include <fmt/core.h>

#include <tesela/simulator/problem.hpp>

#include <algorithm>
#include <map>

#include "interfaces/io/fields.hpp"
#include "perf/simulator/formats/json_stream.hpp"

namespace tesela::simulator {
namespace {

constexpr Id any = std::numeric_limits<Id>::max();

Id whole(const JsonObject& object, std::string_view key, Id end, Id otherwise) {
  const std::optional<double> number = object.number(key);
  return number ? object.whole(key, *number, end) : otherwise;
}

double required(const JsonObject& object, std::string_view key) {
  const std::optional<double> number = object.number(key);
  if (!number) object.fail(key, "is missing");
  return *number;
}

void require_version_one(const JsonObject& object) {
  if (object.number("version") != 1.0)
    object.fail("version", "must be 1, the only one that this Tesela reads");
}

class GraphReader {
public:
  explicit GraphReader(Draft& draft) : draft_(draft) {}

  void visit(const JsonObject& object, const JsonObject& root) {
    if (object.path != "/tasks" && object.path != "/data" && object.path != "/kinds") return;
    if (object.position == 0 && root.has("version")) require_version_one(root);
    if (object.path == "/tasks") {
      add_task(object);
    } else if (object.path == "/data") {
      allow(object, datum_keys);
      draft_.graph.data.push_back(
          {required(object, "bytes"), whole(object, "home", most_workers, none)});
    } else {
      allow(object, kind_keys);
      kinds_.push_back(add_kind(object));
    }
  }

  void finish(const JsonObject& root) {
    require_version_one(root);
    allow(root, root_keys);
    if (!root.has("tasks") || !root.list("tasks").empty())
      root.fail("tasks", "must be a list of objects");
    TaskGraph& graph = draft_.graph;
    graph.unit = io::lower_case(root.text("unit"));
    if (!graph.unit.empty() && graph.unit != "s" && graph.unit != "ms" && graph.unit != "flop")
      root.fail("unit", R"(must be "s", "ms" or "flop")");
    if (data_used_ > count(graph.data))
      root.fail("data",
                fmt::format("lacks position {}, which a task reads or writes", data_used_ - 1));
    for (const auto& [task, kind] : shared_kinds_) {
      if (kind >= count(kinds_))
        root.fail("kinds", fmt::format("lacks position {}, the kind of a task", kind));
      graph.tasks[task].kind = kinds_[kind];
    }
    for (const auto& [parent, child] : std::exchange(numbered_edges_, {})) {
      if (graph.names.empty() && parent < count(graph.tasks)) {
        draft_.add_edge(parent, child);
      } else {
        draft_.add_edge(std::to_string(parent), graph.name(child));
      }
    }
  }

private:
  using Keys = std::span<const std::string_view>;
  static constexpr std::string_view root_keys[] = {"format", "version", "unit",
                                                   "kinds",  "data",    "tasks"};
  static constexpr std::string_view datum_keys[] = {"bytes", "home"};
  static constexpr std::string_view kind_keys[] = {
      "kernel", "variant", "type",  "precision",     "m",         "n",
      "k",      "flops",   "costs", "operand_bytes", "needs_core"};
  static constexpr std::string_view task_keys[] = {"kind",     "after", "reads",    "writes",
                                                   "priority", "rank",  "gpu",      "id",
                                                   "time",     "bytes", "submitted"};

  /// People write these files, and a misspelt field must not pass for an absent one. Returns
  /// whether one of `others` is there.
  static bool allow(const JsonObject& object, Keys keys, Keys others = {}) {
    bool has_other = false;
    for (const JsonObject::Field& field : object.fields) {
      if (field.objects > 0 && !object.path.empty())
        object.fail(field.key, "cannot hold an object");
      if (std::ranges::find(keys, field.key) != keys.end()) continue;
      if (std::ranges::find(others, field.key) == others.end())
        object.fail(field.key, "is no field of a Tesela graph");
      has_other = true;
    }
    return has_other;
  }

  Id add_kind(const JsonObject& object) {
    Kind kind{object.text("kernel"),
              object.text("variant"),
              object.text("type"),
              object.text("precision"),
              whole(object, "m", any, 0),
              whole(object, "n", any, 0),
              whole(object, "k", any, 0),
              object.number("flops"),
              object.number("operand_bytes").value_or(0),
              object.number("needs_core").value_or(0) != 0};
    for (const JsonValue& cost : object.list("costs"))
      kind.costs.push_back(object.number("costs", cost));
    return draft_.add_kind(kind);
  }

  void add_task(const JsonObject& object) {
    const bool has_own_kind = allow(object, task_keys, kind_keys);
    const Id shared = whole(object, "kind", any, none);
    if (shared != none && has_own_kind) object.fail("kind", "excludes the fields of a kind");
    const Task task{.kind = shared != none ? none : add_kind(object),
                    .time = object.number("time"),
                    .priority = object.number("priority").value_or(0),
                    .submitted = object.number("submitted").value_or(0),
                    .rank = whole(object, "rank", most_workers, 0),
                    .gpu = whole(object, "gpu", most_workers, none)};
    if (task.time && object.has("costs")) object.fail("time", "excludes \"costs\"");
    const Id id = draft_.add_task(object.text("id"), task);
    if (shared != none) shared_kinds_.emplace_back(id, shared);
    add_edges(object, id);
    for (const std::string_view key : {"reads", "writes"}) {
      for (const JsonValue& value : object.list(key)) {
        const Id datum = object.whole(key, object.number(key, value), any);
        data_used_ = std::max(data_used_, datum + 1);
        draft_.add_access(id, {datum, key == "reads", key == "writes"});
      }
    }
  }

  void add_edges(const JsonObject& object, Id child) {
    const std::span<const JsonValue> after = object.list("after");
    const std::span<const JsonValue> bytes = object.list("bytes");
    if (!bytes.empty() && bytes.size() != after.size())
      object.fail("bytes", "must have one number for each task in \"after\"");
    for (std::size_t i = 0; i < after.size(); ++i) {
      const double number = after[i].number.value_or(none);
      if (bytes.empty() && number >= 0 && number < any && static_cast<Id>(number) == number) {
        numbered_edges_.emplace_back(static_cast<Id>(number), child);
      } else {
        draft_.add_edge(after[i].name(), draft_.graph.name(child),
                        bytes.empty() ? 0 : object.number("bytes", bytes[i]));
      }
    }
  }

  Draft& draft_;
  std::vector<Id> kinds_;
  // The lists of kinds and of data may follow the tasks.
  std::vector<std::pair<Id, Id>> shared_kinds_;
  Id data_used_ = 0;
  /// Kept as numbers, which is far quicker, until it is clear whether tasks have other names.
  std::vector<std::pair<Id, Id>> numbered_edges_;
};

class TraceReader {
public:
  explicit TraceReader(Draft& draft) : draft_(draft) {}

  void visit(const JsonObject& object) {
    if (object.path == "/traceEvents/args") {
      arguments_ = object;
    } else if (object.path == "/traceEvents") {
      add_event(object);
      arguments_.fields.clear();
    } else if (object.path == "/otherData" && object.text("format") == "tesela-trace") {
      recognised = true;
      require_version_one(object);
      if (object.number("dropped") > 0.0) draft_.fail("the trace lacks the end of its run");
    }
  }

  void finish() {
    if (spans_.empty()) {
      draft_.fail("the trace has no tasks. A small call makes none, unless TESELA_DIRECT_BELOW=0");
    }
    draft_.graph.unit = "s";
    std::ranges::sort(spans_, {}, &Span::number);
    Id barrier = none;
    double latest_end = 0;
    double call = spans_[0].call;
    for (Span& span : spans_) {
      // A call that began after all earlier tasks had ended may have waited for them.
      if (std::exchange(call, span.call) != span.call && span.task.submitted >= latest_end)
        barrier = add_barrier(barrier);
      latest_end = std::max(latest_end, span.end);
      const std::string name = std::to_string(span.number);
      const Id task = draft_.add_task(name, span.task);
      if (barrier != none) draft_.add_edge(barrier, task);
      for (const std::string& parent : span.after) draft_.add_edge(parent, name);
    }
  }

  bool recognised = false;

private:
  struct Span {
    Id number = 0;
    double call = 0;
    double end = 0;
    Task task;
    std::vector<std::string> after;
  };

  void add_event(const JsonObject& event) {
    const std::string lane = event.text("tid");
    if (const std::string name = arguments_.text("name"); name.starts_with("GPU "))
      gpus_[lane] = static_cast<Id>(std::strtoul(name.c_str() + 4, nullptr, 10) % most_workers);
    if (!arguments_.has("task")) return;
    constexpr double second = 1e6;
    const double time = required(event, "dur") / second;
    Span span{whole(arguments_, "task", any, 0),
              required(arguments_, "call"),
              required(event, "ts") / second + time,
              {.kind = draft_.add_kind({.kernel = event.text("name")}),
               .time = time,
               .priority = -required(arguments_, "column"),
               .submitted = required(arguments_, "submitted") / second,
               .gpu = gpus_.contains(lane) ? gpus_[lane] : none},
              {}};
    for (const JsonValue& parent : arguments_.list("after")) span.after.push_back(parent.name());
    spans_.push_back(std::move(span));
  }

  Id add_barrier(Id previous) {
    const Id barrier =
        draft_.add_task(fmt::format("wait {}", draft_.graph.tasks.size()),
                        {.kind = draft_.add_kind({.kernel = "barrier", .flops = 0})});
    for (Id task = previous + 1; task < barrier; ++task) draft_.add_edge(task, barrier);
    return barrier;
  }

  Draft& draft_;
  JsonObject arguments_;
  std::map<std::string, Id> gpus_;  ///< by lane
  std::vector<Span> spans_;
};

/// Up to version 1.4 a task holds its time and its files' sizes. Later they are in other lists.
class WorkflowReader {
public:
  explicit WorkflowReader(Draft& draft) : draft_(draft) {}

  void visit(const JsonObject& object) {
    const std::string& path = object.path;
    if (!path.starts_with("/workflow/")) return;
    recognised = true;
    if (path == "/workflow/tasks/files" || path == "/workflow/jobs/files") {
      const double bytes = object.number("sizeInBytes").value_or(object.number("size").value_or(0));
      draft_.add_file(count(draft_.graph.tasks), object.text("path") + object.text("name"), bytes,
                      io::lower_case(object.text("link")) == "output");
    } else if (path == "/workflow/tasks" || path == "/workflow/jobs") {
      add_task(object, "name", "category");
      times_[object.text("name")] =
          required(object, object.has("runtimeInSeconds") ? "runtimeInSeconds" : "runtime");
    } else if (path == "/workflow/specification/tasks") {
      const Id task = add_task(object, "id", "name");
      for (const JsonValue& file : object.list("inputFiles"))
        draft_.add_file(task, file.name(), 0, false);
      for (const JsonValue& file : object.list("outputFiles"))
        outputs_.emplace_back(task, file.name());
    } else if (path == "/workflow/specification/files") {
      sizes_[object.text("id")] = required(object, "sizeInBytes");
    } else if (path == "/workflow/execution/tasks") {
      times_[object.text("id")] = required(object, "runtimeInSeconds");
    }
  }

  void finish() {
    draft_.graph.unit = "s";
    for (const auto& [task, file] : outputs_) draft_.add_file(task, file, sizes_[file], true);
    for (Id task = 0; task < count(draft_.graph.tasks); ++task) {
      const auto time = times_.find(draft_.graph.name(task));
      if (time == times_.end())
        draft_.fail(fmt::format("task {} has no run time", io::quote(draft_.graph.name(task))));
      draft_.graph.tasks[task].time = time->second;
    }
  }

  bool recognised = false;

private:
  Id add_task(const JsonObject& object, std::string_view key, std::string_view kernel) {
    const std::string name = object.text(key);
    if (name.empty()) object.fail(key, "is missing");
    for (const JsonValue& parent : object.list("parents")) draft_.add_edge(parent.name(), name);
    for (const JsonValue& child : object.list("children")) draft_.add_edge(name, child.name());
    return draft_.add_timed_task(name, object.text(kernel), 0);
  }

  Draft& draft_;
  std::unordered_map<std::string, double> times_;
  std::unordered_map<std::string, double> sizes_;
  std::vector<std::pair<Id, std::string>> outputs_;
};

}  // namespace

void read_json(io::LineReader& reader, Draft& draft) {
  GraphReader own(draft);
  TraceReader trace(draft);
  WorkflowReader workflow(draft);
  stream_json(reader, draft, [&](const JsonObject& object, const JsonObject& root) {
    if (&object != &root) {
      own.visit(object, root);
      trace.visit(object);
      workflow.visit(object);
    } else if (root.text("format") == "tesela-graph") {
      own.finish(root);
    } else if (trace.recognised && !root.has("tasks")) {
      trace.finish();
    } else if (workflow.recognised && !root.has("tasks")) {
      workflow.finish();
    } else {
      draft.fail(R"(it lacks "format": "tesela-graph", and is neither a trace nor WfFormat)");
    }
  });
}

}  // namespace tesela::simulator
