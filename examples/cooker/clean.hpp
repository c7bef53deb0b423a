#pragma once

#include "demo/level.hpp"

namespace cooker {

/// The same surface with equal vertices welded and unused ones dropped. A triangle is dropped if two of its corners
/// coincide, or if it repeats an earlier one with the same winding and material. The others keep their order.
demo::Level cleaned(const demo::Level& model);

}  // namespace cooker
