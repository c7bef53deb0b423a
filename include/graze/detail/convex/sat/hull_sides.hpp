#pragma once

// The sides of a 2D hull of any size, read where they are stored. Taking one point into the hull's frame is less work
// than taking every side out of it, as `SimdPolygon` does. The members of `HullSides` do what those of that name do
// there.

#include <graze/detail/convex/sat/simd_polygon.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A hull in its own frame.
template <std::floating_point T>
struct StoredSides {
    const Polytope<2, T>& hull;

    [[nodiscard]] GRAZE_INLINE T size() const { return math::max_component(hull.bounds.half_extents()); }
    [[nodiscard]] GRAZE_INLINE VecLanes<2, T> corners(std::size_t block) const { return hull.vertex_blocks[block]; }
    [[nodiscard]] GRAZE_INLINE VecLanes<2, T> normals(std::size_t block) const { return hull.normal_blocks[block]; }
    [[nodiscard]] GRAZE_INLINE Side<T> mapped(const Side<T>& stored) const {
        return {copy_of(stored.from), copy_of(stored.to), copy_of(stored.normal), stored.from_id, stored.to_id};
    }
};

/// A stretched hull, along the world's axes and relative to its center. No frame has both its stored sides and a round
/// circle, so each block is mapped as it is read.
template <std::floating_point T>
struct StretchedSides {
    const Polytope<2, T>& hull;
    Vec<2, T> center;  ///< Of its bounds, in its own frame.
    PolygonStretch<T> map;

    [[nodiscard]] GRAZE_INLINE T size() const { return map.size; }

    [[nodiscard]] GRAZE_INLINE VecLanes<2, T> corners(std::size_t block) const {
        return (VecLanes<2, T>(hull.vertex_blocks[block]) - center).mapped(map.axes);
    }

    [[nodiscard]] GRAZE_INLINE VecLanes<2, T> normals(std::size_t block) const {
        return map.unit_normals(hull.normal_blocks[block]);
    }

    [[nodiscard]] GRAZE_INLINE Side<T> mapped(const Side<T>& stored) const {
        const Vec<2, T> from = math::multiply(map.axes, stored.from - center);
        const Vec<2, T> to = math::multiply(map.axes, stored.to - center);
        const Vec<2, T> normal = Polar<2, T>::of(math::multiply(map.cofactors, stored.normal)).direction;
        if (map.is_mirror) return {copy_of(to), copy_of(from), copy_of(normal), stored.to_id, stored.from_id};
        return {copy_of(from), copy_of(to), copy_of(normal), stored.from_id, stored.to_id};
    }
};

template <std::floating_point T, class Sides>
    requires std::same_as<Sides, StoredSides<T>> || std::same_as<Sides, StretchedSides<T>>
class HullSides {
public:
    GRAZE_INLINE explicit HullSides(const Sides& sides) : sides_(sides), hull_(sides.hull) {}

    [[nodiscard]] GRAZE_INLINE T size() const { return sides_.size(); }

    [[nodiscard]] GRAZE_INLINE Side<T> side(std::size_t index) const {
        const std::size_t next = (index + 1) * static_cast<std::size_t>(index + 1 < hull_.face_count);
        return sides_.mapped({copy_of(hull_.vertices[index]), copy_of(hull_.vertices[next]), hull_.normal(index),
                              static_cast<std::uint32_t>(index), static_cast<std::uint32_t>(next)});
    }

    [[nodiscard]] GRAZE_INLINE SideGap<T> widest_gap_to(const Vec<2, T>& point, T limit, bool& beyond) const {
        const auto gaps = [&](std::size_t block) GRAZE_INLINE_LAMBDA {
            return dot(sides_.normals(block), VecLanes<2, T>(point) - sides_.corners(block));
        };
        Lanes<T> widest = gaps(0);
        Lanes<T> blocks = T(0);
        for (std::size_t block = 1; block * lane_count < hull_.face_count; ++block) {
            const Lanes<T> next = gaps(block);
            blocks = select(next > widest, static_cast<T>(static_cast<int>(block)), blocks);
            widest = max(next, widest);
        }
        beyond = (widest > limit).bits() != 0;
        const Lanes<T> gap = horizontal_max(widest);
        std::size_t index = first_lane(widest == gap);
        if (hull_.face_count > lane_count)
            index += static_cast<std::size_t>(static_cast<int>(lane_of(blocks, index))) * lane_count;
        // A spare lane repeats side 0, and wins only if rounding differs between blocks.
        return {index * static_cast<std::size_t>(index < hull_.face_count), gap.first()};
    }

    [[nodiscard]] GRAZE_INLINE bool ends_at(const Vec<2, T>& point, const Vec<2, T>& direction, T slack) const {
        const auto reach = [&](std::size_t block) GRAZE_INLINE_LAMBDA {
            return dot(sides_.corners(block) - point, VecLanes<2, T>(direction));
        };
        Lanes<T> furthest = reach(0);
        for (std::size_t block = 1; block * lane_count < hull_.face_count; ++block)
            furthest = max(furthest, reach(block));
        return (furthest > slack).bits() == 0;
    }

private:
    const Sides& sides_;
    const Polytope<2, T>& hull_;
};

}  // namespace GRAZE_NAMESPACE::detail
