#pragma once

#include <string>

#include "demo/level.hpp"

namespace demo {

/// The faces of a Wavefront OBJ text, cut into triangles. Materials are numbered in the order in which faces first use
/// them, and no material library is read.
/// Throws `std::runtime_error`, which names the cause and the line, if there are no faces or they make no sense.
Level parse_obj(std::string text);

}  // namespace demo
