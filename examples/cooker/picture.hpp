#pragma once

#include <string>

#include "cooker/shapes.hpp"
#include "demo/level.hpp"

namespace cooker {

/// An SVG picture of the shape, with a color for each hull, or for each material of a mesh. The title stays text.
std::string picture_of(const CookedShape& shape, const demo::Level& model, const std::string& title);

}  // namespace cooker
