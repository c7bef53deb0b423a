#include "testbed/sandbox.hpp"

namespace testbed {

std::unique_ptr<Simulation> simulate(Scene<2> scene) { return std::make_unique<Sandbox<2>>(std::move(scene)); }

}  // namespace testbed
