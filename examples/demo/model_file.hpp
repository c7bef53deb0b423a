#pragma once

#include <filesystem>
#include <string>

#include "demo/level.hpp"

namespace demo {

/// The triangles and materials of an OBJ, glTF or GLB file. The content tells the format, whatever the name.
/// Throws `std::runtime_error`, which names the file and the cause, if there are none or they make no sense.
Level load_model(const std::filesystem::path& path);

/// The extension of `path` with its dot, such as ".obj" for "LEVEL.OBJ".
std::string lowercase_extension(const std::filesystem::path& path);

}  // namespace demo
