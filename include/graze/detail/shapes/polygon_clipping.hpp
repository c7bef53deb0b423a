#pragma once

// The engine's side of `subtract` and `unite`.

#include <cstddef>
#include <cstdint>
#include <graze/detail/builders/polygon_overlay.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/shapes/cutter_outline.hpp>
#include <graze/shapes/polygon.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

enum class ClipOperation : std::uint8_t { Subtract, Unite };

/// Whether it is plain that no point of the polygon is in `box`.
template <Scalar T>
[[nodiscard]] bool is_clear_of(const PolygonData<T>& polygon, const Aabb<2, T>& box) {
    if (!polygon.bounds.intersects(box)) return true;
    bool meets_edge = false;
    polygon.search({.box = box}, [&](const auto& /*before*/, const auto& a, const auto& b, const auto& /*after*/,
                                     std::uint32_t /*part*/) {
        // The tree's own test is rounded outwards, so it must not decide.
        meets_edge = box.intersects(Aabb<2, T>{a, a}.merged(b));
        return meets_edge ? stop_search<T> : T(0);
    });
    return !meets_edge && !polygon.contains(box.min);
}

/// An island's input is its boundary, so it needs no second sweep.
template <Scalar T>
[[nodiscard]] Polygon<2, T> polygon_of_island(PolygonBoundary<T> boundary) {
    std::pmr::memory_resource* const memory = boundary.vertices.memory();
    PolygonInput<T> input{boundary.vertices, Array<std::uint32_t>(memory)};
    input.ring_ends.append(std::span<const std::uint32_t>(boundary.ring_starts).subspan(1));
    return Internals::make<Polygon<2, T>>(PolygonData<T>(std::move(input), std::move(boundary)), memory);
}

/// Hands each island of the result to `take`, unless it fails. `proxy` and `view` are of the same shape.
template <int N, Scalar T>
[[nodiscard]] std::optional<Error> clip_polygon(const Polygon<N, T>& polygon, const ShapeProxy<N, T>& proxy,
                                                const ShapeView& view, ClipOperation operation, T tolerance,
                                                std::pmr::memory_resource* memory,
                                                FunctionRef<void(const Polygon<N, T>&)> take) {
    if (!math::is_finite(tolerance)) return Error(ErrorCode::NotFinite, "the tolerance is NaN or infinite");
    if (tolerance < T(0)) return Error(ErrorCode::BadArgument, "the tolerance is negative");
    if (const std::optional<Error> error = find_cutter_error(proxy)) return error;

    // A game offers each blast to all of its islands, so a miss must be cheap.
    const PolygonData<T>& land = Internals::of(polygon);
    const bool subtracts = operation == ClipOperation::Subtract;
    if (subtracts && is_clear_of(land, with_tolerance(bounds_of(proxy), T(0))) && is_one_island(land.boundary)) {
        take(polygon);
        return std::nullopt;
    }

    const Result<Cutter<T>> cutter = CutterOutliner<T>::run(proxy, view, tolerance, memory);
    if (!cutter) return cutter.error();
    const SolidRule difference = [](const Winding& w) { return w.outline > 0 && w.holes <= 0; };
    const SolidRule sum = [](const Winding& w) { return w.outline > 0 || w.holes > 0; };
    const auto islands = overlay(land.boundary, land.bounds, *cutter, subtracts ? difference : sum);
    if (!islands) return islands.error();
    for (std::span<const IslandRing> rest = islands->rings; !rest.empty();) {
        std::size_t count = 1;
        while (count < rest.size() && rest[count].outline == rest[0].outline) ++count;
        PolygonBoundary<T> boundary = boundary_of_island<T>(islands->points, rest.first(count));
        if (boundary.vertices.size() > Polygon<N, T>::max_points) {
            return Error(ErrorCode::TooLarge, "an island is past the limit of a polygon, max_points");
        }
        take(polygon_of_island(std::move(boundary)));
        rest = rest.subspan(count);
    }
    return std::nullopt;
}
GRAZE_ENTRY_POINT_IN(2, clip_polygon);

}  // namespace GRAZE_NAMESPACE::detail
