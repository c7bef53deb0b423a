// Compiled, and no more, under a host's macros and flags: every member of a world, and a query of each kind.

#define min(a, b) ((a) < (b) ? (a) : (b))  // NOLINT(readability-identifier-naming): as windows.h and X11 have them
#define max(a, b) ((a) > (b) ? (a) : (b))  // NOLINT(readability-identifier-naming)
#define near                               // NOLINT(readability-identifier-naming)
#define far                                // NOLINT(readability-identifier-naming)
#define small char                         // NOLINT(readability-identifier-naming)
// NOLINTBEGIN(readability-identifier-naming)
#define None 0L
#define Convex 2
#define Success 0
#define Status int
#define Below 1
#define Above 0
// Unreal's and Qt's, as things that no use of the name would survive.
#define check(condition) @
#define verify(condition) @
#define ensure(condition) @
#define PI @
#define slots @
#define signals @
#define emit @
#define foreach @
#define forever @
// NOLINTEND(readability-identifier-naming)

#include <graze/authoring/authoring.hpp>
#include <graze/debug/debug.hpp>
#include <graze/deformable/ccd.hpp>
#include <graze/deformable/deformable.hpp>
#include <graze/graze.hpp>
#include <graze/haptics/haptics.hpp>
#include <graze/io/io.hpp>
#include <graze/spaces/spaces.hpp>
#include <graze/threads/thread_pool.hpp>

// raylib's.
struct Vector2 {};
struct Vector3 {
    float x, y, z;
};
struct Matrix {};

using namespace glm;
using namespace graze;

template class graze::World<2, Fixed>;
template class graze::World<3, float>;
template class graze::WrappedWorld<3, float>;
template class graze::CurvedWorld<Curvature::Spherical, float>;
template class graze::SvgWriter<3, float>;

float use_everything(const AnyShape3f& shape, Vector2 /*unused*/, const std::vector<Vector3>& points,
                     Matrix /*unused*/) {
    const auto mesh = *Mesh3f::from_triangles({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {0, 1, 2});
    const auto hull = placed(*ConvexHull3f::from_points(points), {.rotation = quat()});
    const auto polygon = *Polygon2f::from_outline({{0, 0}, {1, 0}, {0, 1}});
    const auto tiles = *TileGrid2f::from_size({2, 2});
    return distance(shape, shape).value + contact(mesh, hull)->depth + raycast({.direction = {1, 0, 0}}, mesh)->t +
           sweep(polygon, {1, 0}, tiles)->t + mass_properties(scaled(shape, 2)).volume +
           sat::contact(Aabb3f{}, hull)->depth;
}
