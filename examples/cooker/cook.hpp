#pragma once

#include <ostream>
#include <span>

namespace cooker {

/// Runs the cooker on the arguments after the program's name, and returns its exit status. The report goes to `out`,
/// and progress and errors go to `log`.
int run(std::span<const char* const> arguments, std::ostream& out, std::ostream& log);

}  // namespace cooker
