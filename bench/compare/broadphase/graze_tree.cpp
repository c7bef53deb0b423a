#include "broadphase/graze_contender.hpp"

const compare::Entry entrant("graze_tree", [](const compare::Options& options) {
    compare::broadphase::run_graze<graze::Octree3f, graze::Quadtree2f>(options);
});
