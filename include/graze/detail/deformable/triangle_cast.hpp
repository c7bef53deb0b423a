#pragma once

// The first impact of a moving triangle on any rigid shape: the parts along its path go to `TriangleToi`.
//
// Neighboring parts of a surface are mostly kept off by the same plane. So the planes that have cleared a part are
// remembered, and a few dot products settle most of the rest.

#include <graze/detail/composite/exposure.hpp>
#include <graze/detail/composite/one_way_top.hpp>
#include <graze/detail/deformable/triangle_toi.hpp>
#include <graze/detail/proxy/parts.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Where a triangle meets a shape, or comes nearest to it.
template <Scalar T>
struct SurfacePoint {
    Vec<3, T> normal{};   ///< Into the shape.
    Vec<3, T> point{};    ///< On the shape.
    Vec<3, T> weights{};  ///< Of the triangle's corners.
    PartLabel label{};
};

template <Scalar T>
struct TriangleImpact : SurfacePoint<T> {
    T t{};
    T rounding{};  ///< The gap at that time is a few of these at most.
    T depth{};     ///< Of a triangle that starts in a part.
    bool back_face = false;
    bool converged = true;
};

/// Whether a one-sided facet lets a triangle pass. With `is_solid`, none does that has a closed mesh's inside behind
/// it.
template <Scalar T>
[[nodiscard]] bool is_passed(const Part<3, T>& facet, const ConvexProxy<3, T>& triangle, const ShapeProxy<3, T>& shape,
                             bool is_solid) {
    if (!lets_pass(facet, triangle)) return false;
    const Vec<3, T> center = facet.proxy.origin + core_center(facet.proxy);
    const T step = tolerance::placement(rough_size(facet.proxy), math::max_abs(center)) * clear_tolerances<T>;
    return !is_solid || !buries(shape, center - facet_normal(facet.proxy) * step);
}

/// Which parts of a shape a cast can hit.
enum class CastTarget : std::uint8_t {
    All,
    Solids,
    FacetCores,  ///< The triangles of surfaces, without any radius that rounds them.
};

template <Scalar T>
class TriangleCast {
public:
    using V = Vec<3, T>;

    /// The path is in the shape's frame. A triangle that starts in touch has its impact at time 0. `is_solid` is as for
    /// `is_passed`.
    [[nodiscard]] static std::optional<TriangleImpact<T>> run(const TrianglePath<T>& path,
                                                              const ShapeProxy<3, T>& shape, CastTarget target,
                                                              bool is_solid = false) {
        // A slice of this many radians strays from its chord by 1/500 of its distance from the axis.
        constexpr T slice_angle = constant<T>(0.125);
        int slices = 1;
        while (!shape.is_convex() && T(slices) * slice_angle < math::length(path.spin())) slices *= 2;
        TriangleCast cast(path, shape, target, is_solid);
        for (int slice = 0; slice < slices && !cast.first_; ++slice)
            cast.search(T(slice) / T(slices), T(slice + 1) / T(slices));
        return cast.first_;
    }

private:
    using Outcome = typename TriangleToi<T>::Outcome;
    using Snapshot = typename TriangleToi<T>::Snapshot;

    /// The triangle stays short of `limit` along `axis`, measured from its first corner at the start of the slice.
    struct Barrier {
        V axis;
        T limit;
    };

    TriangleCast(const TrianglePath<T>& path, const ShapeProxy<3, T>& shape, CastTarget target, bool is_solid)
        : path_(path), shape_(shape), target_(target), is_solid_(is_solid) {}

    void search(T start, T end) {
        start_ = start;
        end_ = end;
        if (shape_.is_convex()) return try_part({shape_.convex});
        ends_ = {path_.at(start), path_.at(end)};
        slack_ = path_.curvature() * (end - start) * (end - start) / T(8) + path_.rounding();
        const V normal = facet_normal(ConvexProxy<3, T>::triangle(ends_[1][0], ends_[1][1], ends_[1][2]));
        barriers_.fill(barrier_along(normal));
        barriers_.back() = barrier_along(-normal);

        const V travel = centroid_of<T>(ends_[1]) - centroid_of<T>(ends_[0]);
        const Aabb<3, T> box =
            bounds_of_corners<T>(ends_[0]).merged(bounds_of_corners<T>(shifted_corners<T>(ends_[1], -travel)));
        search_parts(shape_, along(with_tolerance(box, slack_), travel, T(1)), [&](const Part<3, T>& part) {
            if (!is_behind_barrier(part)) try_part(part);
            return first_ ? (first_->t - start) / (end - start) : T(1);
        });
    }

