#include "testbed/sandbox.hpp"

namespace testbed {

std::unique_ptr<Simulation> simulate(Scene<3> scene) { return std::make_unique<Sandbox<3>>(std::move(scene)); }

}  // namespace testbed
