#pragma once

// The Minkowski difference of two convex cores, known by its support function (van den Bergen, "Collision Detection in
// Interactive 3D Environments", 4.3). GJK, EPA and the shape casts see shapes only through this.
//
// Points are kept relative to the center of each core, and the offset between the centers is added last. Rounding then
// follows the size of the shapes, and not their distance from the world's origin.

#include <algorithm>
#include <array>
#include <graze/detail/convex/separation.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A core's support points, along the world's axes and relative to the core's center. The vertices of a polytope are
/// rotated once, eight at a time, which costs less than rotating each direction and each answer. Not so in `Fixed`,
/// which has no lanes.
template <int N, Scalar T>
class SupportMap {
public:
    GRAZE_INLINE explicit SupportMap(const ConvexProxy<N, T>& proxy)
        : origin_(copy_of(proxy.origin)), radius_(proxy.radius) {
        if (proxy.kind == CoreKind::Hull) load_hull(proxy);
        else if (proxy.kind == CoreKind::Box) load_box(proxy);
        else if (detail::is_curved(proxy.kind)) load_curved(proxy);
        else load_simplex(proxy);
    }

    SupportMap(const SupportMap&) = delete;
    SupportMap& operator=(const SupportMap&) = delete;
    ~SupportMap() = default;

    /// `direction` must be rescaled.
    GRAZE_INLINE Vec<N, T> operator()(const Vec<N, T>& direction) const {
        if constexpr (std::same_as<T, Fixed>) {
            // No hull is loaded, so only a box has this many.
            if (count_ == box_corner_count) return box_corner(direction);
        }
        if (count_ == 0) [[unlikely]]
            return query_proxy(direction);
        return furthest_point(blocks_.data(), count_, direction);
    }

    [[nodiscard]] bool is_curved() const { return !unloaded_.empty() && detail::is_curved(unloaded_[0].kind); }
    [[nodiscard]] const Vec<N, T>& origin() const { return origin_; }
    [[nodiscard]] T radius() const { return radius_; }
    [[nodiscard]] const Vec<N, T>& center() const { return center_; }  ///< Relative to the proxy's origin.
    [[nodiscard]] T size() const { return size_; }                     ///< At least the largest coordinate.

    [[nodiscard]] GRAZE_INLINE Vec<N, T> to_world(const Vec<N, T>& point) const { return origin_ + (center_ + point); }

private:
    /// Hulls of up to this many blocks are copied to the stack. For larger ones, each direction is rotated instead.
    static constexpr std::size_t max_blocks = std::same_as<T, Fixed> ? 0 : 8;
    static constexpr std::size_t box_corner_count = std::size_t{1} << N;

    static constexpr std::array<T, lane_count> alternating(std::size_t period) {
        std::array<T, lane_count> signs{};
        for (std::size_t i = 0; i < lane_count; ++i) signs[i] = T((i & period) != 0 ? 1 : -1);
        return signs;
    }

    [[nodiscard]] GRAZE_NOINLINE Vec<N, T> query_proxy(const Vec<N, T>& direction) const {
        const ConvexProxy<N, T>& proxy = unloaded_[0];
        if (proxy.kind != CoreKind::Hull || !proxy.rigid) return core_support(proxy, direction) - center_;
        // A rotation leaves the direction rescaled well enough.
        const Polytope<N, T>& hull = proxy.hull();
        const Vec<N, T> local = math::multiply_transposed(proxy.axes, direction);
        const Vec<N, T> vertex = furthest_point(hull.vertex_blocks.data(), hull.vertices.size(), local);
        return math::multiply(proxy.axes, vertex - hull.bounds.center());
    }

    /// In `Fixed` a box is kept as its arms, from the center to a face along each axis.
    [[nodiscard]] GRAZE_INLINE Vec<N, T> box_corner(const Vec<N, T>& direction) const {
        const auto leading = [&](std::size_t axis) GRAZE_INLINE_LAMBDA {
            // The lanes from N on have the opposite arms.
            return blocks_[0].get(axis + N * std::size_t{is_negative(wide_dot(blocks_[0].get(axis), direction))});
        };
        if constexpr (N == 2) return leading(0) + leading(1);
        else return leading(0) + leading(1) + leading(2);
    }

    void measure(const Aabb<N, T>& box) {
        center_ = box.center();
        size_ = math::max_component(box.half_extents());
    }

    GRAZE_INLINE void load_curved(const ConvexProxy<N, T>& proxy) {
        unloaded_.push_back(proxy);
        measure(core_bounds(unloaded_[0]));
    }

    GRAZE_INLINE void load_simplex(const ConvexProxy<N, T>& proxy) {
        const Vec<N, T> first = proxy.kind == CoreKind::Point ? Vec<N, T>{} : proxy.axes[0];
        const Vec<N, T> second = proxy.kind == CoreKind::Triangle ? proxy.axes[1] : Vec<N, T>{};
        measure(Aabb<N, T>{}.merged(first).merged(second));
        count_ = static_cast<std::size_t>(proxy.kind) + 1;
        if constexpr (std::same_as<T, Fixed>) {
            blocks_[0].set(0, -center_);
            blocks_[0].set(1, first - center_);
            blocks_[0].set(2, second - center_);
        } else {
            const Lanes<T> lanes = Lanes<T>::load(lane_numbers<T>.data());
            const auto corners = [&](int axis) GRAZE_INLINE_LAMBDA {
                const T center = at(center_, axis);
                // Lane 1 has the second corner and lane 2 the third. All others have the first, so no lane is unset.
                const Lanes<T> others = select(lanes == T(2), Lanes<T>(at(second, axis) - center), T(0) - center);
                return select(lanes == T(1), Lanes<T>(at(first, axis) - center), others);
            };
            VecLanes<N, T>(corners(0), corners(1), corners(N - 1)).store(blocks_[0]);
        }
    }

