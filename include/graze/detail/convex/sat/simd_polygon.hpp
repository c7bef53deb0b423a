#pragma once

// A convex polygon with a corner and a side in each lane, for the SAT in 2D.

#include <graze/detail/convex/separation.hpp>
#include <graze/detail/proxy/supporting_face.hpp>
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

/// A side, by its index, and the gap in front of it.
template <Scalar T>
struct SideGap {
    std::size_t side;
    T gap;
};

inline constexpr std::size_t no_side = ~std::size_t{0};

/// A set of sides is the bits of one word, so a larger polygon is searched this many sides at a time.
inline constexpr std::size_t sides_per_word = 64;

/// Here the SAT has become about as slow as GJK and EPA. Two such polygons lie on the stack.
template <std::floating_point T>
inline constexpr std::size_t max_sat_corners = std::same_as<T, float> ? 240 : 152;

/// A map that is no rotation, of a polygon with `half_extents`.
template <std::floating_point T>
struct PolygonStretch {
    GRAZE_INLINE PolygonStretch(const Mat<2, T>& map, const Vec<2, T>& half_extents) : axes(map), cofactors(T(0)) {
        // A stored normal is rounded relative to the whole polygon, and the greater scale magnifies that. The
        // tolerances follow the mapped size, and cover this much more.
        constexpr T max_magnification = T(4);
        // A flatter map could round a normal away altogether.
        constexpr T min_determinant = T(0x1p-16);
        const Vec<2, T> scales(math::max_abs(map[0]), math::max_abs(map[1]));
        const T largest = math::max_component(scales);
        // Dividing would hold up all that follows, so only an extreme scale, whose square might not fit, does that.
        constexpr T extreme_scale = T(0x1p20);
        Mat<2, T> unit = map;
        T unit_size = largest;
        if (!(largest > T(1) / extreme_scale && largest < extreme_scale)) [[unlikely]] {
            unit = map / math::max(largest, tolerance::resolution<T>);
            unit_size = T(1);
        }
        const T determinant = math::determinant(unit);
        cofactors =
            Mat<2, T>(-math::perpendicular(unit[1]), math::perpendicular(unit[0])) * math::copysign(T(1), determinant);
        size = math::max_component(half_extents * scales);
        is_mirror = determinant < T(0);
        keeps_normals = math::max_component(half_extents) * largest <= size * max_magnification &&
                        math::abs(determinant) >= min_determinant * unit_size * unit_size;
    }

    Mat<2, T> axes;
    Mat<2, T> cofactors;  ///< Takes outward normals along, up to a positive factor.
    T size;
    bool is_mirror;
    bool keeps_normals;  ///< If not, the polygon is squashed too flat for its stored normals.

    [[nodiscard]] GRAZE_INLINE VecLanes<2, T> unit_normals(const VecLanes<2, T>& stored) const {
        const VecLanes<2, T> outward = stored.mapped(cofactors);
        return outward * (Lanes<T>(T(1)) / sqrt(dot(outward, outward)));
    }
};

/// A polygon of up to `Capacity` corners, along the world's axes and relative to its center. Side i joins corner i to
/// the next, and spare lanes repeat earlier ones.
///
/// With the capacity of one block it has no loops. Most polygons fit that, and do not pay for the rest.
template <std::floating_point T, std::size_t Capacity = lane_count>
class SimdPolygon {
    static constexpr bool is_small = Capacity == lane_count;

public:
    /// A number for each side, from which to pick the greatest.
    struct SideValues {
        std::array<T, Capacity> values;

        [[nodiscard]] GRAZE_INLINE Lanes<T> block(std::size_t index) const {
            return Lanes<T>::load(&values[index * lane_count]);
        }

        /// Sets each block to `block_of(index)`, and returns the greatest in each lane.
        GRAZE_INLINE Lanes<T> fill(const SimdPolygon& polygon, const auto& block_of) {
            Lanes<T> greatest = block_of(std::size_t{0});
            greatest.store(values.data());
            polygon.for_each_later_block([&](std::size_t i) GRAZE_INLINE_LAMBDA {
                const Lanes<T> next = block_of(i);
                next.store(&values[i * lane_count]);
                greatest = max(greatest, next);
            });
            return greatest;
        }

