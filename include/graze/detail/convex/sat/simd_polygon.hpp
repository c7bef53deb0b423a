#pragma once

// A small polygon with a corner and a side in each lane, for the SAT in 2D.

#include <graze/detail/convex/separation.hpp>
#include <graze/detail/simd/lane_tools.hpp>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// A side of a polygon, which runs counterclockwise.
template <Scalar T>
struct Side {
    Vec<2, T> from;
    Vec<2, T> to;
    Vec<2, T> normal;
    std::uint32_t from_id;
    std::uint32_t to_id;
};

/// A polygon of up to eight corners, along the world's axes and relative to its center. Side i leaves corner i, and
/// spare lanes repeat earlier ones.
template <std::floating_point T>
class SimdPolygon {
public:
    /// False for a box or hull that is stretched, since its stored normals are then wrong, and for a hull that is a
    /// point or has too many corners.
    [[nodiscard]] GRAZE_INLINE static bool fits(const ConvexProxy<2, T>& proxy) {
        if (proxy.kind != CoreKind::Hull) return proxy.rigid || proxy.kind != CoreKind::Box;
        return proxy.rigid && proxy.hull().face_count > 0 && proxy.hull().face_count <= lane_count;
    }

    /// The proxy must fit. False for a core that is no polygon, or has a side without a direction.
    [[nodiscard]] GRAZE_INLINE bool load(const ConvexProxy<2, T>& proxy) {
        if (proxy.kind == CoreKind::Box) return load_box(proxy);
        if (proxy.kind == CoreKind::Hull) return load_hull(proxy);
        const bool is_triangle = proxy.kind == CoreKind::Triangle;
        return (is_triangle || proxy.kind == CoreKind::Segment) &&
               load_simplex(proxy.axes[0], proxy.axes[1], is_triangle);
    }

    [[nodiscard]] GRAZE_INLINE VecLanes<2, T> corners() const { return corners_; }
    [[nodiscard]] GRAZE_INLINE VecLanes<2, T> normals() const { return normals_; }
    [[nodiscard]] const Vec<2, T>& center() const { return center_; }  ///< Relative to the proxy's origin.
    [[nodiscard]] T size() const { return size_; }                     ///< About the largest coordinate.

    [[nodiscard]] GRAZE_INLINE Side<T> side(std::size_t index) const {
        const std::size_t next = (index + 1) * static_cast<std::size_t>(index + 1 < count_);
        return {corners_.get(index), corners_.get(next), normals_.get(index), ids_ >> 4 * index & 7U,
                ids_ >> 4 * next & 7U};
    }

    /// The side that looks most nearly along `direction`.
    [[nodiscard]] GRAZE_INLINE std::size_t facing(const Vec<2, T>& direction) const {
        const Lanes<T> alignment = dot(normals(), VecLanes<2, T>(direction));
        return first_lane(alignment == horizontal_max(alignment));
    }

    /// For each side, how far in front of it all of `other` lies, when that has its center at `offset`.
    [[nodiscard]] GRAZE_INLINE Lanes<T> gaps_to(const SimdPolygon& other, const Vec<2, T>& offset) const {
        const VecLanes<2, T> outward = normals();
        const auto reach = [&](std::size_t i) { return dot(outward, VecLanes<2, T>(other.corners_.get(i))); };
        Lanes<T> least = min(min(reach(0), reach(1)), min(reach(2), reach(3)));
        // Boxes and triangles, the commonest polygons, stop at four corners.
        if (other.count_ > 4) least = min(least, min(min(reach(4), reach(5)), min(reach(6), reach(7))));
        return least + dot(outward, VecLanes<2, T>(offset) - corners());
    }

    /// Whether no corner lies more than `slack` beyond `point` along `direction`.
    [[nodiscard]] GRAZE_INLINE bool ends_at(const Vec<2, T>& point, const Vec<2, T>& direction, T slack) const {
        return (dot(corners() - point, VecLanes<2, T>(direction)) > slack).bits() == 0;
    }

private:
    GRAZE_INLINE bool load_box(const ConvexProxy<2, T>& box) {
        const VecLanes<2, T> local(pattern<T, -1, 1, 1, -1, -1, 1, 1, -1>() * box.half_extents.x,
                                   pattern<T, -1, -1, 1, 1, -1, -1, 1, 1>() * box.half_extents.y);
        local.mapped(box.axes).store(corners_);
        VecLanes<2, T>(pattern<T, 0, 1, 0, -1, 0, 1, 0, -1>(), pattern<T, -1, 0, 1, 0, -1, 0, 1, 0>())
            .mapped(box.axes)
            .store(normals_);
        center_ = {};
        size_ = math::max_component(box.half_extents);
        count_ = 4;
        // A box's corner has a bit for each axis on whose positive side it lies, as in `box_face`.
        ids_ = 0x2310;
        return true;
    }

    GRAZE_INLINE bool load_hull(const ConvexProxy<2, T>& proxy) {
        const Polytope<2, T>& hull = proxy.hull();
        const Vec<2, T> center = hull.bounds.center();
        (VecLanes<2, T>(hull.vertex_blocks[0]) - center).mapped(proxy.axes).store(corners_);
        VecLanes<2, T>(hull.normal_blocks[0]).mapped(proxy.axes).store(normals_);
        center_ = math::multiply(proxy.axes, center);
        size_ = math::max_component(hull.bounds.max - center);
        count_ = hull.face_count;
        ids_ = 0x76543210;
        return true;
    }

    /// A segment is a triangle whose last corner is its first.
    GRAZE_NOINLINE bool load_simplex(Vec<2, T> second, Vec<2, T> third, bool is_triangle) {
        if (!is_triangle) third = {};
        // A triangle may be wound either way, but outward normals need it counterclockwise.
        const bool clockwise = math::cross(second, third) < T(0);
        if (clockwise) std::swap(second, third);
        const Lanes<T> at_second = pattern<T, 0, 1, 0, 0, 0, 0, 0, 0>();
        const Lanes<T> at_third = pattern<T, 0, 0, 1, 0, 0, 0, 0, 0>();
        const VecLanes<2, T> starts = VecLanes<2, T>(second) * at_second + VecLanes<2, T>(third) * at_third;
        const Lanes<T> before_second = Lanes<T>(T(1)) - at_second - at_third * T(is_triangle);
        const VecLanes<2, T> edges =
            VecLanes<2, T>(second) * before_second + VecLanes<2, T>(third) * at_second - starts;
        const Lanes<T> squares = dot(edges, edges);
        if ((squares <= std::numeric_limits<T>::min()).bits() != 0) return false;

        const Aabb<2, T> box = Aabb<2, T>{}.merged(second).merged(third);
        center_ = box.center();
        size_ = math::max_component(box.half_extents());
        (starts - center_).store(corners_);
        (VecLanes<2, T>(edges.y, -edges.x) * (Lanes<T>(T(1)) / sqrt(squares))).store(normals_);
        count_ = is_triangle ? 3 : 2;
        ids_ = clockwise ? 0x120 : 0x210;
        return true;
    }

    // All are set by `load`.
    alignas(32) VecBlock<2, T> corners_;
    VecBlock<2, T> normals_;
    Vec<2, T> center_;
    T size_;
    std::uint32_t count_;
    std::uint32_t ids_;  // Four bits for each corner: its id as a `FaceCorner`.
};

}  // namespace GRAZE_NAMESPACE::detail
