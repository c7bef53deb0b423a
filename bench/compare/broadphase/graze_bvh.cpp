#include "broadphase/graze_contender.hpp"

const compare::Entry entrant("graze_bvh", [](const compare::Options& options) {
    compare::broadphase::run_graze<graze::DynamicBvh3f, graze::DynamicBvh2f>(options);
});
