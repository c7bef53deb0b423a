#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <graze/detail/builders/moment_sum.hpp>
#include <graze/detail/builders/point_input.hpp>
#include <graze/detail/builders/polygon_boundary.hpp>
#include <graze/detail/builders/polygon_repair.hpp>
#include <graze/detail/bvh/bvh.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/math/checksum.hpp>
#include <graze/detail/shapes/polygon_raster.hpp>
#include <optional>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// Takes the edge from `a` to `b` as `(before, a, b, after, part)`, and returns the limit to go on with.
template <class F, class T>
concept EdgeVisitor =
    std::invocable<F&, const Vec<2, T>&, const Vec<2, T>&, const Vec<2, T>&, const Vec<2, T>&, std::uint32_t>;

/// The rings as the caller gave them. They are kept for printing: the boundary has other rings and other numbers.
template <Scalar T>
struct PolygonInput {
    Array<Vec<2, T>> points;
    Array<std::uint32_t> ring_ends;
};

/// A polygon, indexed for queries.
template <Scalar T>
class PolygonData {
public:
    PolygonData(PolygonInput<T> given, PolygonBoundary<T> rings)
        : input(std::move(given)),
          boundary(std::move(rings)),
          bounds(bounds_of_points<2, T>(boundary.vertices)),
          moments(sum_moments()),
          tree_(edge_bounds(), boundary.vertices.memory()),
          raster_(boundary, bounds) {
        Checksum sum;
        for (const Vec<2, T>& point : input.points) sum.add(point);
        for (const std::uint32_t end : input.ring_ends) sum.add(end);
        checksum = sum.value();
    }

    PolygonInput<T> input;
    PolygonBoundary<T> boundary;
    Aabb<2, T> bounds;
    Moments<2, T> moments;
    std::uint64_t checksum = 0;  ///< Of the input.

    /// Exact. The boundary is inside, and NaN is not.
    [[nodiscard]] bool contains(const Vec<2, T>& point) const {
        if (!math::is_finite(point) || !bounds.encloses({.min = point, .max = point})) return false;
        const auto known_point = raster_.next_known_point(point);
        return known_point.x == point.x ? known_point.inside
                                        : contains_near_boundary(point, known_point.x, known_point.inside);
    }

    /// Visits edges of the boundary. Each has nonzero length and the solid on its left. `before` and `after` continue
    /// it around the same wedge of solid, and may be in line with it. Where a vertex touches one of the caller's edges,
    /// that is visited as two, with the same `part`.
    void search(const Search<2, T>& search, EdgeVisitor<T> auto&& visitor) const {
        tree_.search(search, [&](std::uint32_t index) -> T {
            const BoundaryEdge& edge = boundary.edges[index];
            return visitor(boundary.vertices[edge.before], boundary.vertices[index], boundary.vertices[edge.end],
                           boundary.end_of(edge.end), edge.part);
        });
    }

private:
    template <class>
    friend struct Stored;

    /// For loading.
    explicit PolygonData(std::pmr::memory_resource* memory)
        : input{Array<Vec<2, T>>(memory), Array<std::uint32_t>(memory)},
          boundary(memory),
          tree_(memory),
          raster_(memory) {}

    [[nodiscard]] Moments<2, T> sum_moments() const {
        MomentSum<2, T> sum(bounds, boundary.vertices[0]);
        for (std::size_t i = 0; i < boundary.edges.size(); ++i) sum.add(boundary.vertices[i], boundary.end_of(i));
        return sum.moments();
    }

    [[nodiscard]] Aabb<2, T> bounds_of_edge(std::size_t edge) const {
        return Aabb<2, T>{.min = boundary.vertices[edge], .max = boundary.vertices[edge]}.merged(boundary.end_of(edge));
    }

    [[nodiscard]] Array<Aabb<2, T>> edge_bounds() const {
        Array<Aabb<2, T>> boxes(boundary.vertices.memory());
        boxes.reserve(boundary.edges.size());
        for (std::size_t edge = 0; edge < boundary.edges.size(); ++edge) boxes.push_back(bounds_of_edge(edge));
        return boxes;
    }

    /// Counts the edges that cross the segment from `point` to `known_x` on its right, where `inside` is known.
    [[nodiscard]] GRAZE_NOINLINE bool contains_near_boundary(const Vec<2, T>& point, T known_x, bool inside) const {
        const Vec<2, T> known(known_x, point.y);
        tree_.search({.box = {.min = point, .max = known}}, [&](std::uint32_t edge) {
            const Vec<2, T>& a = boundary.vertices[edge];
            const Vec<2, T>& b = boundary.end_of(edge);
            const int side = orientation(a, b, point);
            if (side == 0 && bounds_of_edge(edge).encloses({.min = point, .max = point})) {
                inside = true;
                return stop_search<T>;
            }
            // The half-open test counts a vertex on the segment for just one of its two edges, or for both or neither
            // where the boundary only touches it.
            if ((a.y < point.y) != (b.y < point.y) && side != orientation(a, b, known)) inside = !inside;
            return T(0);
        });
        return inside;
    }

    Bvh<2, T> tree_;
    PolygonRaster<T> raster_;
};

template <int N, Scalar T>
[[nodiscard]] Result<PolygonData<T>> build_polygon(PolygonInput<T> input, std::optional<FillRule> fill_rule,
                                                   std::pmr::memory_resource* memory) {
    const auto& [points, ring_ends] = input;
    if (const std::optional<Error> error = find_bad_point<N, T>(points)) return *error;
    if (ring_ends[0] < 3) return Error(ErrorCode::EmptyInput, "an outline needs at least three points");
    Result<PolygonBoundary<T>> boundary = find_boundary<T>(points, ring_ends, memory);
    if (!boundary) boundary = repair_boundary<T>(points, ring_ends, fill_rule, boundary.error(), memory);
    if (!boundary) return boundary.error();
    return PolygonData<T>(std::move(input), std::move(*boundary));
}
GRAZE_ENTRY_POINT_IN(2, build_polygon);

}  // namespace GRAZE_NAMESPACE::detail
