#pragma once

#include <cstddef>
#include <cstdint>
#include <graze/core/fill_rule.hpp>
#include <graze/core/result.hpp>
#include <graze/detail/builders/point_input.hpp>
#include <graze/detail/core/internals.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/core/shared.hpp>
#include <graze/detail/geometry/fold.hpp>
#include <graze/detail/geometry/outline_edge.hpp>
#include <graze/detail/shapes/polygon_data.hpp>
#include <graze/math/aliases.hpp>
#include <graze/shapes/shape.hpp>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <span>

namespace GRAZE_NAMESPACE {

/// Any range of ranges of 2D points.
template <class R>
concept RingRange = PointRange<decltype(*std::begin(std::declval<R&>())), 2>;

struct PolygonOptions {
    /// With a rule, rings may cross in any way. The solid is what the outline encloses by that rule, and no hole does.
    std::optional<FillRule> fill_rule{};
    std::pmr::memory_resource* memory = detail::default_memory();
};

/// A solid area that may be concave and have holes. It never changes, and copies share their data.
template <int N, Scalar T>
class Polygon {
    static_assert(N == 2, "graze: a Polygon is 2D; in 3D use a Mesh or a flat ConvexHull");
    using Braced = std::initializer_list<Vec<2, T>>;

public:
    /// In the outline and the holes together.
    static constexpr std::size_t max_points = std::size_t{1} << 22U;

    /// Rings may wind either way, repeat points, and touch or run along themselves and each other. What has no width,
    /// such as a spike or the cut that leads to a hole, is left out.
    ///
    /// Rings that cross, and holes that overlap or leave the outline, are repaired as by `FillRule::NonZero` if the
    /// area in doubt is under 1% of the solid. Crossings become vertices, rounded to the precision of the largest
    /// coordinate. Other points keep their values, unless they are within that rounding of another point or an edge.
    ///
    /// Points are counted through the outline and then the holes, and edge i starts at point i. Errors and `.part`
    /// use those numbers. Fails if more is in doubt and there is no fill rule, or if no area is left;
    /// also past `max_points`, or if a point is NaN or beyond `max_coordinate`.
    template <PointRange<2> Outline = Braced, RingRange Holes = std::initializer_list<Braced>>
    static Result<Polygon> from_outline(Outline&& outline, Holes&& holes, const PolygonOptions& options) {
        std::pmr::memory_resource* const memory = options.memory;
        detail::Array<Vec<2, T>> points(memory);
        detail::Array<std::uint32_t> ring_ends(memory);
        const Error past_limit(ErrorCode::TooLarge, "point {} is past the limit of a polygon, max_points", max_points);
        const auto add_ring = [&](auto& ring) {
            const std::optional<Error> error = detail::append_points<2, T>(points, ring, max_points, past_limit);
            ring_ends.push_back(static_cast<std::uint32_t>(points.size()));
            return error;
        };
        if (const auto error = add_ring(outline)) return *error;
        for (auto&& hole : holes) {
            if (const auto error = add_ring(hole)) return *error;
        }
        return build({std::move(points), std::move(ring_ends)}, options);
    }

    template <PointRange<2> Outline = Braced, RingRange Holes = std::initializer_list<Braced>>
    static Result<Polygon> from_outline(Outline&& outline, Holes&& holes,
                                        std::pmr::memory_resource* memory = detail::default_memory()) {
        return from_outline(outline, holes, PolygonOptions{.memory = memory});
    }

    template <PointRange<2> Outline = Braced>
    static Result<Polygon> from_outline(Outline&& outline, const PolygonOptions& options) {
        return from_outline(outline, std::span<const Braced>(), options);
    }

    template <PointRange<2> Outline = Braced>
    static Result<Polygon> from_outline(Outline&& outline,
                                        std::pmr::memory_resource* memory = detail::default_memory()) {
        return from_outline(outline, std::span<const Braced>(), memory);
    }

    /// Rings of the input that touch each other may be joined here, and one that touches itself may be split.
    [[nodiscard]] std::size_t ring_count() const { return data_->boundary.ring_starts.size() - 1; }

