#pragma once

// Eight manifolds that share no dynamic body, laid out for lanes.
//
// A manifold has its own coordinates: how fast the bodies part along its normal, tilt over its tangents, slip along
// those, and twist about the normal. One symmetric matrix says how an impulse in each changes them all. So a pass reads
// the two bodies once, solves all points and the friction in those few numbers, and writes the bodies once.
//
// Impulses are scaled by the sum of the inverse masses, which makes them velocities and keeps `Fixed` in range.

#include <graze/detail/solver/twist.hpp>
#include <graze/queries/results.hpp>

namespace GRAZE_NAMESPACE::detail {

/// `Fixed` has no vector units, so it would only pay for the empty lanes.
template <Scalar T>
inline constexpr std::size_t block_width = std::same_as<T, Fixed> ? 1 : 8;

/// The places of the coordinates.
template <int N>
struct Coordinates {
    static constexpr std::size_t linear = N;
    static constexpr std::size_t angular = N == 2 ? 1 : 3;
    static constexpr std::size_t count = linear + angular;
    static constexpr std::size_t tangents = N - 1;

    static constexpr std::size_t normal = 0;
    static constexpr std::size_t tilt = 1;
    static constexpr std::size_t slip = N;
    static constexpr std::size_t twist = 5;  ///< In 3D only.

    /// In a symmetric matrix that is stored as a triangle.
    static constexpr std::size_t cell(std::size_t i, std::size_t j) {
        return i < j ? j * (j + 1) / 2 + i : i * (i + 1) / 2 + j;
    }
    static constexpr std::size_t cells(std::size_t size) { return size * (size + 1) / 2; }
};

/// A twist as plain numbers, the linear ones first, padded so that it loads in fours.
template <int N, Scalar T>
struct alignas(16) TwistRow {
    static constexpr std::size_t size = N == 2 ? 4 : 8;

    std::array<T, size> values{};

    [[nodiscard]] GRAZE_INLINE static TwistRow of(const Twist<N, T>& twist) {
        if constexpr (N == 2) return {{twist.linear.x, twist.linear.y, twist.angular}};
        else
            return {
                {twist.linear.x, twist.linear.y, twist.linear.z, twist.angular.x, twist.angular.y, twist.angular.z}};
    }

    [[nodiscard]] GRAZE_INLINE Twist<N, T> twist() const {
        if constexpr (N == 2) return {{values[0], values[1]}, values[2]};
        else return {{values[0], values[1], values[2]}, {values[3], values[4], values[5]}};
    }
};

/// What a block has besides its numbers. The masks have a bit for each lane.
struct BlockNotes {
    std::uint32_t point_count;  ///< The most in any lane.
    std::uint32_t first_impact;
    unsigned used;
    unsigned touching;
    unsigned anchored;  ///< Their side `a` is not dynamic.
    unsigned sunk;      ///< They are anchored, and will end the step too deep.
    unsigned lodged;    ///< They overlap by 1/32 of the thinner body, or more.
    unsigned wanted;    ///< They need the stage at hand.
    bool is_idle;       ///< No lane has any impulse.
    bool has_drive;
    bool has_rolling;
    bool is_elastic;
    bool is_pressed;
};

template <int N, Scalar T>
struct ManifoldBlock : BlockNotes {
    using C = Coordinates<N>;
    static constexpr std::size_t width = block_width<T>;
    static constexpr std::size_t max_points = Manifold<N, T>::max_points;

    using Column = std::array<T, width>;
    template <std::size_t Count>
    using Columns = std::array<Column, Count>;

    struct Side {
        std::array<std::uint32_t, width> rows;     ///< Row 0 stands for all that is not dynamic.
        std::array<std::uint32_t, width> sources;  ///< The same, counted in scalars.
        std::array<std::uint32_t, width> targets;  ///< Threads share row 0, so these have the block's spare row for it.
        Column share;                              ///< Of the sum of the inverse masses.
        Columns<C::linear> arm;
        Columns<C::cells(C::angular)> inverse_inertia;
    };

    struct Point {
        Columns<C::tangents> offset;  ///< From the manifold's center.
        Column lever;                 ///< The length of that.
        Column gap;                   ///< At the start of the step, less the depth at which its spring is slack.
        Column mass;                  ///< 1 or 0 at first, for whether it exists.
        Column softness;              ///< The inverse of that.
        Column impulse;               ///< In one substep.
    };

    /// A matrix over the tangents.
    struct DiscMass {
        Columns<C::cells(C::tangents)> exact;
        Column safe;  ///< A single mass that never overshoots.
    };

    alignas(width > 1 ? 32 : 8) std::array<Side, 2> sides;
    std::array<Columns<C::linear>, C::linear> frame;  ///< The normal, and then the tangents.
    Columns<C::cells(C::count)> response;
    Columns<C::count> drive;  ///< What platforms and conveyor belts add to the velocities.
    std::array<Point, max_points> points;
    Columns<C::count> grip;   ///< The impulses of friction and rolling resistance in one substep.
    Columns<C::count> total;  ///< Of all impulses in the step.
    DiscMass slip_mass;
    Column twist_mass;
    Column static_friction;
    Column kinetic_friction;
    Column sliding;  ///< 1 or 0.
    Column slip;     ///< How fast it slid in the last pass; 0 if friction held.
    Column earlier_slip;
    Column max_push;
    Column leak;
    Column rolling_lever;
    DiscMass tilt_mass;

    // The passes do not read these.
    std::array<std::uint32_t, width> constraints;
    std::array<std::uint32_t, width> records;
    Columns<C::count> approach;  ///< The velocities before the step.
    Columns<C::linear> moved;    ///< How far the step has parted and tilted it.
    Columns<max_points> targets;
    Columns<max_points> presses;
    Column max_press;
    Column rest_depth;
    Columns<C::linear> center;
    Column mass;  ///< The inverse of the sum of the inverse masses.
    Column restitution;
    Column bounce_speed;
    Column closing;  ///< The acceleration of their approach.
    Column fall;     ///< The speed that side `b` gains in a step.
    Column descent;  ///< The same of a side that is over three times as heavy, and on top; else 0.
    Column slop;
    Column max_depth;
    Column withheld;
};

}  // namespace GRAZE_NAMESPACE::detail
