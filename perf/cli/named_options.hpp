#pragma once

// Options whose values have names.

#include "interfaces/io/fields.hpp"
#include "perf/bench/routine.hpp"
#include "perf/cli/option_kinds.hpp"
#include "perf/cli/report.hpp"

namespace tesela::cli {

template <class Value>
void add_name(CLI::App& command, const std::string& option, Value& value, const Names<Value>& names,
              const std::string& help) {
  const auto read = [&names](const std::string& word) { return value_of(names, word); };
  add_value(command, option, value, read, help)
      ->type_name("NAME")
      ->transform(CLI::IsMember(names, CLI::ignore_case));
}

template <class Value>
void add_names(CLI::App& command, const std::string& option, std::vector<Value>& values,
               const Names<Value>& names, const std::string& help) {
  const auto read = [&names](const std::string& word) {
    return std::vector{value_of(names, word)};
  };
  add_list(command, option, values, read, help)->transform(CLI::IsMember(names, CLI::ignore_case));
}

/// A positional argument that takes the routines of `tesela bench`, or one of `others`.
inline void take_routines(CLI::Option& option, const Words& others = {}) {
  Words names = bench::routine_names();
  const std::string listed = CLI::detail::join(names, ", ");
  for (const Words& more : {bench::routine_aliases(), others})
    names.insert(names.end(), more.begin(), more.end());
  option.required()->type_name("NAME")->description(option.get_description() + ": " + listed);
  option.check([=](const std::string& word) {
    if (std::ranges::count(names, word) > 0) return std::string();
    return "there is no routine " + io::quote(word) + "; choose from " + listed;
  });
}

}  // namespace tesela::cli