    [[nodiscard]] Barrier barrier_along(const V& axis) const {
        T limit(0);
        for (const TriangleCorners<T>& corners : ends_) {
            for (const V& corner : corners) limit = math::max(limit, math::dot(corner - ends_[0][0], axis));
        }
        return {axis, limit + slack_ +
                          tolerance::length(math::max_abs(ends_[0][1] - ends_[0][0]) +
                                            math::max_abs(ends_[0][2] - ends_[0][0]))};
    }

    [[nodiscard]] bool is_behind_barrier(const Part<3, T>& part) const {
        const ConvexProxy<3, T>& proxy = part.proxy;
        if (proxy.kind != CoreKind::Triangle) return false;
        const V offset = proxy.origin - ends_[0][0];
        const T size = math::max_abs(offset) + math::max(math::max_abs(proxy.axes[0]), math::max_abs(proxy.axes[1]));
        const T padding = proxy.radius + tolerance::length(size);
        for (const Barrier& barrier : barriers_) {
            const T lean = math::min(math::dot(proxy.axes[0], barrier.axis), math::dot(proxy.axes[1], barrier.axis));
            if (math::dot(offset, barrier.axis) + math::min(lean, T(0)) - padding > barrier.limit) return true;
        }
        return false;
    }

    GRAZE_NOINLINE void try_part(const Part<3, T>& part) {
        if (target_ != CastTarget::All && is_surface_part(part) != (target_ == CastTarget::FacetCores)) return;
        const ConvexProxy<3, T> proxy =
            grown(part.proxy, target_ == CastTarget::FacetCores ? -part.proxy.radius : T(0));
        const Outcome outcome = TriangleToi<T>(path_, proxy).run(start_, first_ ? first_->t : end_);
        const Snapshot& last = outcome.last;
        if (!outcome.touches) {
            // The first and the last are the triangle's own planes.
            barriers_[1 + misses_++ % (barriers_.size() - 2)] = barrier_along(last.nearest.normal);
            return;
        }
        if (lets_through(part, last)) return;
        // Ties go to the lowest part, so that the order of the search does not show.
        const auto rank = [](T t, const PartLabel& label) { return std::tuple(t, label.index, label.key); };
        if (first_ && rank(last.time, part.label) >= rank(first_->t, first_->label)) return;

        const Separation<3, T>& nearest = last.nearest;
        const V normal = is_surface_part(part) ? normal_at(part, nearest) : nearest.normal;
        first_ = {{normal, nearest.point_b + normal * (proxy.radius - part.proxy.radius),
                   barycentric<T>(last.corners, nearest.point_a), part.label},
                  last.time,
                  last.rounding,
                  last.time == T(0) ? math::max(-nearest.distance, T(0)) : T(0),
                  proxy.kind == CoreKind::Triangle && math::dot(facet_normal(proxy), normal) > T(0),
                  outcome.converged};
    }

    /// One-sided facets and one-way tiles.
    [[nodiscard]] bool lets_through(const Part<3, T>& part, const Snapshot& touch) const {
        if (is_one_way(part))
            return -touch.nearest.distance > touch.rounding ||
                   math::dot(touch.nearest.normal, one_way_up(part)) > -cos_steepest_top<T>;
        if (part.adjacency.sides != Sides::Front) return false;
        if (T(0) >= touch.nearest.distance)
            return is_passed(part, proxy_of_corners<T>(touch.corners), shape_, is_solid_);
        return math::dot(touch.nearest.normal, facet_normal(part.proxy)) > min_lean<T>;
    }

    /// Away from the folds and the border of a surface its normal is the facet's. The direction between points that are
    /// a rounding apart may lean over a flat edge.
    [[nodiscard]] static V normal_at(const Part<3, T>& facet, const Separation<3, T>& nearest) {
        const ConvexProxy<3, T>& proxy = facet.proxy;
        const V face = facet_normal(proxy);
        if (face == V{} || nearest.distance + proxy.radius < T(0)) return nearest.normal;
        // A point is on an edge if the opposite corner has less than this weight.
        constexpr T min_weight = constant<T>(1.0 / 1024);
        const V weights = barycentric<T>({V{}, proxy.axes[0], proxy.axes[1]}, nearest.point_b - proxy.origin);
        for (std::size_t edge = 0; edge < 3; ++edge) {
            if (at(weights, (edge + 2) % 3) < min_weight && facet.adjacency.edge(edge) != EdgeKind::Flat)
                return nearest.normal;
        }
        return math::dot(face, nearest.normal) < T(0) ? -face : face;
    }

    const TrianglePath<T>& path_;
    const ShapeProxy<3, T>& shape_;
    CastTarget target_;
    bool is_solid_;
    std::optional<TriangleImpact<T>> first_;

    // Of the present slice of time.
    T start_{};
    T end_{};
    std::array<TriangleCorners<T>, 2> ends_{};
    T slack_{};
    std::array<Barrier, 6> barriers_{};
    std::size_t misses_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
