#pragma once

// A convex polygon in `Fixed`, for the SAT in 2D. No instruction set has lanes for it, so this takes one corner at a
// time, and only the real ones. Its members do what those of that name do in `SimdPolygon`.

#include <graze/detail/convex/sat/simd_polygon.hpp>

namespace GRAZE_NAMESPACE::detail {

class GRAZE_OWN_COPY FixedPolygon {
public:
    /// The SAT takes quadratic time, and from here on GJK and EPA are as quick.
    static constexpr std::size_t capacity = 24;

    /// A stretched polygon does not fit, since its normals would lose too many digits. Nor does a capsule, which GJK
    /// takes faster, with no need for EPA.
    [[nodiscard]] GRAZE_INLINE static bool fits(const ConvexProxy<2, Fixed>& proxy) {
        if (proxy.kind < CoreKind::Box) return proxy.kind == CoreKind::Triangle;
        return proxy.rigid &&
               (proxy.kind == CoreKind::Box || (proxy.hull().face_count > 0 && proxy.hull().face_count <= capacity));
    }

    [[nodiscard]] GRAZE_KERNEL bool load(const ConvexProxy<2, Fixed>& proxy) {
        if (proxy.kind == CoreKind::Box) load_box(proxy);
        else if (proxy.kind == CoreKind::Hull) load_hull(proxy);
        else return load_triangle(proxy);
        return true;
    }

    [[nodiscard]] const Vec2x& center() const { return center_; }
    [[nodiscard]] Fixed size() const { return size_; }

    [[nodiscard]] GRAZE_INLINE Side<Fixed> side(std::size_t index) const {
        const std::size_t next = (index + 1) * static_cast<std::size_t>(index + 1 < count_);
        return {corners_[index], corners_[next], normals_[index], id(index), id(next)};
    }

    [[nodiscard]] GRAZE_INLINE std::size_t facing(const Vec2x& direction) const {
        return index_of_greatest_step(count_, [&](std::size_t i) { return projection_steps(normals_[i], direction); });
    }

    [[nodiscard]] GRAZE_INLINE std::size_t side_with(const Vec2x& normal) const {
        for (std::size_t i = 0; i < count_; ++i) {
            if (math::max_abs(normals_[i] - normal) <= tolerance::epsilon<Fixed>) return i;
        }
        return no_side;
    }

    /// The side that all of `other` lies furthest in front of, when that has its center at `offset`. It stops at the
    /// first whose gap is over `limit`.
    [[nodiscard]] GRAZE_KERNEL SideGap<Fixed> widest_gap_to(const FixedPolygon& other, const Vec2x& offset,
                                                            Fixed limit) const {
        SideGap<Fixed> widest{0, -unbounded<Fixed>};
        for (std::size_t i = 0; i < count_ && widest.gap <= limit; ++i) {
            const Fixed gap = other.least_along(normals_[i]) + math::dot(normals_[i], offset - corners_[i]);
            widest = {gap > widest.gap ? i : widest.side, math::max(gap, widest.gap)};
        }
        return widest;
    }

    [[nodiscard]] GRAZE_INLINE bool ends_at(const Vec2x& point, const Vec2x& direction, Fixed slack) const {
        return -least_along(-direction) - math::dot(point, direction) <= slack;
    }

private:
    [[nodiscard]] GRAZE_INLINE Fixed least_along(const Vec2x& direction) const {
        std::int64_t least = INT64_MAX;
        for (std::size_t i = 0; i < count_; ++i) least = std::min(least, projection_steps(corners_[i], direction));
        return Fixed::from_raw(least);
    }

    [[nodiscard]] GRAZE_INLINE std::uint32_t id(std::size_t corner) const {
        return corner < 4 ? ids_ >> 4 * corner & 3U : static_cast<std::uint32_t>(corner);
    }

    GRAZE_INLINE void load_box(const ConvexProxy<2, Fixed>& box) {
        const Vec2x u = box.axes[0] * box.half_extents.x;
        const Vec2x v = box.axes[1] * box.half_extents.y;
        const std::array corners{-(u + v), u - v};
        const std::array normals{-box.axes[1], box.axes[0]};
        for (std::size_t i = 0; i < 4; ++i) {
            corners_[i] = i < 2 ? corners[i] : -corners[i - 2];
            normals_[i] = i < 2 ? normals[i] : -normals[i - 2];
        }
        center_ = {};
        size_ = math::max_component(box.half_extents);
        count_ = 4;
        ids_ = 0x2310;
    }

    GRAZE_INLINE void load_hull(const ConvexProxy<2, Fixed>& proxy) {
        const Polytope<2, Fixed>& hull = proxy.hull();
        const Vec2x center = hull.bounds.center();
        const Mat<2, Fixed> rows = math::transpose(proxy.axes);
        center_ = math::multiply_transposed(rows, center);
        size_ = math::max_component(hull.bounds.max - center);
        count_ = hull.face_count;
        ids_ = 0x3210;
        for (std::size_t i = 0; i < count_; ++i) {
            corners_[i] = math::multiply_transposed(rows, hull.vertices[i] - center);
            normals_[i] = math::multiply_transposed(rows, hull.normal(i));
        }
    }

    GRAZE_INLINE bool load_triangle(const ConvexProxy<2, Fixed>& proxy) {
        count_ = 3;
        std::array corners{Vec2x{}, proxy.axes[0], proxy.axes[1]};
        const bool clockwise = math::cross(math::rescaled(corners[1]), math::rescaled(corners[2])) < Fixed(0);
        if (clockwise) std::swap(corners[1], corners[2]);
        ids_ = clockwise ? 0x120 : 0x210;
        const Aabb<2, Fixed> box = Aabb<2, Fixed>{}.merged(corners[1]).merged(corners[2]);
        center_ = box.center();
        size_ = math::max_component(box.half_extents());
        for (std::size_t i = 0; i < count_; ++i) {
            const Vec2x backwards = corners[i] - corners[(i + 1) % 3];
            if (backwards == Vec2x{}) return false;
            corners_[i] = corners[i] - center_;
            normals_[i] = math::normalize(math::perpendicular(backwards));
        }
        return true;
    }

    // All are set by `load`.
    std::array<Vec2x, capacity> corners_;
    std::array<Vec2x, capacity> normals_;
    Vec2x center_;
    Fixed size_;
    std::uint32_t count_;
    std::uint32_t ids_;  // Four bits for each of the first four corners.
};

}  // namespace GRAZE_NAMESPACE::detail
