// Embree with its default triangle test, which is not watertight.
#include "rays/embree_mesh.hpp"

using namespace compare::rays;

const compare::Entry entrant("embree",
                             [](const compare::Options& options) { run<Embree<RTC_SCENE_FLAG_NONE>>(options); });
