// Compiled, and no more. The standard library comes first, since it must not take this for Microsoft's compiler.

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>
#include <memory_resource>
#include <set>
#include <vector>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#define _MSC_VER 1940  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

#include <graze/queries/contact.hpp>
#include <graze/shapes/convex_hull.hpp>

bool use_wide_integers(const std::vector<graze::Vec3f>& points, graze::Fixed angle) {
    const auto hull = *graze::ConvexHull3x::from_points(points);
    return graze::ConvexHull3f::from_points(points) && graze::contact(hull, hull) &&
           graze::math::sin(angle) > angle / graze::Fixed(2);
}
