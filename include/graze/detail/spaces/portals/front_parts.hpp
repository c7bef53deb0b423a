#pragma once

// A collider as a ray sees it at an opening: without the parts that lie behind the opening's plane, such as the wall
// that it is set in.

#include <graze/detail/spaces/portals/opening.hpp>
#include <graze/detail/world/world_access.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The parts of a shape proxy that reach in front of an opening's plane.
template <int N, Scalar T>
struct FrontParts {
    const ShapeProxy<N, T>& whole;
    const Opening<N, T>& opening;
    Vec<N, T> passage{};  ///< Where a ray goes through. The wall there is left out, even if askew.

    [[nodiscard]] bool is_in_front(const Vec<N, T>& point) const {
        return math::dot(point - opening.pose().position, opening.normal()) > opening.portal->tolerance();
    }

    [[nodiscard]] bool reaches_front(const ConvexProxy<N, T>& part) const {
        const Vec<N, T> normal = opening.normal();
        if (part.kind != CoreKind::HalfSpace) return is_in_front(support(part, normal));
        // A half-space that is not parallel to the opening reaches in front of it somewhere.
        constexpr T max_parallel_error = constant<T>(1e-4);
        if (math::max_abs(part.plane_normal() - normal) > max_parallel_error) return true;
        return math::dot(part.origin - opening.pose().position, part.plane_normal()) + part.radius >
               opening.portal->tolerance();
    }

    [[nodiscard]] bool is_wall_at_passage(const ConvexProxy<N, T>& part) const {
        const Vec<N, T> normal = opening.normal();
        const T slack = opening.portal->tolerance();
        // A short ray crosses the plane here. The wall is what it hits within a tolerance of the plane, and tilted by
        // less than about 25 degrees.
        constexpr T min_wall_cosine = constant<T>(0.9);
        const auto hit = raycast_convex(Ray<N, T>{passage + normal * (slack * T(2)), -normal, slack * T(4)}, part);
        return hit && hit->t >= slack && math::dot(hit->normal, normal) > min_wall_cosine;
    }

    [[nodiscard]] ShapeProxy<N, T> proxy() const {
        return CompositeProxy<N, T>{.shape = this, .ops = &ops, .solid = whole.composite.solid};
    }

    static void search(const void* shape, const PartSearch<N, T>& query, PartVisitor<N, T> visit) {
        const FrontParts& self = *static_cast<const FrontParts*>(shape);
        PartSearch<N, T> remaining = query;
        if (remaining.probe && !self.is_in_front(*remaining.probe)) remaining.probe.reset();
        T limit = remaining.limit;
        search_parts(self.whole, remaining, [&](const Part<N, T>& part) {
            const bool counts =
                part.interior || (self.reaches_front(part.proxy) && !self.is_wall_at_passage(part.proxy));
            return counts ? limit = visit(part) : limit;
        });
    }

    static constexpr CompositeOps<N, T> ops{
        .bounds = [](const void* shape) { return bounds_of(static_cast<const FrontParts*>(shape)->whole); },
        .search = search};
};

}  // namespace GRAZE_NAMESPACE::detail
