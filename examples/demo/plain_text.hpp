#pragma once

#include <string>

namespace demo {

/// The text in `bytes` without byte order marks, and with lines that end in '\n'. UTF-16 becomes UTF-8.
std::string plain_text(std::string bytes);

}  // namespace demo
