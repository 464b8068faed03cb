#pragma once

// Where a command's files and its report go.

#include <cstdio>
#include <string>
#include <vector>

#include <tesela/types.hpp>

namespace tesela::cli {

/// A mistake in the arguments that shows only once they have been parsed.
struct UsageError : Error {
  using Error::Error;
};

/// Throws unless each output can be written, over no input and no other output. Returns the stream
/// for the report, which gives way to a file on standard output.
std::FILE* check_outputs(std::vector<std::string> inputs, const std::vector<std::string>& outputs,
                         bool json);

}  // namespace tesela::cli
