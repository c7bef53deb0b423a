#pragma once

// Finds the boundary of rings that `find_boundary` refuses. Snap rounding cuts the edges where they cross, and the
// sweep then takes the winding numbers by a fill rule.

#include <cstddef>
#include <cstdint>
#include <graze/core/fill_rule.hpp>
#include <graze/detail/builders/point_input.hpp>
#include <graze/detail/builders/polygon_boundary.hpp>
#include <graze/detail/builders/snap_rounding.hpp>
#include <optional>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// Without a fill rule, the solid must be more than this many times the area in doubt.
inline constexpr std::uint64_t min_solid_per_doubt = 100;

/// Without a fill rule, at most this many crossings and four for each point are resolved, so that a scribble is
/// refused quickly.
inline constexpr std::size_t base_repaired_crossings = std::size_t{1} << 16U;

/// No outline with separate holes inside it has such winding numbers.
[[nodiscard]] inline bool is_in_doubt(const Winding& winding) {
    return winding.holes < 0 || winding.holes > winding.outline || winding.outline > 1;
}

/// Each hole must wind forwards around what it encloses, as after `untangle_holes`.
[[nodiscard]] inline SolidRule solid_rule(FillRule rule) {
    if (rule == FillRule::NonZero) return [](const Winding& w) { return w.outline != 0 && w.holes == 0; };
    return [](const Winding& w) { return w.outline % 2 != 0 && w.holes == 0; };
}

/// Twice the area that `rule` makes solid, in pixels. The edges must not cross.
template <Scalar T>
[[nodiscard]] Result<Uint128> doubled_area(const Array<SweepEdge<T>>& edges, SolidRule rule, const SnapGrid<T>& grid) {
    const auto pieces = BoundarySweep<T>::run(edges, rule);
    if (!pieces) return pieces.error();
    Uint128 area = 0;
    for (const BoundaryPiece<T>& piece : *pieces) {
        area = area + wide_cross(grid.pixel_of(piece.start), grid.pixel_of((*pieces)[piece.next].start));
    }
    // Rounding to pixels may turn a sliver inside out.
    return magnitude_of(area);
}

template <Scalar T>
[[nodiscard]] bool is_little_in_doubt(const Array<SweepEdge<T>>& edges, const SnapGrid<T>& grid) {
    const Result<Uint128> doubt = doubled_area(edges, is_in_doubt, grid);
    const Result<Uint128> solid = doubled_area(edges, solid_rule(FillRule::NonZero), grid);
    return doubt && solid && *doubt * min_solid_per_doubt < *solid;
}

/// Appends the boundary of what `rule` makes of `ring` to `edges`, as a hole.
template <Scalar T>
[[nodiscard]] std::optional<Error> append_hole(Array<SweepEdge<T>>& edges, const Array<SweepEdge<T>>& ring,
                                               SolidRule rule) {
    const auto pieces = BoundarySweep<T>::run(ring, rule);
    if (!pieces) return pieces.error();
    for (const BoundaryPiece<T>& piece : *pieces) {
        edges.push_back(directed_edge<T>(piece.start, (*pieces)[piece.next].start, piece.part, {.holes = 1}));
    }
    return std::nullopt;
}

/// `edges`, with each hole replaced by the boundary of what it encloses. The holes share one winding number, in which a
/// reversed loop of one would cancel another. Without a rule, what is in doubt of a hole is covered twice, to stay so.
template <Scalar T>
[[nodiscard]] Result<Array<SweepEdge<T>>> untangle_holes(const Array<SweepEdge<T>>& edges,
                                                         std::span<const std::uint32_t> ring_ends,
                                                         std::optional<FillRule> rule, const SnapGrid<T>& grid,
                                                         std::size_t max_added) {
    Array<SweepEdge<T>> result(edges.memory());
    Array<SweepEdge<T>> hole(edges.memory());
    std::size_t fragment_count = 0;
    const SweepEdge<T>* next = edges.begin();
    for (; next != edges.end() && next->part < ring_ends[0]; ++next) result.push_back(*next);
    for (const std::uint32_t end : ring_ends.subspan(1)) {
        // The hole is swept as an outline of its own.
        for (hole.clear(); next != edges.end() && next->part < end; ++next) {
            hole.push_back(*next).step = {.outline = next->step.holes};
        }
        const bool is_tangled = append_hole(result, hole, nullptr).has_value();
        if (!is_tangled) continue;

        const auto fragments = SnapRounder<T>::run(hole, grid, max_added);
        if (!fragments) return fragments.error();
        fragment_count += fragments->size();
        if (fragment_count > edges.size() + 2 * max_added) {
            return Error(ErrorCode::TooLarge, "the holes up to point {} cross themselves too often", end - 1);
        }
        std::optional<Error> error = append_hole(result, *fragments, solid_rule(rule.value_or(FillRule::NonZero)));
        if (!error && !rule) error = append_hole(result, *fragments, is_in_doubt);
        if (error) return *error;
    }
    return result;
}

/// The boundary of what the first ring encloses by `rule`, and the others do not. Without a rule that is `NonZero`
/// where little is in doubt, and otherwise the result is `refusal`, the error of `find_boundary`.
template <Scalar T>
[[nodiscard]] Result<PolygonBoundary<T>> repair_boundary(std::span<const Vec<2, T>> points,
                                                         std::span<const std::uint32_t> ring_ends,
                                                         std::optional<FillRule> rule, Error refusal,
                                                         std::pmr::memory_resource* memory) {
    const Aabb<2, T> bounds = bounds_of_points<2, T>(points);
    const SnapGrid<T> grid(bounds, bounds);
    const std::size_t max_added = rule ? max_added_vertices : base_repaired_crossings + 4 * points.size();
    auto edges = untangle_holes(sweep_edges<T>(points, ring_ends, memory), ring_ends, rule, grid, max_added);
    if (edges) edges = SnapRounder<T>::run(*edges, grid, max_added);
    if (!rule && !(edges && is_little_in_doubt(*edges, grid))) return refusal;
    if (!edges) return edges.error();

    const auto pieces = BoundarySweep<T>::run(std::move(*edges), solid_rule(rule.value_or(FillRule::NonZero)));
    if (!pieces) return pieces.error();
    if (pieces->empty()) return Error(ErrorCode::EmptyInput, "the polygon encloses no area");
    return trace_rings(*pieces);
}

}  // namespace GRAZE_NAMESPACE::detail