        /// A bit for each side that has `value`, of one word's worth from `first` on.
        [[nodiscard]] GRAZE_INLINE std::uint64_t sides_with(const SimdPolygon& polygon, const Lanes<T>& value,
                                                            std::size_t first = 0) const {
            std::uint64_t sides = 0;
            const auto add = [&](std::size_t i) GRAZE_INLINE_LAMBDA {
                sides |= std::uint64_t{(block(i) == value).bits()} << (i * lane_count - first);
            };
            if (first == 0 && polygon.count() <= 2 * lane_count) {
                add(0);
                if (!is_small && polygon.count() > lane_count) add(1);
            } else if constexpr (!is_small) {
                const std::size_t end = std::min(polygon.count(), first + sides_per_word);
                for (std::size_t i = first / lane_count; i * lane_count < end; ++i) add(i);
            }
            return sides;
        }

        /// The first side that has the greatest of `greatest`. Only with a NaN is there none, and then it is side 0.
        [[nodiscard]] GRAZE_INLINE std::size_t best_side(const SimdPolygon& polygon, const Lanes<T>& greatest) const {
            const Lanes<T> best = horizontal_max(greatest);
            if constexpr (is_small) return first_lane(block(0) == best);
            for (std::size_t first = 0; first < polygon.count(); first += sides_per_word) {
                if (const std::uint64_t sides = sides_with(polygon, best, first); sides != 0) [[likely]]
                    return first + static_cast<std::size_t>(std::countr_zero(sides));
            }
            return 0;
        }
    };

    /// False for a hull that is a point or has too many corners.
    [[nodiscard]] GRAZE_INLINE static bool fits(const ConvexProxy<2, T>& proxy) {
        return proxy.kind != CoreKind::Hull || (proxy.hull().face_count > 0 && proxy.hull().face_count <= Capacity);
    }

    /// The proxy must fit. False for a core that is no polygon, has a side without a direction, or is squashed too flat
    /// for its stored normals.
    [[nodiscard]] GRAZE_INLINE bool load(const ConvexProxy<2, T>& proxy) {
        is_clockwise_ = false;
        if (proxy.kind == CoreKind::Box) return load_box(proxy);
        if (proxy.kind == CoreKind::Hull) return load_hull(proxy);
        const bool is_triangle = proxy.kind == CoreKind::Triangle;
        return (is_triangle || proxy.kind == CoreKind::Segment) &&
               load_simplex(proxy.axes[0], proxy.axes[1], is_triangle);
    }

    [[nodiscard]] GRAZE_INLINE std::size_t count() const { return count_; }
    [[nodiscard]] GRAZE_INLINE std::size_t block_count() const {
        return is_small ? 1 : padded_to_lanes(count_) / lane_count;
    }
    [[nodiscard]] GRAZE_INLINE VecLanes<2, T> corners(std::size_t block = 0) const { return corners_.block(block); }
    [[nodiscard]] GRAZE_INLINE VecLanes<2, T> normals(std::size_t block = 0) const { return normals_.block(block); }
    [[nodiscard]] const Vec<2, T>& center() const { return center_; }  ///< Relative to the proxy's origin.
    [[nodiscard]] T size() const { return size_; }                     ///< About the largest coordinate.

    [[nodiscard]] GRAZE_INLINE Side<T> side(std::size_t index) const {
        std::size_t from = index;
        std::size_t to = (index + 1) * static_cast<std::size_t>(index + 1 < count_);
        if (is_clockwise_) [[unlikely]]
            std::swap(from, to);
        return {corners_.get(from), corners_.get(to), normals_.get(index), id(from), id(to)};
    }

    /// The side that looks most nearly along `direction`.
    [[nodiscard]] GRAZE_INLINE std::size_t facing(const Vec<2, T>& direction) const {
        SideValues alignments;
        const Lanes<T> best = alignments.fill(*this, [&](std::size_t block) GRAZE_INLINE_LAMBDA {
            return dot(normals(block), VecLanes<2, T>(direction));
        });
        return alignments.best_side(*this, best);
    }

    /// The first side whose normal is `normal` but for rounding, or `no_side`.
    [[nodiscard]] GRAZE_INLINE std::size_t side_with(const Vec<2, T>& normal) const {
        for (std::size_t block = 0; block < block_count(); ++block) {
            const VecLanes<2, T> error = normals(block) - normal;
            const LaneMask<T> matches = abs(error.x) + abs(error.y) <= tolerance::epsilon<T>;
            if (matches.bits() != 0) return block * lane_count + first_lane(matches);
        }
        return no_side;
    }

