#pragma once

// The separating axes that the rim of a cylinder adds to those of polytopes: against an edge, and against another rim.
// They are only candidates. The caller measures each against the whole shapes, so a poor one does no harm.

#include <array>
#include <graze/detail/simd/lane_tools.hpp>
#include <graze/math/tolerance.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Vectors whose square is less than this have no direction.
template <std::floating_point T>
inline constexpr T least_axis_square = std::numeric_limits<T>::min() / tolerance::epsilon<T>;

/// Each vector at unit length. One that has no direction stays shorter.
template <int N, std::floating_point T>
[[nodiscard]] GRAZE_INLINE VecLanes<N, T> unit_lanes(const VecLanes<N, T>& v) {
    return v * (Lanes<T>(T(1)) / sqrt(max(dot(v, v), least_axis_square<T>)));
}

/// The common normals of eight lines and eight rims.
///
///            p  /  n           Seen along its line, a rim is an ellipse with the half axes r and r c, where c is the
///        ____ ./               cosine between the line and the cylinder's axis. The line is a point p = (x, y), with y
///     .-'     `-.              towards the outside of the cap. A normal n = (v, 1) of the ellipse passes through p if
///    (     +     )
///     `-._____.-'                  r (1 - c^2) v / sqrt(c^2 + v^2) + y v = x
///
/// For x >= 0 the gap is widest at the first root with v >= 0, if there is one. The left side is concave there, so
/// Newton's method cannot pass that root from below, and it lands below it from above.
template <std::floating_point T>
class RimEdgeAxes {
public:
    /// `direction` is along the line, and `cap_normal` leads out of the cap; both have unit length. `offset` is from
    /// the center of the rim to any point of the line.
    GRAZE_INLINE RimEdgeAxes(const VecLanes<3, T>& direction, const VecLanes<3, T>& offset,
                             const VecLanes<3, T>& cap_normal, const Lanes<T>& radius)
        : major_(unit_lanes(cross(direction, cap_normal))), minor_(cross(major_, direction)) {
        const Lanes<T> x = dot(offset, major_);
        const Lanes<T> y = dot(offset, minor_);
        const Lanes<T> sine = dot(minor_, cap_normal);
        const Lanes<T> focal = sine * sine * radius;
        major_ = major_ * copysign(Lanes<T>(T(1)), x);
        // Without units, the cubes below stay in range for shapes of any size.
        const Lanes<T> scale = Lanes<T>(T(1)) / (abs(x) + abs(y) + focal + tolerance::resolution<T>);
        x_ = abs(x) * scale;
        y_ = y * scale;
        focal_ = focal * scale;
        const Lanes<T> cosine = max(abs(dot(direction, cap_normal)), epsilon);
        cosine_squared_ = cosine * cosine;

        // The first term is less than its limit, and than its tangent at 0. Each gives a bound on the root.
        least_ =
            min(max(x_ * cosine / max(focal_ + y_ * cosine, least_divisor), (x_ - focal_) / max(y_, least_divisor)),
                steepest);
        // A rim that rests on an edge is seen almost flat, and then the first term alone all but gives the root.
        const Lanes<T> room = (focal_ - x_) * (focal_ + x_);
        v_ = select(room > T(0), x_ * cosine / sqrt(max(room, least_divisor)), least_);
    }

    /// One step of Newton's method. Returns the lanes that need another.
    GRAZE_INLINE LaneMask<T> refine() {
        const Lanes<T> square = cosine_squared_ + v_ * v_;
        const Lanes<T> cube = square * sqrt(square);
        const Lanes<T> slope = focal_ * cosine_squared_ + y_ * cube;
        // Where the left side has stopped rising, there is no root.
        const LaneMask<T> rises = slope > T(0);
        const Lanes<T> next = (x_ * cube - focal_ * v_ * v_ * v_) / select(rises, slope, T(1));
        const Lanes<T> before = v_;
        v_ = select(rises, min(max(next, least_), steepest), v_);
        // The error that is left is about the square of the step.
        return (v_ - before) * (v_ - before) > square * epsilon;
    }

    [[nodiscard]] GRAZE_INLINE VecLanes<3, T> axes() const { return major_ * v_ + minor_; }

private:
    static constexpr T epsilon = tolerance::epsilon<T>;
    static constexpr T least_divisor = epsilon * epsilon;
    static constexpr T steepest = T(1) / epsilon;  // Beyond this, the normal is the major axis but for rounding.

    VecLanes<3, T> major_;
    VecLanes<3, T> minor_;
    Lanes<T> x_;
    Lanes<T> y_;
    Lanes<T> focal_;  ///< r (1 - c^2)
    Lanes<T> cosine_squared_;
    Lanes<T> least_;
    Lanes<T> v_;
};

/// Takes several blocks to their roots together, so that their divisions overlap.
template <std::floating_point T, std::size_t Count>
GRAZE_INLINE void refine_all(std::array<RimEdgeAxes<T>, Count>& blocks) {
    constexpr int max_steps = 24;  // Most roots take three. One near the tip of a flat ellipse may take a dozen.
    for (int step = 0; step < max_steps; ++step) {
        unsigned unsettled = 0;
        for (RimEdgeAxes<T>& block : blocks) unsettled |= block.refine().bits();
        if (unsettled == 0) return;
    }
}

