#pragma once

// The table of pairs: the one place that says which pairs of shapes have a fast path. The free queries, the batches,
// the shape casts and `World` all read it. A pair without a row goes to GJK and EPA.
//
// To add a pair, write a struct in a file beside this one, with the members that ../fast_path.hpp lists, and give it a
// row. tests/queries/fast_paths_test.cpp compares what the rows find with the general algorithms.
//
// Rows are chosen by `CoreKind`. Cones and users' shapes are all `Curved`, and known only by their support
// functions, so a test for one of those first needs a kind of its own in ../../proxy/convex_proxy.hpp.

#include <bit>
#include <graze/detail/convex/pairs/box_box.hpp>
#include <graze/detail/convex/pairs/box_capsule.hpp>
#include <graze/detail/convex/pairs/box_sphere.hpp>
#include <graze/detail/convex/pairs/box_triangle.hpp>
#include <graze/detail/convex/pairs/capsule_capsule.hpp>
#include <graze/detail/convex/pairs/capsule_sphere.hpp>
#include <graze/detail/convex/pairs/cylinder_cylinder.hpp>
#include <graze/detail/convex/pairs/cylinder_polytope.hpp>
#include <graze/detail/convex/pairs/cylinder_sphere.hpp>
#include <graze/detail/convex/pairs/half_space.hpp>
#include <graze/detail/convex/pairs/hull_sphere.hpp>
#include <graze/detail/convex/pairs/polygon_circle.hpp>
#include <graze/detail/convex/pairs/polygon_polygon.hpp>
#include <graze/detail/convex/pairs/sphere_sphere.hpp>
#include <graze/detail/convex/pairs/triangle_capsule.hpp>
#include <graze/detail/convex/pairs/triangle_sphere.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Sets of `CoreKind`s, a bit for each. A sphere's core is a point, and a capsule's a segment.
namespace kinds {
[[nodiscard]] constexpr unsigned of(CoreKind kind) { return 1U << static_cast<unsigned>(kind); }

inline constexpr unsigned sphere = of(CoreKind::Point);
inline constexpr unsigned capsule = of(CoreKind::Segment);
inline constexpr unsigned triangle = of(CoreKind::Triangle);
inline constexpr unsigned box = of(CoreKind::Box);
inline constexpr unsigned hull = of(CoreKind::Hull);
inline constexpr unsigned cylinder = of(CoreKind::Cylinder);
inline constexpr unsigned half_space = of(CoreKind::HalfSpace);
inline constexpr unsigned polygon = capsule | triangle | box | hull;
inline constexpr unsigned any = sphere | polygon | cylinder | of(CoreKind::Curved) | half_space;
}  // namespace kinds

/// `Test` serves a shape of one of the kinds `A` with one of the kinds `B`, where the first kind is no less.
template <unsigned A, unsigned B, std::derived_from<AnalyticTest> Test>
struct PairRow : Test {
    static_assert(std::bit_width(A) > std::countr_zero(B), "the greater kind comes first, or the row never matches");

    /// The least kinds of the row. They are its only ones if it has a batch.
    static constexpr auto kind_a = static_cast<CoreKind>(std::countr_zero(A));
    static constexpr auto kind_b = static_cast<CoreKind>(std::countr_zero(B));

    [[nodiscard]] static constexpr bool serves(CoreKind a, CoreKind b) {
        return (A & kinds::of(a)) != 0 && (B & kinds::of(b)) != 0;
    }
};

template <class... Rows>
struct PairRows {};

// A query takes the first row that serves its kinds and has the member that it needs, in its dimension and scalar.
// `Fixed` has no SIMD instructions, and GJK serves it better than emulated lanes would. It gets the rows that need no
// lanes, and the SAT one axis at a time, which spares it EPA.
// clang-format off
using PairTable = PairRows<
    //      a                  b                test                  serves single pairs in
    PairRow<kinds::sphere,     kinds::sphere,   SphereSphere>,     // every space
    PairRow<kinds::capsule,    kinds::sphere,   CapsuleSphere>,    // every space
    PairRow<kinds::capsule,    kinds::capsule,  CapsuleCapsule>,   // every space
    PairRow<kinds::box,        kinds::sphere,   BoxSphere>,        // every space
    PairRow<kinds::triangle,   kinds::sphere,   TriangleSphere>,   // 3D, floating point
    PairRow<kinds::triangle,   kinds::capsule,  TriangleCapsule>,  // 3D, floating point
    PairRow<kinds::box,        kinds::capsule,  BoxCapsule>,       // 3D, floating point
    PairRow<kinds::box,        kinds::triangle, BoxTriangle>,      // 3D
    PairRow<kinds::box,        kinds::box,      BoxBox>,           // 3D
    PairRow<kinds::hull,       kinds::sphere,   HullSphere>,       // 3D, floating point
    PairRow<kinds::cylinder,   kinds::sphere,   CylinderSphere>,   // 3D
    PairRow<kinds::cylinder,   kinds::capsule,  CylinderCapsule>,  // 3D, floating point
    PairRow<kinds::cylinder,   kinds::triangle, CylinderTriangle>, // 3D, floating point
    PairRow<kinds::cylinder,   kinds::box,      CylinderBox>,      // 3D, floating point
    PairRow<kinds::cylinder,   kinds::cylinder, CylinderCylinder>, // 3D, floating point
    PairRow<kinds::polygon,    kinds::sphere,   PolygonCircle>,    // 2D, floating point
    PairRow<kinds::polygon,    kinds::polygon,  PolygonPolygon>,   // 2D
    PairRow<kinds::half_space, kinds::any,      HalfSpaceConvex>   // every space
>;
// clang-format on

}  // namespace GRAZE_NAMESPACE::detail