    /// The side that `point` lies furthest in front of. `beyond` tells if that is by more than `limit`, sooner than the
    /// gap itself is known.
    [[nodiscard]] GRAZE_INLINE SideGap<T> widest_gap_to(const Vec<2, T>& point, T limit, bool& beyond) const {
        SideValues gaps;
        const Lanes<T> widest = gaps.fill(*this, [&](std::size_t block) GRAZE_INLINE_LAMBDA {
            return dot(normals(block), VecLanes<2, T>(point) - corners(block));
        });
        const std::size_t index = gaps.best_side(*this, widest);
        beyond = (widest > limit).bits() != 0;
        return {index, gaps.values[index]};
    }

    /// For each side of a block, how far in front of it all of `other` lies, when that has its center at `offset`.
    [[nodiscard]] GRAZE_INLINE Lanes<T> gaps_to(const SimdPolygon& other, const Vec<2, T>& offset,
                                                std::size_t block = 0) const {
        const VecLanes<2, T> outward = normals(block);
        Lanes<T> least = other.least_of_four(outward, 0, 1);
        // Boxes and triangles, the commonest polygons, stop at four corners.
        if (other.count_ > 4) least = min(least, other.least_of_four(outward, 4, 1));
        if constexpr (!is_small) {
            for (std::size_t i = lane_count; i < other.count_; ++i)
                least = min(least, dot(outward, VecLanes<2, T>(other.corners_.get(i))));
        }
        return least + dot(outward, VecLanes<2, T>(offset) - corners(block));
    }

    /// The least projection of a corner on `direction`.
    [[nodiscard]] GRAZE_INLINE T least_along(const Vec<2, T>& direction) const {
        Lanes<T> least = unbounded<T>;
        for_each_block([&](std::size_t block)
                           GRAZE_INLINE_LAMBDA { least = min(least, dot(corners(block), VecLanes<2, T>(direction))); });
        return horizontal_min(least).first();
    }

    /// Upper bounds of `gaps_to`, from eight evenly spread corners of `other`, which must have that many.
    [[nodiscard]] GRAZE_INLINE Lanes<T> gap_bounds_to(const SimdPolygon& other, const Vec<2, T>& offset,
                                                      std::size_t block) const {
        const VecLanes<2, T> outward = normals(block);
        const std::size_t step = other.count_ / 8;
        return min(other.least_of_four(outward, 0, step), other.least_of_four(outward, other.count_ / 2, step)) +
               dot(outward, VecLanes<2, T>(offset) - corners(block));
    }

    /// Whether no corner lies more than `slack` beyond `point` along `direction`.
    [[nodiscard]] GRAZE_INLINE bool ends_at(const Vec<2, T>& point, const Vec<2, T>& direction, T slack) const {
        unsigned beyond = 0;
        for_each_block([&](std::size_t block) GRAZE_INLINE_LAMBDA {
            beyond |= (dot(corners(block) - point, VecLanes<2, T>(direction)) > slack).bits();
        });
        return beyond == 0;
    }

private:
    struct Vectors {
        std::array<T, Capacity> x;
        std::array<T, Capacity> y;

        [[nodiscard]] GRAZE_INLINE Vec<2, T> get(std::size_t index) const { return {x[index], y[index]}; }

        [[nodiscard]] GRAZE_INLINE VecLanes<2, T> block(std::size_t index) const {
            return {Lanes<T>::load(&x[index * lane_count]), Lanes<T>::load(&y[index * lane_count])};
        }

        GRAZE_INLINE void set_block(std::size_t index, const VecLanes<2, T>& values) {
            values.x.store(&x[index * lane_count]);
            values.y.store(&y[index * lane_count]);
        }
    };

    /// The second block stands outside the loop, whose overhead would be a large part of the cost of two.
    GRAZE_INLINE void for_each_later_block(const auto& visit) const {
        if constexpr (!is_small) {
            if (count_ <= lane_count) return;
            visit(std::size_t{1});
            if (count_ <= 2 * lane_count) [[likely]]
                return;
            for (std::size_t block = 2; block * lane_count < count_; ++block) visit(block);
        }
    }

    GRAZE_INLINE void for_each_block(const auto& visit) const {
        visit(std::size_t{0});
        for_each_later_block(visit);
    }

    /// A corner's id as a `FaceCorner`.
    [[nodiscard]] GRAZE_INLINE std::uint32_t id(std::size_t corner) const {
        return is_small || corner < lane_count ? ids_ >> 4 * corner & 7U : static_cast<std::uint32_t>(corner);
    }

    /// Along each direction, the least projection of four corners that are `step` apart.
    [[nodiscard]] GRAZE_INLINE Lanes<T> least_of_four(const VecLanes<2, T>& directions, std::size_t first,
                                                      std::size_t step) const {
        const auto reach = [&](std::size_t i) GRAZE_INLINE_LAMBDA {
            return dot(directions, VecLanes<2, T>(corners_.get(first + i * step)));
        };
        return min(min(reach(0), reach(1)), min(reach(2), reach(3)));
    }

