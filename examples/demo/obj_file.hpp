#pragma once

#include <filesystem>
#include <string>

#include "demo/level.hpp"

namespace demo {

/// The faces of a Wavefront OBJ text, cut into triangles. Materials are ignored.
/// Throws `std::runtime_error`, which names the cause and the line, if there are none or they make no sense.
Level parse_obj(std::string text);

/// The same for a file; the error also names that.
Level load_obj(const std::filesystem::path& path);

}  // namespace demo
