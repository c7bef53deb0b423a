#pragma once

// EPA, the expanding polytope algorithm: the penetration depth of two convex cores that overlap or all but touch (van
// den Bergen, "Proximity Queries and Penetration Depth Computation on 3D Game Objects", 2001).
//
// The depth is the distance from the origin to the surface of the Minkowski difference, from inside. EPA starts with
// GJK's last simplex. Each step takes the facet closest to the origin, and adds the support point along its normal.
//
//          .-----w-----.
//        /     .' `.     \        The facet p-q is closest to the origin O, and a lower bound on the depth.
//       p-----------------q       The support point w is an upper bound. If it lies beyond the facet,
//        \       O       /        p-w and w-q replace that.
//
// It ends when the facet is part of the surface.

#include <graze/detail/convex/epa/open_cones.hpp>
#include <graze/detail/convex/epa/open_sides.hpp>
#include <graze/detail/convex/epa/polytope.hpp>
#include <graze/detail/convex/gjk/gjk.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The signed distance of two cores along its axis, and the point of their Minkowski difference that gives it.
template <int N, Scalar T>
struct CoreSeparation {
    MeasuredAxis<N, T> best;
    MinkowskiPoint<N, T> witness;

    /// How far the witness is from where the axis says it is.
    [[nodiscard]] T mismatch() const { return math::max_abs(witness.point + best.axis * best.gap); }

    /// Whether that is only the rounding of the few steps that interpolate a witness.
    [[nodiscard]] bool has_witness(T precision) const { return !(mismatch() > precision * T(4)); }
};

/// A unit direction square to a simplex of fewer than N + 1 vertices, as near to `preferred` as can be.
template <int N, Scalar T>
[[nodiscard]] Vec<N, T> direction_out_of(const Simplex<N, T>& simplex, const VecArg<N, T>& preferred) {
    if (simplex.count == 1) return preferred;
    const Vec<N, T> edge = math::rescaled(simplex.vertices[1].point - simplex.vertices[0].point);
    const Vec<N, T> any = math::normalize_or(math::perpendicular(edge), preferred);
    if constexpr (N == 2) {
        return any;
    } else {
        if (simplex.count == 2) return math::normalize_or(across_edge(edge, preferred), any);
        return math::normalize_or(triangle_normal(edge, simplex.vertices[2].point - simplex.vertices[0].point), any);
    }
}

/// Grows the simplex to N + 1 vertices. False if the Minkowski difference is flat, in which case the best axis is
/// square to it.
template <int N, Scalar T>
[[nodiscard]] bool fill_simplex(const MinkowskiDifference<N, T>& minkowski, Simplex<N, T>& simplex,
                                MeasuredAxis<N, T>& best) {
    while (simplex.count <= N) {
        const Vec<N, T> axis = direction_out_of(simplex, best.axis);
        const MinkowskiPoint<N, T> above = minkowski.support(axis);
        const MinkowskiPoint<N, T> below = minkowski.support(-axis);
        const T top = math::dot(above.point, axis);
        const T bottom = math::dot(below.point, axis);
        best.improve(axis, -top);
        best.improve(-axis, bottom);

        // Growing to the further side keeps the simplex as thick as it can be.
        const T level = math::dot(simplex.vertices[0].point, axis);
        if (!(math::max(top - level, level - bottom) > minkowski.precision())) return false;
        simplex.vertices[simplex.count++] = top - level >= level - bottom ? above : below;
    }
    return true;
}

/// Facets in one plane tie for the nearest, and only one of them need hold the point that is sought.
template <Scalar T, std::size_t MaxVertices>
[[nodiscard]] MinkowskiPoint<3, T> find_witness(const EpaPolytope<T, MaxVertices>& polytope, std::size_t facet,
                                                const VecArg<3, T>& target, T precision) {
    MinkowskiPoint<3, T> witness = polytope.nearest_on_facet(facet, target);
    for (std::size_t i = 0; i < polytope.facet_count() && math::max_abs(witness.point - target) > precision; ++i) {
        // A facet that leans more than 60 degrees away is not in that plane, however poorly its normal is known.
        if (math::dot(polytope.normal(i), polytope.normal(facet)) < half<T>) continue;
        const MinkowskiPoint<3, T> candidate = polytope.nearest_on_facet(i, target);
        witness = nearer(witness, candidate, target);
    }
    return witness;
}

