#pragma once

// Turns any bounded 2D shape into the rings of a `Cutter`: one for each convex part, and those of each polygon.

#include <array>
#include <cstddef>
#include <graze/detail/builders/polygon_overlay.hpp>
#include <graze/detail/proxy/parts.hpp>
#include <graze/detail/proxy/validation.hpp>
#include <graze/detail/shapes/shape_view.hpp>
#include <graze/detail/tessellation/convex_outline.hpp>
#include <graze/shapes/box.hpp>
#include <graze/shapes/compound.hpp>
#include <graze/shapes/polygon.hpp>
#include <graze/shapes/triangle.hpp>
#include <optional>
#include <span>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
[[nodiscard]] std::optional<Error> find_cutter_error(const ShapeProxy<2, T>& proxy) {
    const std::optional<ShapeError> error = find_shape_error(proxy);
    if (error == ShapeError::NotFinite) return Error(ErrorCode::NotFinite, "the shape has a NaN or an infinity");
    if (error == ShapeError::Negative) return Error(ErrorCode::BadArgument, "the shape has a negative size");
    if (error) return Error(ErrorCode::OutOfRange, "the shape reaches beyond max_coordinate");
    if (!is_bounded(bounds_of(proxy))) return Error(ErrorCode::BadArgument, "the shape is not bounded");
    return std::nullopt;
}

template <Scalar T>
class CutterOutliner {
public:
    /// `proxy` and `view` are of the same shape, which passed `find_cutter_error`. Half of `tolerance` goes to its
    /// curves, and half to the cut's slack. Zero stands for `default_tolerance` of each curve's radius.
    [[nodiscard]] static Result<Cutter<T>> run(const ShapeProxy<2, T>& proxy, const ShapeView& view, T tolerance,
                                               std::pmr::memory_resource* memory) {
        CutterOutliner outliner(tolerance, memory);
        // A proxy holds a center and offsets, from which these corners would not come back exactly.
        if (const auto* box = view.get_if<Aabb<2, T>>()) {
            outliner.add_corners(std::array{box->min, box->max, V(box->min.x, box->max.y), V(box->max.x, box->min.y)});
        } else if (const auto* triangle = view.get_if<Triangle<2, T>>()) {
            outliner.add_corners(std::array{triangle->a, triangle->b, triangle->c});
        } else {
            search_parts(proxy, overlapping(bounds_of(proxy)), [&](const Part<2, T>& part) {
                outliner.add_part(part);
                return T(0);
            });
            outliner.add_polygons(proxy);
        }
        if (outliner.has_hidden_inside_) {
            return Error(ErrorCode::BadArgument,
                         "the shape is a polygon or grid that is rounded and then scaled unevenly");
        }
        outliner.cutter_.slack = outliner.least_slack_.value_or(T(0));
        return std::move(outliner.cutter_);
    }

private:
    using V = Vec<2, T>;

    /// As a fraction of a curve's radius. It gives a circle 32 sides.
    static constexpr T default_tolerance = constant<T>(0.01);

    CutterOutliner(T tolerance, std::pmr::memory_resource* memory)
        : tolerance_(tolerance), cutter_{.edges = Array<SweepEdge<T>>(memory)} {}

    /// The slack of a part whose curves have `radius`. The cut as a whole gets the least.
    T take_slack(T radius) {
        const T slack = (tolerance_ > T(0) ? tolerance_ : radius * default_tolerance) * half<T>;
        least_slack_ = math::min(least_slack_.value_or(slack), slack);
        return slack;
    }

    void add_edge(const V& a, const V& b, int winding) {
        if (a != b) cutter_.edges.push_back(directed_edge<T>(a, b, 0, {.holes = winding}));
        cutter_.bounds = cutter_.bounds.merged(a);
    }

    void add_ring(const Array<V>& ring) {
        for (std::size_t i = 0; ring.size() > 2 && i < ring.size(); ++i)
            add_edge(ring[i], ring[(i + 1) % ring.size()], 1);
    }

    void add_corners(std::span<const V> corners) {
        Array<V> ring(cutter_.edges.memory());
        ring.append(corners);
        keep_hull_corners(ring);
        take_slack(T(0));
        add_ring(ring);
    }

    void add_part(const Part<2, T>& part) {
        const ConvexProxy<2, T>& convex = part.proxy;
        // The radius of a support function is not known, so its bounds stand in for it.
        const T radius = is_curved(convex.kind) ? math::min_component(bounds_of(convex).half_extents()) : convex.radius;
        const T slack = take_slack(radius);
        if (radius > T(0) || convex.kind != CoreKind::Segment)
            add_ring(convex_outline(convex, slack, cutter_.edges.memory()));
    }

    /// The parts of a polygon are its edges, whose ends do not meet exactly, so its inside is read from its data.
    void add_polygons(const ShapeProxy<2, T>& proxy) {
        if (proxy.is_convex()) return;
        const CompositeProxy<2, T>& composite = proxy.composite;
        const std::optional<Placement<2, T>>& placement = composite.placement;
        if (composite.ops->is_polygon) {
            const PolygonBoundary<T>& boundary = static_cast<const PolygonData<T>*>(composite.shape)->boundary;
            // Each vertex is placed once, so that both of its edges get the same bits.
            Array<V> points(cutter_.edges.memory());
            points.append(boundary.vertices);
            for (V& point : points) point = placement ? placement->to_world(point) : point;
            for (std::size_t i = 0; i < points.size(); ++i)
                add_edge(points[i], points[boundary.edges[i].end], placement && placement->mirrored ? -1 : 1);
        } else if (composite.ops->is_compound) {
            for (const auto& child : static_cast<const CompoundData<2, T>*>(composite.shape)->children) {
                const ShapeProxy<2, T> inner = proxy_at(child.shape, child.pose);
                add_polygons(placement ? moved(inner, *placement) : inner);
            }
        } else if (composite.solid && !composite.ops->flags_every_face) {
            has_hidden_inside_ = true;
        }
    }

    T tolerance_;
    Cutter<T> cutter_;
    std::optional<T> least_slack_;
    bool has_hidden_inside_ = false;  ///< Some solid is wrapped so that only its parts can be read.
};

}  // namespace GRAZE_NAMESPACE::detail
