#pragma once

// A character's shape, and the lengths that follow from it.
//
// What touches has no direction between it, and a box that fits a gap exactly touches on both sides. So the mover uses
// a shape of the same size whose corners are rounded by a little more than the rounding of its position. Its core is
// then always clear of what it touches, and the normal is well defined.

#include <graze/detail/proxy/reaches.hpp>
#include <graze/response/character.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class CharacterShape {
public:
    using V = Vec<N, T>;

    /// `range` is how far from the origin it may get along each axis.
    CharacterShape(const ConvexProxy<N, T>& proxy, const CharacterOptions<N, T>& options, const V& range)
        : exact(proxy),
          rounded(as_part(proxy)),
          box(bounds_of(proxy)),
          up(math::normalize(options.up / math::max_abs(options.up))),
          lowest(math::dot(detail::support(proxy, -up), up)),
          height(math::dot(detail::support(proxy, up), up) - lowest),
          length(math::max_component(box.max - box.min)),
          width(math::max(least_width(), length / T(16))),
          foot(math::reject(box.center(), up) + up * lowest),
          furthest(range + math::abs(box.center())),
          // The skin shows as a gap under the feet, so it follows the rounding along `up`.
          skin(options.skin.value_or(math::max(width / T(100), rounding_along(up) * roundings_per_corner))),
          rounding(tolerance::placement(length, math::max_abs(furthest))),
          corner_(width > T(0) ? math::min(rounding * roundings_per_corner, width / T(16))
                               : rounding * roundings_per_corner) {
        if (rounded.radius < corner_) round_corners();
    }

    CharacterShape(const CharacterShape&) = delete;
    CharacterShape& operator=(const CharacterShape&) = delete;
    ~CharacterShape() = default;

    [[nodiscard]] GRAZE_INLINE T rounding_along(const V& normal) const {
        return tolerance::placement(length, math::dot(math::abs(normal), furthest));
    }

    [[nodiscard]] GRAZE_INLINE Aabb<N, T> box_at(const V& position) const {
        return {box.min + position, box.max + position};
    }

    [[nodiscard]] GRAZE_INLINE bool is_round() const { return exact.kind <= CoreKind::Segment && exact.radius > T(0); }

    /// Whether something with these bounds is less than half as wide, and so too small to sweep it away or carry it.
    [[nodiscard]] bool dwarfs(const Aabb<N, T>& bounds) const {
        return math::max_component(bounds.half_extents()) < width / T(4);
    }

    /// How far it reaches from its position along a unit direction.
    [[nodiscard]] GRAZE_INLINE T reach(const V& direction) const {
        return math::dot(rounded.origin, direction) + reaches_along(rounded, direction, /*needs_both=*/false).second;
    }

    /// The point that reaches furthest along a unit direction; of a flat side, its center.
    [[nodiscard]] V leading_point(const V& direction) const {
        constexpr T max_lean = constant<T>(1e-6);  // Of a side that is flat but for rounding.
        const V center = rounded.origin + direction * rounded.radius;
        if (rounded.kind != CoreKind::Box && rounded.kind != CoreKind::Cylinder)
            return center + core_support(rounded, direction);
        const V local = math::multiply_transposed(rounded.axes, direction);
        const V sure = generate<V>([&](int i) { return math::abs(at(local, i)) > max_lean ? at(local, i) : T(0); });
        const V corner = rounded.kind == CoreKind::Box ? math::copysign(rounded.half_extents, sure)
                                                       : cylinder_support(rounded.half_extents, sure);
        return center + math::multiply(rounded.axes,
                                       generate<V>([&](int i) { return at(sure, i) != T(0) ? at(corner, i) : T(0); }));
    }

    /// Its outline seen from above, at the height of its lowest point; in 3D an octagon within that. One-way platforms
    /// meet only this. The proxy borrows from the shape.
    [[nodiscard]] ConvexProxy<N, T> sole() {
        V outward = math::normalize(math::perpendicular(up));
        while (!sole_.full()) {
            sole_.push_back(math::reject(detail::support(rounded, outward) - outward * corner_, up) +
                            up * (lowest + corner_));
            outward = turned(outward);
        }
        if constexpr (N == 2) return ConvexProxy<N, T>::segment(sole_[0], sole_[1], corner_);
        else return grown(ConvexProxy<N, T>::curved(&sole_, sole_ops), corner_);
    }

    ConvexProxy<N, T> exact;
    ConvexProxy<N, T> rounded;
    Aabb<N, T> box;
    V up;
    T lowest;
    T height;
    T length;  ///< Its longest side,
    T width;   ///< and its shortest.
    V foot;    ///< Beneath its center.
    V furthest;
    T skin;
    T rounding;  ///< Along any direction.

private:
    using Sole = InlineVector<V, N == 2 ? 2 : 8>;

    /// With fewer, the normal of a contact is mostly noise.
    static constexpr T roundings_per_corner = T(16);

    static constexpr SupportOps<N, T> sole_ops{.support = [](const void* sole, const V& direction) {
        const Sole& corners = *static_cast<const Sole*>(sole);
        V best = corners.front();
        for (const V& corner : corners) best = math::dot(corner - best, direction) > T(0) ? corner : best;
        return best;
    }};

    /// The box of a shape that is turned is much wider than the shape.
    [[nodiscard]] T least_width() const {
        if (exact.kind <= CoreKind::Segment) return exact.radius * T(2);
        if ((exact.kind == CoreKind::Box || exact.kind == CoreKind::Cylinder) && exact.rigid)
            return (math::min_component(exact.half_extents) + exact.radius) * T(2);
        T least = math::min(math::min_component(box.max - box.min), height);
        V across = math::normalize(math::perpendicular(up));
        for (int i = 0; i < (N == 2 ? 1 : 4); ++i, across = turned(across))
            least =
                math::min(least, math::dot(detail::support(exact, across) - detail::support(exact, -across), across));
        return least;
    }

    /// The next direction round `up`: in 3D an eighth of a turn on.
    [[nodiscard]] V turned(const V& across) const {
        if constexpr (N == 2) return -across;
        else return math::normalize(across + math::cross(up, across));
    }

    /// A shape that is too thin to shrink only grows.
    void round_corners() {
        const T growth = corner_ - rounded.radius;
        const V half_sizes = box.half_extents() - rounded.radius;
        rounded.radius = corner_;
        if (math::min_component(half_sizes) < growth * T(2)) return;
        if ((rounded.kind == CoreKind::Box || rounded.kind == CoreKind::Cylinder) && rounded.rigid) {
            rounded.half_extents = math::max(rounded.half_extents - growth, V{});
            return;
        }
        const V scale = (half_sizes - growth) / half_sizes;
        rounded.origin = box.center() + (rounded.origin - box.center()) * scale;
        rounded.axes = math::multiply(math::diagonal(scale), rounded.axes);
        rounded.rigid = false;
    }

    T corner_;
    Sole sole_;
};

}  // namespace GRAZE_NAMESPACE::detail
