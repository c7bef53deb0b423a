#pragma once

#include <graze/detail/spaces/wrapped/wrapped_casts.hpp>
#include <graze/detail/spaces/wrapped/wrapped_overlaps.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The queries of a `WrappedWorld`, which is `Self`. They are those of a `World`. An answer is in the copy of the cell
/// where it was asked, so that a hit's point is on the ray.
template <int N, Scalar T, class Self>
class WrappedQueries {
public:
    /// A ray hits nothing beyond `max_periods`.
    template <PartFilter Filter = QueryFilter>
    [[nodiscard]] std::optional<WorldHit<N, T>> raycast(const Ray<N, T>& ray, Filter&& filter = {}) const {
        return Casts(through(std::ref(filter))).raycast(ray, false);
    }

    template <PartFilter Filter = QueryFilter>
    [[nodiscard]] bool raycast_any(const Ray<N, T>& ray, Filter&& filter = {}) const {
        return Casts(through(std::ref(filter))).raycast(ray, true).has_value();
    }

    /// The first hit on each copy of each collider, the nearest first; likewise `sweep_all` and `swing_all`.
    template <PartFilter Filter = QueryFilter>
    void raycast_all(const Ray<N, T>& ray, std::invocable<const WorldHit<N, T>&> auto&& visit,
                     Filter&& filter = {}) const {
        Casts(through(std::ref(filter))).raycast_all(ray, continuing(visit));
    }

    /// Whether nothing touches the shortest path between two points.
    template <PartFilter Filter = QueryFilter>
    [[nodiscard]] bool line_of_sight(const Vec<N, T>& from, const Vec<N, T>& to, Filter&& filter = {}) const {
        const Vec<N, T> path = static_cast<const Self&>(*this).wrapping().difference(from, to);
        return !raycast_any({.origin = from, .direction = path, .max_t = T(1)}, filter);
    }

    /// A sweep that is still free after `max_periods` stops there, with a hit that is not `converged` and has a null
    /// collider.
    template <Shape S, PartFilter Filter = QueryFilter>
    [[nodiscard]] std::optional<WorldHit<N, T>> sweep(const S& shape, const Vec<N, T>& translation,
                                                      const SweepOptions<T>& options = {}, Filter&& filter = {}) const {
        return Casts(through(std::ref(filter))).sweep(proxy_in<N, T>(shape), translation, options);
    }

    template <Shape S, PartFilter Filter = QueryFilter>
    void sweep_all(const S& shape, const Vec<N, T>& translation, std::invocable<const WorldHit<N, T>&> auto&& visit,
                   Filter&& filter = {}) const {
        sweep_all(shape, translation, SweepOptions<T>{}, visit, filter);
    }

    template <Shape S, PartFilter Filter = QueryFilter>
    void sweep_all(const S& shape, const Vec<N, T>& translation, const SweepOptions<T>& options,
                   std::invocable<const WorldHit<N, T>&> auto&& visit, Filter&& filter = {}) const {
        Casts(through(std::ref(filter))).sweep_all(proxy_in<N, T>(shape), translation, options, continuing(visit));
    }

    /// The path is from one pose to the other as they are given, which need not be the shortest.
    template <Shape S, PartFilter Filter = QueryFilter>
    [[nodiscard]] std::optional<WorldHit<N, T>> swing(const S& shape, const Pose<N, T>& from, const Pose<N, T>& to,
                                                      Filter&& filter = {}) const {
        std::optional<WorldHit<N, T>> first;
        swing_all(shape, from, to, [&](const WorldHit<N, T>& hit) { return !(first = hit); }, filter);
        return first;
    }

    template <Shape S, PartFilter Filter = QueryFilter>
    void swing_all(const S& shape, const Pose<N, T>& from, const Pose<N, T>& to,
                   std::invocable<const WorldHit<N, T>&> auto&& visit, Filter&& filter = {}) const {
        Casts(through(std::ref(filter))).swing_all(proxy_in<N, T>(shape), from, to, continuing(visit));
    }

    /// This and the next three name each collider, or each of its parts, once.
    template <Shape S, PartFilter Filter = QueryFilter>
    void for_each_overlap(const S& shape, std::invocable<ColliderId> auto&& visit, Filter&& filter = {}) const {
        Overlaps(through(std::ref(filter))).overlap(proxy_in<N, T>(shape), continuing(visit));
    }

    template <Shape S, PartFilter Filter = QueryFilter>
    void for_each_overlapping_part(const S& shape,
                                   std::invocable<ColliderId, std::uint32_t, std::uint32_t> auto&& visit,
                                   Filter&& filter = {}) const {
        Overlaps(through(std::ref(filter))).overlapping_parts(proxy_in<N, T>(shape), continuing(visit));
    }

    template <PartFilter Filter = QueryFilter>
    void for_each_containing(const Vec<N, T>& point, std::invocable<ColliderId> auto&& visit,
                             Filter&& filter = {}) const {
        Overlaps(through(std::ref(filter))).containing(point, continuing(visit));
    }

    template <PartFilter Filter = QueryFilter>
    std::span<Neighbor<N, T>> nearest(const Vec<N, T>& point, std::span<Neighbor<N, T>> found,
                                      T max_distance = unbounded<T>, Filter&& filter = {}) const {
        return found.first(Overlaps(through(std::ref(filter))).nearest(point, found, max_distance));
    }

    /// This and `for_each_triangle` give what each copy has.
    template <Shape S, PartFilter Filter = QueryFilter>
    void for_each_contact(const S& shape, std::invocable<ColliderId, const Manifold<N, T>&> auto&& visit,
                          Filter&& filter = {}) const {
        for_each_contact(shape, T(0), visit, filter);
    }

    template <Shape S, PartFilter Filter = QueryFilter>
    void for_each_contact(const S& shape, T margin, std::invocable<ColliderId, const Manifold<N, T>&> auto&& visit,
                          Filter&& filter = {}) const {
        Overlaps(through(std::ref(filter))).contacts(proxy_in<N, T>(shape), margin, continuing(visit));
    }

    template <PartFilter Filter = QueryFilter>
        requires(N == 3)
    void for_each_triangle(const Aabb<N, T>& region,
                           std::invocable<ColliderId, const Triangle<N, T>&, std::uint32_t, std::uint32_t> auto&& visit,
                           Filter&& filter = {}) const {
        Overlaps(through(std::ref(filter))).triangles(region, continuing(visit));
    }

private:
    friend Self;

    using Casts = WrappedCasts<N, T>;
    using Overlaps = WrappedOverlaps<N, T>;

    WrappedQueries() = default;

    template <PartFilter Filter>
    [[nodiscard]] WrappedView<N, T> through(const std::reference_wrapper<Filter>& filter) const {
        return static_cast<const Self&>(*this).view(filter);
    }

    [[nodiscard]] static auto continuing(auto& visit) {
        return [&visit](const auto&... found) { return visit_and_continue(visit, found...); };
    }
};

}  // namespace GRAZE_NAMESPACE::detail