/// Improves a result after EPA has reached its vertex limit, as it may on curved or finely tessellated cores. Each
/// round moves the cores just apart along the present normal and runs GJK there. GJK is accurate on separated shapes,
/// so its normal is the next estimate. The result is a local minimum of the depth, with a witness that fits it.
template <int N, Scalar T>
GRAZE_NOINLINE void refine_penetration(MinkowskiDifference<N, T>& minkowski, CoreSeparation<N, T>& result) {
    constexpr int max_rounds = 24;
    const Vec<N, T> offset = minkowski.offset;
    const T precision = minkowski.precision();
    const T min_clearance = precision * T(16);  // Any nearer, and GJK's normal is rounding noise.

    // The clearance is the step size: a wide gap lets the normal rotate further, and may overshoot.
    constexpr T first_fraction = constant<T>(1.0 / 16);
    constexpr T shrinkage = constant<T>(1.0 / 8);
    T clearance = math::max(-result.best.gap * first_fraction, min_clearance);
    for (int round = 0; round < max_rounds && !result.has_witness(precision); ++round) {
        const Vec<N, T> pull = result.best.axis * (result.best.gap - clearance);
        GjkState<N, T> state;
        minkowski.offset = offset + pull;
        static_cast<void>(run_gjk(minkowski, result.best.axis, unbounded<T>, T(0), state));
        minkowski.offset = offset;

        MinkowskiPoint<N, T> witness = nearest_to_origin(state.simplex);
        witness.point -= pull;
        const CoreSeparation<N, T> candidate{{state.best.axis, minkowski.gap_along(state.best.axis)}, witness};
        const T gain = candidate.best.gap - result.best.gap;
        const bool has_better_witness = gain >= -precision && candidate.mismatch() < result.mismatch();
        if (gain > precision || has_better_witness) result = candidate;
        else if (clearance <= min_clearance) return;
        else clearance = math::max(clearance * shrinkage, min_clearance);
    }
}

/// In 3D the polytope lies on the stack, where this many vertices take 24 KB in `float`. Curved or finely tessellated
/// cores may fill it, and it is then searched cone by cone.
inline constexpr std::size_t max_epa_vertices = 240;

/// Neither a part nor a cone has room for that.
inline constexpr std::size_t max_epa_vertices_of_parts = 40;

/// One step of EPA, from a facet. False if it is part of the surface, or the polytope takes no more.
template <Scalar T, std::size_t MaxVertices>
GRAZE_INLINE bool expand_facet(const MinkowskiDifference<3, T>& minkowski, EpaPolytope<T, MaxVertices>& polytope,
                               std::size_t facet, T precision, MeasuredAxis<3, T>& best) {
    const Vec<3, T> normal = polytope.normal(facet);
    const MinkowskiPoint<3, T> vertex = minkowski.support(normal);
    const T gap = -math::dot(vertex.point, normal);
    best.improve(normal, gap);
    if (-gap - polytope.distance(facet) > precision) return polytope.expand(facet, vertex);
    // A facet's normal is exact, so it wins over an earlier axis that is better only by rounding.
    if (gap + precision >= best.gap) best = {normal, gap};
    return false;
}

/// Expands a tetrahedron, and improves on `start`. In the end it calls `finish(polytope, best)`.
template <std::size_t MaxVertices, Scalar T>
[[nodiscard]] GRAZE_NOINLINE CoreSeparation<3, T> expand_polytope(const MinkowskiDifference<3, T>& minkowski,
                                                                  const Simplex<3, T>& simplex,
                                                                  const MeasuredAxis<3, T>& start, const auto& finish) {
    const T precision = minkowski.precision();
    MeasuredAxis<3, T> best = start;
    EpaPolytope<T, MaxVertices> polytope(simplex, precision);
    std::size_t facet = polytope.nearest_facet();
    while (expand_facet(minkowski, polytope, facet, precision, best)) facet = polytope.nearest_facet();
    finish(polytope, best);
    return {best, find_witness(polytope, facet, best.axis * -best.gap, precision)};
}

/// Improves `result` if a cone holds a way out that is shorter by `slack`. Returns how many steps it took.
template <Scalar T>
GRAZE_NOINLINE int search_cone(const MinkowskiDifference<3, T>& minkowski, const Simplex<3, T>& tetrahedron, T slack,
                               CoreSeparation<3, T>& result) {
    const T precision = minkowski.precision();
    EpaPolytope<T, max_epa_vertices_of_parts> polytope(tetrahedron, precision);
    ConeFilter<T, max_epa_vertices_of_parts> cone(polytope);
    MeasuredAxis<3, T> best = result.best;
    int steps = 0;
    std::size_t last = 0;
    while (const std::optional<std::size_t> facet = cone.nearest_facet(polytope, -best.gap - slack)) {
        ++steps;
        last = *facet;
        if (!expand_facet(minkowski, polytope, last, precision, best)) break;
    }
    if (best.gap > result.best.gap) result = {best, polytope.nearest_on_facet(last, best.axis * -best.gap)};
    return steps;
}

