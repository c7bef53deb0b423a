#pragma once

#include <graze/detail/convex/manifold/kept_manifold.hpp>
#include <graze/queries/manifold.hpp>

namespace GRAZE_NAMESPACE {

/// Keeps the manifold of two convex shapes while they rest, for a solver of your own. Have one for each pair.
///
/// Until the shapes have drifted by 1/512 of the smaller one's half size, the kept points only follow them. A depth is
/// then off by at most twice that drift, and by far less while the same features meet. Other shapes or another margin
/// only cost time.
template <int N, Scalar T>
class ManifoldCache {
public:
    /// As `graze::manifold`.
    template <ShapeIn<N, T> A, ShapeIn<N, T> B>
    [[nodiscard]] Manifold<N, T> manifold(const A& a, const B& b, T margin = T(0)) {
        if (detail::has_non_finite(a, b)) return {};
        const detail::ShapeProxy<N, T> of_a = detail::proxy_of(a);
        const detail::ShapeProxy<N, T> of_b = detail::proxy_of(b);
        if (!Side::may_keep(of_a) || !Side::may_keep(of_b)) return graze::manifold(a, b, {margin, &hint_});
        if (margin != margin_ || !(sides_[0].drift_to(of_a.convex) + sides_[1].drift_to(of_b.convex) < allowance_))
            refresh(of_a.convex, of_b.convex, margin);
        return follow(of_a.convex, of_b.convex);
    }

private:
    using Proxy = detail::ConvexProxy<N, T>;

    /// A shape as it was when the manifold was found.
    struct Side {
        Pose<N, T> pose{};
        Vec<N, T> half_extents{};
        T reach{};  ///< Of its surface from the origin of the pose.
        std::uint64_t checksum = 0;
        detail::CoreKind kind = detail::CoreKind::Point;

        /// These cannot roll, and have a pose and a few numbers that tell them from any other shape.
        [[nodiscard]] GRAZE_INLINE static bool may_keep(const detail::ShapeProxy<N, T>& shape) {
            using enum detail::CoreKind;
            return shape.is_convex() && shape.convex.rigid && shape.convex.radius == T(0) &&
                   (shape.convex.kind == Box || shape.convex.kind == Hull);
        }

        [[nodiscard]] GRAZE_INLINE static Pose<N, T> pose_of(const Proxy& shape) {
            return {shape.origin, Rotation<N, T>::from_matrix(shape.axes)};
        }

        [[nodiscard]] GRAZE_INLINE static std::uint64_t checksum_of(const Proxy& shape) {
            return shape.kind == detail::CoreKind::Hull ? shape.hull().checksum : 0;
        }

        [[nodiscard]] static Side of(const Proxy& shape) {
            const Aabb<N, T> box =
                shape.kind == detail::CoreKind::Hull ? shape.hull().bounds : Aabb<N, T>::around({}, shape.half_extents);
            return {pose_of(shape), shape.half_extents, math::length(math::max(-box.min, box.max)), checksum_of(shape),
                    shape.kind};
        }

        /// No point has moved further.
        [[nodiscard]] GRAZE_INLINE T drift_to(const Proxy& shape) const {
            if (shape.kind != kind || shape.half_extents != half_extents || checksum_of(shape) != checksum)
                return max_coordinate<T>;
            return detail::travel_between(pose, pose_of(shape), reach);
        }
    };

    /// With a wider margin, so that the points which the drift may bring within the true one are there.
    GRAZE_NOINLINE void refresh(const Proxy& a, const Proxy& b, T margin) {
        sides_ = {Side::of(a), Side::of(b)};
        margin_ = margin;
        allowance_ = detail::lesser_size(a, b) * detail::max_kept_drift<T>;
        rounding_ = detail::tolerance::length(detail::lesser_size(a, b));
        kept_ = {};
        detail::convex_proxy_manifold(a, b, {margin + allowance_, &hint_}, kept_);
    }

    [[nodiscard]] GRAZE_INLINE Manifold<N, T> follow(const Proxy& a, const Proxy& b) const {
        Manifold<N, T> result = kept_;
        detail::follow_moves<N, T>(result, {sides_[0].pose, Side::pose_of(a)}, {sides_[1].pose, Side::pose_of(b)});
        std::size_t count = 0;
        for (const ManifoldPoint<N, T>& point : result.points) {
            if (point.depth < -margin_ - rounding_) continue;
            if (&point != &result.points[count]) result.points[count] = point;
            result.points[count].depth = math::max(point.depth, -margin_);
            ++count;
        }
        result.points.truncate(count);
        return result;
    }

    PairCache<N, T> hint_{};
    std::array<Side, 2> sides_{};
    T margin_{};
    T allowance_{};
    T rounding_{};
    Manifold<N, T> kept_{};
};

GRAZE_ALIASES(ManifoldCache);

}  // namespace GRAZE_NAMESPACE
