#pragma once

// The ray tests that a mesh runs on eight boxes or triangles at once.
//
// The triangle test is the watertight one of ray_triangle.hpp, in two stages. SIMD arithmetic finds the candidates and
// the time of each well-conditioned hit. The few that are left go to the exact scalar test.

#include <array>
#include <cstddef>
#include <graze/detail/bvh/probes.hpp>
#include <graze/detail/geometry/ray_triangle.hpp>
#include <graze/detail/simd/vec_lanes.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Up to eight triangles, as nine rows of `count` coordinates, `stride` apart. Lanes past `count` read whatever
/// follows.
template <Scalar T>
struct TriangleRows {
    const T* rows;
    std::size_t count;
    std::size_t stride;

    [[nodiscard]] GRAZE_INLINE unsigned lanes() const { return (1U << count) - 1; }

    [[nodiscard]] GRAZE_INLINE const T* row(std::size_t corner, std::size_t axis) const {
        return rows + (corner * 3 + axis) * stride;
    }

    [[nodiscard]] GRAZE_INLINE TriangleCorners<T> corners(std::size_t lane) const {
        const auto corner = [&](std::size_t i) { return Vec<3, T>(row(i, 0)[lane], row(i, 1)[lane], row(i, 2)[lane]); };
        return {corner(0), corner(1), corner(2)};
    }
};

inline namespace GRAZE_ISA {

/// The slab test for a ray that is `padding` thick on each axis. The padding covers all rounding, here and in the
/// triangle test, so each plane takes one multiply-add.
template <std::floating_point T>
class ThickRayProbe {
public:
    GRAZE_INLINE ThickRayProbe(const Ray<3, T>& ray, const Vec<3, T>& padding) {
        // All usual speeds share one unit, so that the divisions need not wait for it.
        T slowest = least_usual_speed * floor_fraction;
        if (const T speed = math::max_abs(ray.direction); speed < least_usual_speed || speed > T(1) / least_usual_speed)
            [[unlikely]] {
            slowest = floor_of(speed);
            unit_ = TimeUnit<T>(slowest);
        }
        GRAZE_UNROLL
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const T speed = at(ray.direction, axis);
            const Lanes<T> inverse_speed =
                copysign(Lanes<T>(unit_.inverse), speed) / max(abs(Lanes<T>(speed)), slowest);
            const Lanes<T> lead = copysign(Lanes<T>(at(padding, axis)), speed);
            const std::size_t flip = std::signbit(speed) ? 3 : 0;
            slabs_[axis] = {inverse_speed, (at(ray.origin, axis) + lead) * inverse_speed,
                            (at(ray.origin, axis) - lead) * inverse_speed};
            entry_planes_[axis] = axis + flip;
            exit_planes_[axis] = axis + 3 - flip;
        }
    }

    [[nodiscard]] GRAZE_INLINE unsigned operator()(const BoxBlock<3, T>& block, T limit, Lanes<T>& keys) const {
        const Lanes<T> last = in_own_unit(limit);
        const unsigned hits = meets(block, last, keys);
        keys = key_of(keys, last);
        return hits;
    }

    [[nodiscard]] GRAZE_INLINE T in_own_unit(T time) const { return time * unit_.inverse; }

    [[nodiscard]] GRAZE_INLINE unsigned meets(const BoxBlock<3, T>& block, const Lanes<T>& last, Lanes<T>& keys) const {
        keys = max(max(entry(block, 0), entry(block, 1)), max(entry(block, 2), T(0)));
        return (keys <= min(min(exit(block, 0), exit(block, 1)), min(exit(block, 2), last))).bits();
    }

    /// When the ray enters the boxes' slabs along one axis, and when it leaves them, in its own unit.
    [[nodiscard]] GRAZE_INLINE Lanes<T> entry(const BoxBlock<3, T>& block, std::size_t axis) const {
        return block.row(entry_planes_[axis]) * slabs_[axis].inverse_speed - slabs_[axis].front;
    }
    [[nodiscard]] GRAZE_INLINE Lanes<T> exit(const BoxBlock<3, T>& block, std::size_t axis) const {
        return block.row(exit_planes_[axis]) * slabs_[axis].inverse_speed - slabs_[axis].back;
    }

    [[nodiscard]] GRAZE_INLINE Lanes<T> key_of(const Lanes<T>& own_time, const Lanes<T>& last) const {
        return min(own_time, last) * unit_.length;
    }

    /// A floor on each component keeps the reciprocals finite. It bends the ray by far less than the padding over its
    /// whole length.
    [[nodiscard]] GRAZE_INLINE static T floor_of(T speed) {
        return math::max(speed * floor_fraction, TimeUnit<T>::least_speed);
    }

    struct Slab {
        Lanes<T> inverse_speed;
        Lanes<T> front;
        Lanes<T> back;
    };

private:
    static constexpr T floor_fraction = tolerance::epsilon<T> / 64;
    static constexpr T least_usual_speed = T(0x1p-12);

    TimeUnit<T> unit_{least_usual_speed * floor_fraction};
    std::array<Slab, 3> slabs_;
    std::array<std::size_t, 3> entry_planes_;
    std::array<std::size_t, 3> exit_planes_;
};

template <Scalar T>
[[nodiscard]] GRAZE_INLINE auto thick_ray_probe(const Ray<3, T>& ray, T padding) {
    if constexpr (std::floating_point<T>) return ThickRayProbe<T>(ray, Vec<3, T>(padding));
    else return CastProbe<3, T>(Aabb<3, T>::around(ray.origin, Vec<3, T>(padding)), ray.direction);
}

