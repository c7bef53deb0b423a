#pragma once

// What the queries return. Everything is in world space.

#include <cstdint>
#include <graze/core/inline_vector.hpp>
#include <graze/detail/proxy/shape_proxy.hpp>

namespace GRAZE_NAMESPACE {

/// Which triangle, edge, child or cell a result is on, by the caller's own index, and its material.
struct PartInfo {
    std::uint32_t part = no_part;  ///< Of whichever shape has parts; of `b` if both have.
    std::uint32_t material = 0;
    std::uint32_t part_a = no_part;
    std::uint32_t material_a = 0;
    std::uint32_t part_b = no_part;
    std::uint32_t material_b = 0;

    /// Where `part` is a compound's child that has parts itself, such as a mesh: which of those. In nested compounds it
    /// is of the innermost shape that has parts.
    std::uint32_t inner_part = no_part;
    std::uint32_t inner_part_a = no_part;
    std::uint32_t inner_part_b = no_part;
};

template <int N, Scalar T>
struct Distance : PartInfo {
    T value{};
    Vec<N, T> point_a{};
    Vec<N, T> point_b{};
};

/// `point_a - point_b` is `normal * depth`, and `point` is midway.
template <int N, Scalar T>
struct Contact : PartInfo {
    Vec<N, T> point{};
    Vec<N, T> normal{};  ///< Unit length, from `a` to `b`.
    T depth{};           ///< Negative for a gap within the margin.
    Vec<N, T> point_a{};
    Vec<N, T> point_b{};
};

template <int N, Scalar T>
struct ManifoldPoint {
    Vec<N, T> point{};
    Vec<N, T> point_a{};
    Vec<N, T> point_b{};
    T depth{};
    std::uint32_t id = 0;  ///< Stays the same while the same features meet, for warm-starting a solver.
};

/// Points that span a contact manifold. The deepest is always among them.
template <int N, Scalar T>
struct Manifold : PartInfo {
    static constexpr std::size_t max_points = N == 2 ? 2 : 4;

    Vec<N, T> normal{};  ///< Unit length, from `a` to `b`.
    InlineVector<ManifoldPoint<N, T>, max_points> points;

    [[nodiscard]] bool empty() const { return points.empty(); }

    /// The manifold must not be empty.
    [[nodiscard]] const ManifoldPoint<N, T>& deepest() const {
        const ManifoldPoint<N, T>* best = &points.front();
        for (const ManifoldPoint<N, T>& point : points) best = point.depth > best->depth ? &point : best;
        return *best;
    }
};

/// Where a ray or a moving shape first meets another.
template <int N, Scalar T>
struct Hit : PartInfo {
    T t{};
    Vec<N, T> point{};            ///< On the shape that was hit.
    Vec<N, T> normal{};           ///< Of that shape's surface, facing the caster. Unit length.
    T depth{};                    ///< How far the caster must move along `normal` to get out, if it started inside.
    bool started_inside = false;  ///< A ray began in or on the shape, or a moving shape overlapped it.
    bool back_face = false;       ///< A triangle, or a segment in 2D, was hit from behind.
    bool converged = true;        ///< If not, `t` is early, and the shapes may still be apart there.
};

GRAZE_ALIASES(Distance);
GRAZE_ALIASES(Contact);
GRAZE_ALIASES(ManifoldPoint);
GRAZE_ALIASES(Manifold);
GRAZE_ALIASES(Hit);

namespace detail {

inline void set_parts(PartInfo& result, const PartLabel& a, const PartLabel& b) {
    const PartLabel& shown = b.index != no_part || a.index == no_part ? b : a;
    result = {shown.index, shown.material, a.index, a.material, b.index, b.material, shown.inner, a.inner, b.inner};
}

/// Makes it a manifold from `b` to `a`.
template <int N, Scalar T>
GRAZE_OWN_COPY void swap_sides(Manifold<N, T>& manifold) {
    manifold.normal = -manifold.normal;
    for (ManifoldPoint<N, T>& point : manifold.points) std::swap(point.point_a, point.point_b);
    set_parts(manifold, {.index = manifold.part_b, .material = manifold.material_b, .inner = manifold.inner_part_b},
              {.index = manifold.part_a, .material = manifold.material_a, .inner = manifold.inner_part_a});
}

}  // namespace detail
}  // namespace GRAZE_NAMESPACE
