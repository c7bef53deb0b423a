#pragma once

// All of graze but its opt-in modules.

// `windows.h` defines these two as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include <graze/core/config.hpp>
GRAZE_PUSH_WARNINGS

#include <graze/broadphase/broadphase.hpp>
#include <graze/broadphase/dynamic_bvh.hpp>
#include <graze/broadphase/orthant_tree.hpp>
#include <graze/broadphase/uniform_grid.hpp>
#include <graze/core/executor.hpp>
#include <graze/core/ids.hpp>
#include <graze/core/result.hpp>
#include <graze/fwd.hpp>
#include <graze/math/engine_instruction_set.hpp>
#include <graze/queries/algorithms.hpp>
#include <graze/queries/contact.hpp>
#include <graze/queries/contact_batch.hpp>
#include <graze/queries/distance.hpp>
#include <graze/queries/manifold.hpp>
#include <graze/queries/manifold_cache.hpp>
#include <graze/queries/overlapping_parts.hpp>
#include <graze/queries/overlaps.hpp>
#include <graze/queries/point_queries.hpp>
#include <graze/queries/probe_batch.hpp>
#include <graze/queries/raycast.hpp>
#include <graze/queries/sweep.hpp>
#include <graze/queries/time_of_impact.hpp>
#include <graze/queries/triangles.hpp>
#include <graze/response/depenetrate.hpp>
#include <graze/response/integrate.hpp>
#include <graze/response/move_character.hpp>
#include <graze/response/move_characters.hpp>
#include <graze/response/resolve.hpp>
#include <graze/response/solver.hpp>
#include <graze/response/solver_contact.hpp>
#include <graze/shapes/any_shape.hpp>
#include <graze/shapes/bounds.hpp>
#include <graze/shapes/box.hpp>
#include <graze/shapes/capsule.hpp>
#include <graze/shapes/chain.hpp>
#include <graze/shapes/composite_shape.hpp>
#include <graze/shapes/compound.hpp>
#include <graze/shapes/cone.hpp>
#include <graze/shapes/convex_hull.hpp>
#include <graze/shapes/cylinder.hpp>
#include <graze/shapes/half_space.hpp>
#include <graze/shapes/height_field.hpp>
#include <graze/shapes/mass_properties.hpp>
#include <graze/shapes/mesh.hpp>
#include <graze/shapes/placed.hpp>
#include <graze/shapes/polygon.hpp>
#include <graze/shapes/rounded.hpp>
#include <graze/shapes/scaled.hpp>
#include <graze/shapes/segment.hpp>
#include <graze/shapes/sphere.hpp>
#include <graze/shapes/support_shape.hpp>
#include <graze/shapes/tile_grid.hpp>
#include <graze/shapes/tile_shape.hpp>
#include <graze/shapes/triangle.hpp>
#include <graze/world/world.hpp>

GRAZE_POP_WARNINGS
#pragma pop_macro("max")
#pragma pop_macro("min")