/// The common normals of eight pairs of rims, near where they cross.
///
/// Those of two circles are the roots of a polynomial of degree eight, which
/// rounding spoils just where caps lie flat on each other. So this is a local
/// search. Seen along the sum of the caps' normals, both rims are squeezed alike, and where they cross is a question
/// about two circles in a plane. For rims that touch that is the answer, and Newton's method goes on from there.
template <std::floating_point T>
class RimRimAxes {
public:
    /// Both normals have unit length and point from `a` to `b`, and `hinge` is a unit vector square to both. `offset`
    /// is from the center of `a` to that of `b`. The search starts where the rims would cross at the offset `guess`.
    GRAZE_INLINE RimRimAxes(const VecLanes<3, T>& normal_a, T radius_a, const VecLanes<3, T>& normal_b, T radius_b,
                            const VecLanes<3, T>& hinge, const VecLanes<3, T>& offset, const VecLanes<3, T>& guess)
        : normal_a_(normal_a),
          normal_b_(normal_b),
          offset_(offset),
          spoke_a_(cross(hinge, normal_a)),
          spoke_b_(cross(hinge, normal_b)),
          radius_a_(radius_a),
          radius_b_(radius_b) {
        const Lanes<T> squeeze = max(dot(normal_a, normal_b) + T(1), tolerance::epsilon<T>);
        const VecLanes<2, T> between(dot(guess, spoke_a_ + spoke_b_) / squeeze, dot(guess, hinge));
        const Lanes<T> square = max(dot(between, between), least_axis_square<T>);
        const Lanes<T> inverse = Lanes<T>(T(1)) / sqrt(square);
        const VecLanes<2, T> toward = between * inverse;
        const Lanes<T> chord = (square + (radius_a - radius_b) * (radius_a + radius_b)) * inverse * half<T>;
        const Lanes<T> along = min(max(chord, -radius_a), radius_a);
        // Of the two crossings, this is the one at which the rims are deeper in each other.
        const Lanes<T> across =
            copysign(sqrt((radius_a - along) * (radius_a + along)), dot(spoke_a_, normal_b) * toward.y);
        const VecLanes<2, T> on_a(toward.x * along + toward.y * across, toward.y * along - toward.x * across);
        const VecLanes<2, T> on_b = between - on_a;
        spoke_a_ = unit_lanes(spoke_a_ * on_a.x + hinge * on_a.y);
        spoke_b_ = unit_lanes(spoke_b_ * on_b.x + hinge * on_b.y);
    }

    /// One step of Newton's method on the two angles, towards points whose link is square to both tangents.
    GRAZE_INLINE void refine() {
        const VecLanes<3, T> tangent_a = cross(normal_a_, spoke_a_);
        const VecLanes<3, T> tangent_b = cross(normal_b_, spoke_b_);
        const VecLanes<3, T> normal = cross(tangent_a, tangent_b);
        const VecLanes<3, T> link = links();
        const Lanes<T> cosine = dot(tangent_a, tangent_b);
        const Lanes<T> error_a = dot(link, tangent_a);
        const Lanes<T> error_b = dot(link, tangent_b);
        const Lanes<T> out_a = dot(link, spoke_a_);
        const Lanes<T> out_b = dot(link, spoke_b_);
        // The squared sine comes from the cross product, since 1 - cosine^2 cancels for rims that almost coincide.
        const Lanes<T> determinant =
            dot(normal, normal) * (radius_a_ * radius_b_) + out_b * radius_a_ + out_a * (out_b + radius_b_);
        const auto turn = [&](const Lanes<T>& numerator) GRAZE_INLINE_LAMBDA {
            constexpr T max_turn = half<T>;  // Radians. Beyond that a tangent says little about its rim.
            // The determinant is negative near a saddle of the gap, and without its sign the step leads away from that.
            return numerator / max(max(abs(determinant), abs(numerator) * (T(1) / max_turn)), least_axis_square<T>);
        };
        spoke_a_ = unit_lanes(spoke_a_ + tangent_a * turn(error_a * out_b + (error_a - cosine * error_b) * radius_b_));
        spoke_b_ = unit_lanes(spoke_b_ + tangent_b * turn(error_b * out_a + (error_b - cosine * error_a) * radius_a_));
    }

    /// Square to both tangents. These are precise where the rims touch, but vanish where the tangents are parallel.
    [[nodiscard]] GRAZE_INLINE VecLanes<3, T> axes() const {
        return cross(cross(normal_a_, spoke_a_), cross(normal_b_, spoke_b_));
    }

    /// From the point of `a` to that of `b`. These are the axes for rims that are apart.
    [[nodiscard]] GRAZE_INLINE VecLanes<3, T> links() const {
        return offset_ - (spoke_a_ * radius_a_ + spoke_b_ * radius_b_);
    }

private:
    VecLanes<3, T> normal_a_;
    VecLanes<3, T> normal_b_;
    VecLanes<3, T> offset_;
    VecLanes<3, T> spoke_a_;  ///< To the point of `a` from its center.
    VecLanes<3, T> spoke_b_;  ///< From the point of `b` to its center.
    T radius_a_;
    T radius_b_;
};

}  // namespace GRAZE_NAMESPACE::detail
