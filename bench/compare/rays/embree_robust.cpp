// Embree in its robust, watertight mode.
#include "rays/embree_mesh.hpp"

using namespace compare::rays;

const compare::Entry entrant("embree_robust",
                             [](const compare::Options& options) { run<Embree<RTC_SCENE_FLAG_ROBUST>>(options); });
