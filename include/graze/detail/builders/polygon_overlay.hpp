#pragma once

// Boolean operations on the boundary of a polygon and the outline of a cutter. The polygon counts in the winding number
// `outline`, and the cutter in `holes`. Snap rounding cuts the edges near the cutter, one sweep finds the boundary of
// the result, and `CutThinner` tidies the cut.

#include <cstddef>
#include <graze/detail/builders/cut_thinning.hpp>
#include <graze/detail/builders/polygon_islands.hpp>
#include <graze/detail/builders/snap_rounding.hpp>
#include <graze/math/tolerance.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Closed rings that may overlap. They wind counterclockwise around the solid, in `Winding::holes`.
template <Scalar T>
struct Cutter {
    Array<SweepEdge<T>> edges;
    Aabb<2, T> bounds = Aabb<2, T>::nothing();
    T slack{};  ///< How far the cut may stray from the rings.
};

template <Scalar T>
[[nodiscard]] Aabb<2, T> bounds_of_edge(const SweepEdge<T>& edge) {
    return Aabb<2, T>{edge.first, edge.first}.merged(edge.last);
}

/// The islands, with only those edges of `land` snapped that meet `window`. Fails if that makes them cross the others.
template <Scalar T>
[[nodiscard]] Result<IslandRings<T>> overlay_within(const PolygonBoundary<T>& land, const Cutter<T>& cutter,
                                                    SolidRule rule, const Aabb<2, T>& window, const SnapGrid<T>& grid,
                                                    CutTrace<T> cut) {
    Array<SweepEdge<T>> snapped = cutter.edges;
    Array<SweepEdge<T>> edges(snapped.memory());
    edges.reserve(land.edges.size() + 2 * cutter.edges.size());
    for (std::size_t i = 0; i < land.edges.size(); ++i) {
        const SweepEdge<T> edge = directed_edge<T>(land.vertices[i], land.end_of(i), 0, {.outline = 1});
        const bool is_snapped = window.intersects(bounds_of_edge(edge));
        (is_snapped ? snapped : edges).push_back(edge);
        if (is_snapped) cut.old_points.push_back(land.vertices[i]);
    }
    const auto fragments = SnapRounder<T>::run(snapped, grid, max_added_vertices);
    if (!fragments) return fragments.error();
    edges.append(*fragments);
    const auto pieces = BoundarySweep<T>::run(std::move(edges), rule);
    if (!pieces) return pieces.error();

    sort_distinct(cut.old_points);
    IslandRings<T> islands = trace_islands(*pieces);
    CutThinner<T>::run(islands, cut, grid);
    sort_islands(islands);
    return islands;
}

/// The sorted islands of what `rule` makes solid. `bounds` are those of `land`.
template <Scalar T>
[[nodiscard]] Result<IslandRings<T>> overlay(const PolygonBoundary<T>& land, const Aabb<2, T>& bounds,
                                             const Cutter<T>& cutter, SolidRule rule) {
    const Aabb<2, T> tool = cutter.edges.empty() ? bounds : cutter.bounds;
    const Aabb<2, T> whole = bounds.merged(tool);
    // The two cross only where both are, so the precision there is the one that counts.
    const Aabb<2, T> focus =
        bounds.intersects(tool) ? Aabb<2, T>{math::max(bounds.min, tool.min), math::min(bounds.max, tool.max)} : tool;
    const T rounding = tolerance::placement(math::max_component(focus.max - focus.min),
                                            math::max(math::max_abs(focus.min), math::max_abs(focus.max)));
    // More than this could not matter, and might not fit on the grid.
    const T most = math::max_component(whole.max - whole.min);
    const T slack = math::min(math::max(cutter.slack, rounding), most);
    const CutTrace<T> cut{.edges = cutter.edges,
                          .old_points = Array<Vec<2, T>>(cutter.edges.memory()),
                          .region = tool.padded(slack),
                          .tolerance = slack,
                          .rounding = math::min(rounding, most)};

    auto islands = overlay_within(land, cutter, rule, cut.region, SnapGrid<T>(focus, whole), cut);
    if (islands || islands.error().code() == ErrorCode::TooLarge) return islands;
    // A bent edge has crossed one that was left as it is. With all edges snapped, that cannot happen.
    return overlay_within(land, cutter, rule, whole, SnapGrid<T>(whole, whole), cut);
}

}  // namespace GRAZE_NAMESPACE::detail