template <std::size_t MaxVertices, Scalar T>
[[nodiscard]] GRAZE_NOINLINE CoreSeparation<3, T> expand_by_cones(const MinkowskiDifference<3, T>& minkowski,
                                                                  const Simplex<3, T>& simplex,
                                                                  const MeasuredAxis<3, T>& start) {
    // A curved surface is never reached. Near enough, `refine_penetration` gets there faster.
    constexpr T curved_slack = constant<T>(0x1p-12);
    // Only round shapes with one center take more, and any way out of those will do. Polytopes come to an end.
    const int max_steps = minkowski.is_curved() ? 1024 : std::numeric_limits<int>::max();
    const T precision = minkowski.precision();
    const T slack = minkowski.is_curved() ? math::max(minkowski.lesser_size() * curved_slack, precision) : precision;
    OpenCones<T, MaxVertices> cones;
    CoreSeparation<3, T> result = expand_polytope<MaxVertices>(
        minkowski, simplex, start, [&](const auto& polytope, const MeasuredAxis<3, T>& best) {
            if (polytope.vertices().full()) cones.take_from(polytope, -best.gap - slack, precision);
        });
    int steps = 0;
    for (std::size_t cone = 0; cone < cones.size() && steps < max_steps; ++cone)
        steps += search_cone(minkowski, cones.tetrahedron(cone), slack, result);
    return result;
}

/// EPA in 2D. It ends when no open side is nearer than one that is part of the surface.
template <Scalar T>
[[nodiscard]] GRAZE_NOINLINE CoreSeparation<2, T> expand_polygon(const MinkowskiDifference<2, T>& minkowski,
                                                                 const Simplex<2, T>& triangle,
                                                                 MeasuredAxis<2, T> best) {
    // Only round shapes with one center take more, and any way out of those will do. Polygons come to an end.
    const int max_steps = minkowski.is_curved() ? 512 : std::numeric_limits<int>::max();
    const T precision = minkowski.precision();
    OpenSides<T> open(triangle);
    EpaSide<T> nearest = open.sides()[0];
    std::optional<T> surface_gap;  // Along the normal of `nearest`, once that is part of the surface.
    for (int step = 0; step < max_steps && open.has_nearer_than(surface_gap ? nearest.distance : unbounded<T>);
         ++step) {
        const EpaSide<T> side = open.take(precision * T(2) - best.gap);
        const MinkowskiPoint<2, T> vertex = minkowski.support(side.normal);
        const T gap = -math::dot(vertex.point, side.normal);
        best.improve(side.normal, gap);
        const bool is_split = -gap - side.distance > precision && open.split(side, vertex);
        if (surface_gap && (is_split || side.distance >= nearest.distance)) continue;
        nearest = side;
        if (!is_split) surface_gap = gap;
    }
    // A side's normal is exact, so it wins over an earlier axis that is better only by rounding.
    if (surface_gap && *surface_gap + precision >= best.gap) best = {nearest.normal, *surface_gap};

    // Sides in one line tie for the nearest, and only one of them need hold the witness.
    const Vec<2, T> target = best.axis * -best.gap;
    MinkowskiPoint<2, T> witness = nearest_on_segment(nearest.start, nearest.end, target);
    for (const EpaSide<T>& side : open.sides()) {
        if (math::max_abs(witness.point - target) > precision && math::dot(side.normal, nearest.normal) >= half<T>)
            witness = nearer(witness, nearest_on_segment(side.start, side.end, target), target);
    }
    return {best, witness};
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE CoreSeparation<N, T> expand_simplex(const MinkowskiDifference<N, T>& minkowski,
                                                               const Simplex<N, T>& simplex,
                                                               const MeasuredAxis<N, T>& start) {
    if constexpr (N == 2) return expand_polygon(minkowski, simplex, start);
    else if (minkowski.has_part) return expand_by_cones<max_epa_vertices_of_parts>(minkowski, simplex, start);
    else return expand_by_cones<max_epa_vertices>(minkowski, simplex, start);
}

/// Finishes what GJK could not. The axis is always one that was measured, so the depth is never too small.
template <int N, Scalar T>
[[nodiscard]] CoreSeparation<N, T> run_epa(MinkowskiDifference<N, T>& minkowski, GjkState<N, T>& state) {
    CoreSeparation<N, T> result{.best = state.best, .witness = state.simplex.vertices[0]};
    // If GJK stopped short of enclosing the origin, the cores may be apart, and its own closest point may be the
    // witness.
    const bool from_outside = state.simplex.count <= N;
    if (from_outside) result.witness = nearest_to_origin(state.simplex);

    if (fill_simplex(minkowski, state.simplex, result.best)) {
        const auto [best, witness] = expand_simplex(minkowski, state.simplex, result.best);
        result = {best, from_outside ? nearer(result.witness, witness, best.axis * -best.gap) : witness};
    }
    if (!result.has_witness(minkowski.precision())) refine_penetration(minkowski, result);
    return result;
}

}  // namespace GRAZE_NAMESPACE::detail
