#pragma once

// The kinds of option that several commands have.

#include <CLI/CLI.hpp>

#include "perf/cli/words.hpp"

namespace tesela::cli {

using Words = std::vector<std::string>;

/// An option that may be repeated, whose words go to `store`, which throws Error for a bad one.
inline CLI::Option* add_words(CLI::App& command, const std::string& option, const std::string& help,
                              const std::function<void(const Words&)>& store) {
  const auto guarded = [=](const Words& words) {
    try {
      store(words);
    } catch (const Error& error) {
      throw CLI::ValidationError(option, error.what());
    }
  };
  return command.add_option_function<Words>(option, guarded, help)->allow_extra_args(false);
}

/// An option with one value, which `read` makes of its word. If it is repeated, the last counts.
template <class Value, class Read>
CLI::Option* add_value(CLI::App& command, const std::string& option, Value& value, Read read,
                       const std::string& help) {
  return add_words(command, option, help,
                   [&value, read](const Words& words) { value = read(words.back()); });
}

template <class Value>
CLI::Option* add_count(CLI::App& command, const std::string& option, Value& value, int least,
                       const std::string& help) {
  const auto read = [least](const std::string& word) { return read_count(word, least); };
  return add_value(command, option, value, read, help)->type_name("N");
}

template <class Value>
CLI::Option* add_number(CLI::App& command, const std::string& option, Value& value, double least,
                        double most, const std::string& help) {
  const auto read = [=](const std::string& word) { return read_number(word, least, most); };
  return add_value(command, option, value, read, help)->type_name("NUMBER");
}

/// A comma-separated list, each word of which `read` turns into some values.
template <class Value, class Read>
CLI::Option* add_list(CLI::App& command, const std::string& option, std::vector<Value>& values,
                      Read read, const std::string& help) {
  const auto store = [&values, read](const Words& words) {
    values.clear();
    for (const std::string& word : words) {
      for (const auto& value : read(word)) values.emplace_back(value);
    }
  };
  return add_words(command, option, help, store)->delimiter(',')->type_name("LIST");
}

/// One path or several. An empty one, as from an unset shell variable, must not pass for none.
CLI::Option* add_file(CLI::App& command, const std::string& option, auto& path,
                      const std::string& standard_stream, const std::string& help) {
  const auto to_path = [standard_stream](const std::string& word) {
    if (word.empty()) throw CLI::ValidationError("the file name is empty");
    return word == "-" ? standard_stream : word;
  };
  return command.add_option(option, path, help)->type_name("FILE")->transform(to_path);
}

}  // namespace tesela::cli
