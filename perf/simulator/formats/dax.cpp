#include <fmt/core.h>

#include <pugixml.hpp>

#include <algorithm>

#include "interfaces/io/fields.hpp"
#include "interfaces/io/memory.hpp"
#include "perf/simulator/formats/draft.hpp"

namespace tesela::simulator {

void read_dax(io::LineReader& reader, Draft& draft) {
  std::string text = io::take_all(reader, 256, "a DAX file");
  // Each tag makes an element, and perhaps a text after it.
  const auto marks = std::ranges::count(text, '<') + std::ranges::count(text, '=');
  io::require_memory(128 * static_cast<double>(marks), reader.path());
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer_inplace(text.data(), text.size()); !parsed)
    draft.fail(
        fmt::format("it is not valid XML at byte {}: {}", parsed.offset, parsed.description()));
  const pugi::xml_node workflow = document.child("adag");
  if (workflow.empty()) draft.fail("it is XML, but lacks the <adag> of a DAX file");
  draft.graph.unit = "s";

  for (const pugi::xml_node job : workflow.children("job")) {
    const std::string id = job.attribute("id").value();
    if (id.empty()) draft.fail("a job has no id");
    // From version 3 on, the time is in a profile and a file has a "name".
    const char* const time = job.attribute("runtime").as_string(
        job.find_child_by_attribute("profile", "key", "runtime").child_value());
    const Id task =
        draft.add_timed_task(id, job.attribute("name").value(), draft.number(time, "runtime", id));
    for (const pugi::xml_node use : job.children("uses")) {
      const std::string file = use.attribute("file").as_string(use.attribute("name").value());
      const std::string link = io::lower_case(use.attribute("link").value());
      const double bytes = draft.number(use.attribute("size").as_string("0"), "size", file);
      if (link == "input" || link == "inout") draft.add_file(task, file, bytes, false);
      if (link == "output" || link == "inout") draft.add_file(task, file, bytes, true);
    }
  }
  for (const pugi::xml_node child : workflow.children("child")) {
    for (const pugi::xml_node parent : child.children("parent"))
      draft.add_edge(parent.attribute("ref").value(), child.attribute("ref").value());
  }
}

}  // namespace tesela::simulator
