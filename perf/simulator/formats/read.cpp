#include <tesela/simulator/files.hpp>

#include <algorithm>

#include "interfaces/io/fields.hpp"
#include "perf/simulator/formats/draft.hpp"

namespace tesela::simulator {
namespace {

using Reader = void (*)(io::LineReader&, Draft&);

std::string_view after_comments(std::string_view text) {
  while (true) {
    text = io::trim(text);
    const bool is_block = text.starts_with("/*");
    if (!is_block && !text.starts_with('#') && !text.starts_with("//") && !text.starts_with('%'))
      return text;
    const std::string_view closer = is_block ? "*/" : "\n";
    const std::size_t end = text.find(closer, is_block ? 2 : 0);
    if (end == std::string_view::npos) return "";
    text.remove_prefix(end + closer.size());
  }
}

/// By the first word.
Reader reader_for(std::string_view text, const Draft& draft) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    draft.fail("the text is UTF-16; save it as UTF-8");
  text = after_comments(text);
  if (text.empty()) draft.fail("the file holds no graph");
  if (text[0] == '{') return read_json;
  if (text[0] == '<') return read_dax;
  if (text[0] >= '0' && text[0] <= '9') return read_stg;
  const std::string start = io::lower_case(text.substr(0, 100));
  const std::string word = start.substr(0, start.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
  if (io::trim(text.substr(word.size())).starts_with(':')) return read_records;
  if (word == "digraph" || word == "strict" || word == "graph") return read_dot;
  draft.fail("it is not a graph in JSON, DOT, STG, DAX or StarPU's records");
}

}  // namespace

TaskGraph read_graph(const std::string& path) {
  io::LineReader reader(path);
  Draft draft(reader);
  reader_for(reader.peek(), draft)(reader, draft);
  return draft.finish();
}

}  // namespace tesela::simulator