    GRAZE_INLINE void set_block(std::size_t block, const VecLanes<2, T>& positions, const VecLanes<2, T>& outward) {
        corners_.set_block(block, positions);
        normals_.set_block(block, outward);
    }

    GRAZE_INLINE bool load_box(const ConvexProxy<2, T>& box) {
        center_ = {};
        count_ = 4;
        // A box's corner has a bit for each axis on whose positive side it lies, as in `box_face`.
        ids_ = 0x2310;
        const VecLanes<2, T> positions(pattern<T, -1, 1, 1, -1, -1, 1, 1, -1>() * box.half_extents.x,
                                       pattern<T, -1, -1, 1, 1, -1, -1, 1, 1>() * box.half_extents.y);
        const VecLanes<2, T> outward(pattern<T, 0, 1, 0, -1, 0, 1, 0, -1>(), pattern<T, -1, 0, 1, 0, -1, 0, 1, 0>());
        return load_mapped(
            box, box.half_extents, [&](std::size_t /*block*/) GRAZE_INLINE_LAMBDA { return positions; },
            [&](std::size_t /*block*/) GRAZE_INLINE_LAMBDA { return outward; });
    }

    GRAZE_INLINE bool load_hull(const ConvexProxy<2, T>& proxy) {
        const Polytope<2, T>& hull = proxy.hull();
        const Vec<2, T> center = hull.bounds.center();
        center_ = math::multiply(proxy.axes, center);
        count_ = hull.face_count;
        ids_ = 0x76543210;
        return load_mapped(
            proxy, hull.bounds.max - center,
            [&](std::size_t block) GRAZE_INLINE_LAMBDA { return VecLanes<2, T>(hull.vertex_blocks[block]) - center; },
            [&](std::size_t block) GRAZE_INLINE_LAMBDA { return VecLanes<2, T>(hull.normal_blocks[block]); });
    }

    /// Takes the blocks of corners and normals from the core's own frame, in which it has `half_extents`.
    GRAZE_INLINE bool load_mapped(const ConvexProxy<2, T>& proxy, const Vec<2, T>& half_extents,
                                  const auto& local_corners, const auto& local_normals) {
        const Mat<2, T> axes(copy_of(proxy.axes[0]), copy_of(proxy.axes[1]));
        if (!proxy.rigid) [[unlikely]] {
            for_each_block([&](std::size_t block)
                               GRAZE_INLINE_LAMBDA { set_block(block, local_corners(block), local_normals(block)); });
            return stretch(axes[0], axes[1], half_extents);
        }
        for_each_block([&](std::size_t block) GRAZE_INLINE_LAMBDA {
            set_block(block, local_corners(block).mapped(axes), local_normals(block).mapped(axes));
        });
        size_ = math::max_component(half_extents);
        return true;
    }

    /// Applies the map with the columns `x` and `y`, which is no rotation, to a polygon of `half_extents`.
    GRAZE_OWN_COPY GRAZE_KERNEL bool stretch(Vec<2, T> x, Vec<2, T> y, Vec<2, T> half_extents) {
        const PolygonStretch<T> map(Mat<2, T>(x, y), half_extents);
        if (!map.keeps_normals) return false;
        size_ = map.size;
        is_clockwise_ = map.is_mirror;
        for (std::size_t block = 0; block < block_count(); ++block)
            set_block(block, corners(block).mapped(map.axes), map.unit_normals(normals(block)));
        return true;
    }

    /// A segment is a triangle whose last corner is its first.
    GRAZE_OWN_COPY GRAZE_NOINLINE bool load_simplex(Vec<2, T> second, Vec<2, T> third, bool is_triangle) {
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
        set_block(0, starts - center_, VecLanes<2, T>(edges.y, -edges.x) * (Lanes<T>(T(1)) / sqrt(squares)));
        count_ = is_triangle ? 3 : 2;
        ids_ = clockwise ? 0x120 : 0x210;
        return true;
    }

    // All are set by `load`.
    alignas(32) Vectors corners_;
    Vectors normals_;
    Vec<2, T> center_;
    T size_;
    std::uint32_t count_;
    std::uint32_t ids_;  // Four bits for each corner of the first block.
    bool is_clockwise_;  // As in a mirror.
};

/// Any polygon that the SAT takes.
template <std::floating_point T>
using LargePolygon = SimdPolygon<T, max_sat_corners<T>>;

}  // namespace GRAZE_NAMESPACE::detail