/// When the ray meets the planes of sheared triangles. Returns the lanes in which plain arithmetic is good enough: the
/// weights have not cancelled too far, as in a slanting sliver, and the ray starts clear of the plane.
template <std::floating_point T>
GRAZE_INLINE unsigned fast_hit_times(const VecLanes<3, T>& a, const VecLanes<3, T>& b, const VecLanes<3, T>& c, T speed,
                                     std::array<T, lane_count>& times) {
    // The error of the depth is that of the weights, `largest / sum` roundings, times the triangle's range of depth. It
    // may come to this many roundings of the depth itself.
    constexpr T max_amplification = T(8);
    // A floor on that range, relative to the depth, so that weights that are all rounding never pass.
    constexpr T min_slant = T(1) / 128;
    // A hit nearer than this, relative to the depth, may have the wrong sign.
    constexpr T min_clearance = T(256) * tolerance::epsilon<T>;
    const Lanes<T> weight_b = c.x * a.y - c.y * a.x;
    const Lanes<T> weight_c = a.x * b.y - a.y * b.x;
    const Lanes<T> sum = (b.x * c.y - b.y * c.x) + (weight_b + weight_c);
    const Lanes<T> largest = max(max(abs(a.x * b.y), abs(b.x * c.y)), max(abs(c.x * a.y), tolerance::resolution<T>));
    const Lanes<T> depth = max(max(abs(a.z), abs(b.z)), abs(c.z));
    const Lanes<T> slant = max(max(abs(b.z - a.z), abs(c.z - a.z)), depth * min_slant);
    const auto is_accurate = largest * slant < abs(sum) * depth * max_amplification;
    const Lanes<T> divisor = select(is_accurate, sum * speed, T(1));
    const Lanes<T> t = a.z / speed + (weight_b * (b.z - a.z) + weight_c * (c.z - a.z)) / divisor;
    t.store(times.data());
    return (is_accurate & (abs(t * speed) > depth * min_clearance)).bits();
}

/// Calls `visit(lane, t)` for the triangles that the ray may meet; t is negative where it does not.
template <Scalar T>
GRAZE_INLINE void ray_cast_triangles(const TriangleRows<T>& triangles, const RayShear<T>& shear,
                                     std::invocable<unsigned, T> auto&& visit) {
    const std::array<const T*, 3> rows{triangles.row(0, shear.axes[0]), triangles.row(0, shear.axes[1]),
                                       triangles.row(0, shear.axes[2])};
    const auto sheared = [&](std::size_t corner) GRAZE_INLINE_LAMBDA {
        const auto load = [&](std::size_t axis) GRAZE_INLINE_LAMBDA {
            return Lanes<T>::load(rows[axis] + corner * 3 * triangles.stride);
        };
        const auto [x, y, z] = shear(load(0), load(1), load(2));
        return VecLanes<3, T>(x, y, z);
    };
    const VecLanes<3, T> a = sheared(0);
    const VecLanes<3, T> b = sheared(1);
    const VecLanes<3, T> c = sheared(2);
    // Rounding keeps the order of two products, so comparing them loses no hit; and a comparison cannot be fused.
    const auto left = (a.x * b.y >= a.y * b.x) & (b.x * c.y >= b.y * c.x) & (c.x * a.y >= c.y * a.x);
    const auto right = (a.x * b.y <= a.y * b.x) & (b.x * c.y <= b.y * c.x) & (c.x * a.y <= c.y * a.x);
    unsigned hits = (left | right).bits() & triangles.lanes();
    if (hits == 0) return;

    std::array<T, lane_count> times{};
    unsigned accurate = 0;
    if constexpr (std::floating_point<T>) accurate = fast_hit_times(a, b, c, shear.speed, times);
    while (hits != 0) {
        const unsigned lane = pop_lane(hits);
        if ((accurate >> lane & 1U) != 0) [[likely]]
            visit(lane, times[lane]);
        else visit(lane, crossing_time(shear, triangles.corners(lane)));
    }
}

/// Eight triangles in registers.
template <Scalar T>
struct TriangleLanes {
    VecLanes<3, T> a;
    VecLanes<3, T> b;
    VecLanes<3, T> c;

    GRAZE_INLINE explicit TriangleLanes(const TriangleRows<T>& rows)
        : a(load(rows, 0)), b(load(rows, 1)), c(load(rows, 2)) {}

    /// The block's items are left unset.
    GRAZE_INLINE void store_bounds(BoxBlock<3, T>& block) const {
        const auto store = [&](std::size_t axis, const Lanes<T>& p, const Lanes<T>& q, const Lanes<T>& r) {
            min(min(p, q), r).store(block.planes[axis].data());
            max(max(p, q), r).store(block.planes[3 + axis].data());
        };
        store(0, a.x, b.x, c.x);
        store(1, a.y, b.y, c.y);
        store(2, a.z, b.z, c.z);
    }

private:
    GRAZE_INLINE static VecLanes<3, T> load(const TriangleRows<T>& rows, std::size_t corner) {
        return {Lanes<T>::load(rows.row(corner, 0)), Lanes<T>::load(rows.row(corner, 1)),
                Lanes<T>::load(rows.row(corner, 2))};
    }
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
