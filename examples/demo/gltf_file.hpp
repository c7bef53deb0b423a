#pragma once

#include <filesystem>
#include <string>

#include "demo/level.hpp"

namespace demo {

/// The triangles of a glTF or GLB file's default scene, in world space. External buffers are looked for in `folder`.
/// Materials keep the file's numbers, and triangles without one get the number after the last.
/// Throws `std::runtime_error`, which names the cause, if there are no triangles or they cannot be read.
Level parse_gltf(const std::string& bytes, const std::filesystem::path& folder);

}  // namespace demo
