#pragma once

#include <graze/detail/convex/batch/contact_block.hpp>
#include <graze/detail/world/candidates.hpp>
#include <graze/queries/manifold.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Up to eight candidates whose `a` are of one convex class, and whose `b` are of one. Those whose row of the pair
/// table has a `batch` are collided in one pass; the rest at least take the same branches. No pair's result depends on
/// which others are in its group.
template <int N, Scalar T>
class SimdBatch {
public:
    GRAZE_NOINLINE void load(const ColliderTable<N, T>& colliders, std::span<Candidate<N, T>* const> pairs) {
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            const Collider<N, T>& a = colliders[pairs[i]->a];
            const Collider<N, T>& b = colliders[pairs[i]->b];
            colliders_[0][i] = &a;
            colliders_[1][i] = &b;
            margins_[i] = a.reach_to(b);
        }
        const ShapeClass a = colliders_[0][0]->shape_class;
        const ShapeClass b = colliders_[1][0]->shape_class;
        if constexpr (std::floating_point<T>) {
            const auto run = [&]<class Row>(Row /*row*/) GRAZE_INLINE_LAMBDA {
                this->template find_manifolds<Row>(pairs.size());
                return true;
            };
            has_manifolds_ = PairLookup<FastPath::ManifoldBatch, N, T>::with_row(core_kind(a), core_kind(b), run);
            if (has_manifolds_) return;
        }
        for (std::size_t i = 0; i < pairs.size(); ++i) load_proxies(i);
        if constexpr (std::floating_point<T>) solve_lanes(a, b, pairs.size());
    }

    /// Fills an empty manifold, or leaves it empty and returns the pair's clearance.
    [[nodiscard]] GRAZE_INLINE T collide(std::size_t i, PairCache<N, T>& cache, Manifold<N, T>& manifold) {
        if constexpr (std::floating_point<T>) {
            if (has_manifolds_) {
                cache.axis = manifolds_.normals.get(i);
                if ((manifolds_.touching >> i & 1U) == 0) return manifolds_.clearances[i];
                if ((manifolds_.sure >> i & 1U) != 0) {
                    manifolds_.fill(i, manifold);
                    return T(0);
                }
                load_proxies(i);
            } else if ((lanes_.touching >> i & 1U) == 0) {
                return lanes_.clearances[i];
            } else if ((lanes_.sure >> i & 1U) != 0) {
                build_manifold(proxies_[0][i], proxies_[1][i], lanes_.separation(i), margins_[i], manifold);
                return T(0);
            }
        }
        return convex_manifold(proxies_[0][i], proxies_[1][i], QueryOptions<N, T>{margins_[i], &cache}, manifold);
    }

private:
    struct NoLanes {};
    using LaneScalar = std::conditional_t<std::floating_point<T>, T, float>;

    GRAZE_INLINE void load_proxies(std::size_t i) {
        for (std::size_t side = 0; side < 2; ++side)
            static_cast<void>(colliders_[side][i]->try_convex_proxy(proxies_[side][i]));
    }

    GRAZE_INLINE void solve_lanes(ShapeClass a, ShapeClass b, std::size_t count) {
        const auto run_batch = [&]<class Row>(Row /*row*/) GRAZE_INLINE_LAMBDA {
            // A batch finds single points of contact, which a pair that goes straight to its manifold has no use for.
            constexpr bool helps = !PairLookup<FastPath::Manifold, N, T>::has(Row::kind_a, Row::kind_b);
            if constexpr (helps) this->template solve<Row::kind_a, Row::kind_b>(a < b, count);
            return helps;
        };
        if (PairLookup<FastPath::Batch, N, T>::with_row(core_kind(a), core_kind(b), run_batch)) return;
        lanes_.touching = 0xFF;
        lanes_.sure = 0;
    }

    [[nodiscard]] GRAZE_INLINE static CoreKind core_kind(ShapeClass shape_class) {
        constexpr std::array kinds{CoreKind::Point, CoreKind::Segment, CoreKind::Box, CoreKind::Curved};
        return kinds[static_cast<std::size_t>(shape_class)];
    }

    /// Spare lanes repeat the first.
    template <CoreKind Kind>
    [[nodiscard]] GRAZE_INLINE ProxyBlock<Kind, N, T> block_of(std::size_t side, std::size_t count) const {
        ProxyBlock<Kind, N, T> block;
        for (std::size_t lane = 0; lane < lane_count; ++lane) block.set(lane, proxies_[side][lane < count ? lane : 0]);
        return block;
    }

    /// The same for boxes in 2D, without their proxies, which few of the pairs will need.
    [[nodiscard]] GRAZE_INLINE ProxyBlock<CoreKind::Box, N, T> rectangles_of(std::size_t side,
                                                                             std::size_t count) const {
        std::array<Obb<N, T>, lane_count> converted;
        std::array<const Obb<N, T>*, lane_count> boxes;
        std::array<const Pose<N, T>*, lane_count> poses;
        GRAZE_UNROLL
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            const Collider<N, T>& collider = *colliders_[side][lane < count ? lane : 0];
            poses[lane] = &collider.pose;
            boxes[lane] = collider.shape.template get_if<Obb<N, T>>();
            if (boxes[lane] != nullptr) continue;
            const ShapeProxy<N, T> local = proxy_of(collider.shape);
            converted[lane] = {local.convex.origin, local.convex.half_extents,
                               Rotation<N, T>::from_matrix(local.convex.axes)};
            boxes[lane] = &converted[lane];
        }
        return RectangleBatch<T>::place(boxes, poses);
    }

    template <CoreKind First, CoreKind Second>
    GRAZE_KERNEL void solve(bool swapped, std::size_t count) {
        lanes_.solve_ordered(block_of<First>(swapped ? 1 : 0, count), block_of<Second>(swapped ? 0 : 1, count),
                             Lanes<T>::load(margins_.data()), swapped);
    }

    template <class Row>
    GRAZE_KERNEL void find_manifolds(std::size_t count) {
        Row::manifold_batch(rectangles_of(0, count), rectangles_of(1, count), Lanes<T>::load(margins_.data()),
                            manifolds_);
    }

    std::array<std::array<ConvexProxy<N, T>, lane_count>, 2> proxies_;
    std::array<std::array<const Collider<N, T>*, lane_count>, 2> colliders_{};
    std::array<T, lane_count> margins_{};
    std::conditional_t<std::floating_point<T>, ContactBlock<N, LaneScalar>, NoLanes> lanes_;  // Set by `load`.
    std::conditional_t<std::floating_point<T>, ManifoldLanes<N, LaneScalar>, NoLanes> manifolds_;
    bool has_manifolds_ = false;
};

}  // namespace GRAZE_NAMESPACE::detail
