#include "broadphase/graze_contender.hpp"

const compare::Entry entrant("graze_grid", [](const compare::Options& options) {
    compare::broadphase::run_graze<graze::UniformGrid3f, graze::UniformGrid2f>(options);
});