    /// A closed part of the boundary, with the solid on its left: counterclockwise around the solid, clockwise around a
    /// hole. Ring 0 is an outer one. No point equals the next.
    [[nodiscard]] std::span<const Vec<2, T>> ring(std::size_t index) const {
        const detail::PolygonBoundary<T>& boundary = data_->boundary;
        return {boundary.vertices.data() + boundary.ring_starts[index],
                boundary.vertices.data() + boundary.ring_starts[index + 1]};
    }

private:
    friend struct detail::Internals;

    Polygon(detail::PolygonData<T> data, std::pmr::memory_resource* memory) : data_(std::move(data), memory) {}

    static Result<Polygon> build(detail::PolygonInput<T> input, const PolygonOptions& options) {
        Result<detail::PolygonData<T>> data =
            detail::build_polygon<2, T>(std::move(input), options.fill_rule, options.memory);
        if (!data) return data.error();
        return Polygon(std::move(*data), options.memory);
    }

    detail::Shared<detail::PolygonData<T>> data_;
};

GRAZE_ALIASES_IN(2, Polygon);

/// A polygon's parts are the edges of its outline, so no normal or depth can come from an edge inside it.
template <Scalar T>
struct detail::ShapeTraits<Polygon<2, T>> : Space<2, T> {
    static ShapeProxy<2, T> proxy(const Polygon<2, T>& polygon) {
        return CompositeProxy<2, T>{
            .shape = &Internals::of(polygon), .ops = &composite_ops<2, T, Polygon<2, T>>(), .solid = true};
    }

    GRAZE_INLINE static bool contains(const Polygon<2, T>& polygon, const Vec<2, T>& point) {
        return Internals::of(polygon).contains(point);
    }

private:
    using V = Vec<2, T>;

    static const PolygonData<T>& data(const void* shape) { return *static_cast<const PolygonData<T>*>(shape); }

    static Part<2, T> interior_at(const PolygonData<T>& polygon, const V& point) {
        Part<2, T> interior({});
        T nearest = unbounded<T>;
        polygon.search({.kind = SearchKind::Nearest, .box = {point, point}, .limit = nearest},
                       [&](const V& /*before*/, const V& a, const V& b, const V& /*after*/, std::uint32_t part) {
                           const OutlineEdge<T> edge{a, b};
                           const V offset = edge.offset_from(point);
                           const T distance = math::length(offset);
                           if (distance < nearest || (distance == nearest && part < interior.label.index)) {
                               nearest = distance;
                               const bool on_edge = distance <= tolerance::length(math::max_abs(b - a));
                               interior = Part<2, T>::interior_behind(
                                   point + offset, on_edge ? edge.outward() : math::normalize(offset), {part});
                           }
                           return nearest;
                       });
        return interior;
    }

    static void search(const void* shape, PartSearch<2, T> search, PartVisitor<2, T> visit) {
        const PolygonData<T>& polygon = data(shape);
        if (search.probe && polygon.contains(*search.probe)) {
            search.limit = visit(interior_at(polygon, *search.probe));
            if (search.limit < T(0)) return;
        }
        polygon.search(search, [&](const V& before, const V& a, const V& b, const V& after, std::uint32_t part) {
            Adjacency ends{.sides = Sides::Outline};
            ends.set_edge(0, fold_at_corner<T>(before, a, b));
            ends.set_edge(1, fold_at_corner<T>(a, b, after));
            return visit({ConvexProxy<2, T>::segment(a, b), {part}, ends});
        });
    }

public:
    static constexpr CompositeOps<2, T> ops{
        .bounds = [](const void* shape) { return data(shape).bounds; },
        .search = [](const void* shape, const PartSearch<2, T>& question,
                     PartVisitor<2, T> visit) { search(shape, question, visit); },
        .moments = [](const void* shape) { return data(shape).moments; },
        .encloses = [](const void* shape, const V& point) { return data(shape).contains(point); },
        .encloses_exactly = true,
        .checksum = [](const void* shape) { return data(shape).checksum; },
        .is_polygon = true};
};

namespace detail {
GRAZE_ENTRY_POINT_WITH_IN(2, composite_ops, Polygon);
}  // namespace detail

}  // namespace GRAZE_NAMESPACE