    GRAZE_INLINE void load_box(const ConvexProxy<N, T>& proxy) {
        if constexpr (std::same_as<T, Fixed>) {
            for (std::size_t axis = 0; axis < N; ++axis) {
                const Vec<N, T> arm = at(proxy.axes, axis) * at(proxy.half_extents, axis);
                blocks_[0].set(axis, arm);
                blocks_[0].set(axis + N, -arm);
            }
        } else {
            // The bits of a lane's number choose its corner.
            static constexpr std::array signs{alternating(1), alternating(2), alternating(4)};
            const VecLanes<N, T> extents(proxy.half_extents);
            const VecLanes<N, T> corners(Lanes<T>::load(signs[0].data()) * extents.x,
                                         Lanes<T>::load(signs[1].data()) * extents.y,
                                         Lanes<T>::load(signs[2].data()) * extents.z);
            corners.mapped(proxy.axes).store(blocks_[0]);
        }
        size_ = math::max_component(math::multiply(math::abs(proxy.axes), proxy.half_extents));
        count_ = box_corner_count;
    }

    GRAZE_INLINE void load_hull(const ConvexProxy<N, T>& proxy) {
        const Polytope<N, T>& hull = proxy.hull();
        Mat<N, T> axes = proxy.axes;
        const Vec<N, T> center = hull.bounds.center();
        center_ = math::multiply(axes, center);
        size_ = math::max_component(math::multiply(math::abs(axes), hull.bounds.max - center));

        const std::size_t block_count = hull.vertex_blocks.size();
        if (block_count > max_blocks) return unloaded_.push_back(proxy);
        const VecBlock<N, T>* source = hull.vertex_blocks.data();
        for (std::size_t i = 0; i < block_count; ++i)
            (VecLanes<N, T>(source[i]) - center).mapped(axes).store(blocks_[i]);
        count_ = hull.vertices.size();
    }

    alignas(32) std::array<VecBlock<N, T>, std::max<std::size_t>(max_blocks, 1)> blocks_;  // Only those in use are set.
    InlineVector<ConvexProxy<N, T>, 1> unloaded_;  // The proxy, if it must be asked each time.
    Vec<N, T> origin_;
    T radius_;
    std::size_t count_ = 0;
    Vec<N, T> center_{};
    T size_{};
};

/// A point of the Minkowski difference, and the point of `a` that it comes from.
template <int N, Scalar T>
struct MinkowskiPoint {
    Vec<N, T> point;
    Vec<N, T> on_a;
};

/// The Minkowski difference of two cores, `a - b`. It holds the origin when they overlap.
template <int N, Scalar T>
struct MinkowskiDifference {
    GRAZE_INLINE MinkowskiDifference(const ConvexProxy<N, T>& proxy_a, const ConvexProxy<N, T>& proxy_b)
        : a(proxy_a),
          b(proxy_b),
          offset((proxy_a.origin - proxy_b.origin) + (a.center() - b.center())),
          radius(proxy_a.radius + proxy_b.radius),
          has_part(proxy_a.is_part || proxy_b.is_part) {}

    /// The same out of line, for callers that know nothing of the proxies' kinds.
    [[nodiscard]] GRAZE_KERNEL static MinkowskiDifference of(const ConvexProxy<N, T>& proxy_a,
                                                             const ConvexProxy<N, T>& proxy_b) {
        return {proxy_a, proxy_b};
    }

    SupportMap<N, T> a;
    SupportMap<N, T> b;
    Vec<N, T> offset;  ///< From the center of `b` to that of `a`. A sweep changes it.
    T radius;
    bool has_part;

    /// The furthest point along a rescaled direction.
    [[nodiscard]] GRAZE_INLINE MinkowskiPoint<N, T> support(const Vec<N, T>& direction) const {
        const Vec<N, T> on_a = a(direction);
        return {.point = (on_a + offset) - b(-direction), .on_a = on_a};
    }

    /// The gap between the cores' projections on a unit axis from `a` to `b`; negative where they overlap.
    [[nodiscard]] T gap_along(const Vec<N, T>& axis) const { return -math::dot(support(axis).point, axis); }

    /// How near the bounds on a distance can be expected to come.
    [[nodiscard]] GRAZE_INLINE T precision() const {
        // Two roundings of the largest coordinate, where `tolerance::length` allows eight. The bounds must meet more
        // closely than shapes have to be to touch.
        constexpr T tightness = constant<T>(0.25);
        return tolerance::length((a.size() + b.size() + math::max_abs(offset)) * tightness);
    }

    [[nodiscard]] bool is_curved() const { return a.is_curved() || b.is_curved(); }

    [[nodiscard]] GRAZE_INLINE T lesser_size() const { return math::min(a.size() + a.radius(), b.size() + b.radius()); }

    /// How near the shapes must be to touch, along any normal.
    [[nodiscard]] GRAZE_INLINE T touch_tolerance() const {
        const T reach = math::max_abs(math::abs(b.origin()) + math::abs(b.center())) + math::max_abs(a.center());
        return tolerance::placement(a.size() + b.size() + radius, reach);
    }
};

}  // namespace GRAZE_NAMESPACE::detail
