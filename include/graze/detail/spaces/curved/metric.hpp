#pragma once

// Points, tangents and geodesics of the unit sphere and of the hyperboloid z^2 - x^2 - y^2 = 1.
//
// Both are the vectors of unit length under an inner product: the Euclidean one, or Minkowski's, which negates z. So
// the same formulas serve both. The geodesic from p with the unit tangent v is p cos(s) + v sin(s), with cosh and sinh
// in the hyperbolic plane.

#include <graze/detail/spaces/curved/hyperbolic_functions.hpp>
#include <graze/spaces/curved/curvature.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

/// A point and a unit tangent there.
template <Scalar T>
struct Heading {
    Vec<3, T> point{};
    Vec<3, T> along{};
};

/// The shortest path between two points, with its direction at each end.
template <Scalar T>
struct Geodesic {
    T length{};
    Vec<3, T> at_start{};
    Vec<3, T> at_end{};
};

/// All that differs between the two curvatures. "Sine" and "cosine" are the hyperbolic ones in that plane.
///
/// Far out on the hyperboloid the terms of the inner product cancel. So x and y are taken as the truth, z is worked out
/// from them, and lengths come from sums of squares.
template <Curvature K, Scalar T>
struct Metric {
    using V = Vec<3, T>;
    using Planar = Vec<2, T>;

    static constexpr bool is_sphere = K == Curvature::Spherical;
    static constexpr T sign = T(is_sphere ? 1 : -1);

    /// A hyperbolic step is cut short here: that is out of range from anywhere, and overflows nothing.
    static constexpr T longest_step = T(std::same_as<T, Fixed> ? 11 : 24);

    [[nodiscard]] static T inner(const V& a, const V& b) { return math::dot(a, V(b.x, b.y, b.z * sign)); }

    [[nodiscard]] static math::SinCos<T> sin_cos(T length) {
        if constexpr (is_sphere) return math::sin_cos(length);
        else return sinh_cosh(math::clamp(length, -longest_step, longest_step));
    }

    /// The length with this sine and cosine.
    [[nodiscard]] static T arc(T sine, [[maybe_unused]] T cosine) {
        if constexpr (is_sphere) return math::atan2(sine, cosine);
        else return arc_sinh(sine);
    }

    /// Takes the rounding out of a point.
    [[nodiscard]] static V point(const V& v) {
        if constexpr (is_sphere) return math::normalize(v);
        else return {v.x, v.y, math::length(V(v.x, v.y, T(1)))};
    }

    /// Takes the rounding out of a tangent at `p`.
    [[nodiscard]] static V tangent(const V& p, const V& v) {
        if constexpr (is_sphere) return v - p * math::dot(v, p);
        else return {v.x, v.y, math::dot(Planar(p), Planar(v)) / p.z};
    }

    /// A tangent at `p` as a vector whose ordinary lengths and angles are the true ones.
    [[nodiscard]] static V euclidean([[maybe_unused]] const V& p, const V& v) {
        if constexpr (is_sphere) return v;
        else return V(v.x, v.y, math::cross(Planar(p), Planar(v))) / p.z;
    }

    [[nodiscard]] static T length(const V& p, const V& v) { return math::length(euclidean(p, v)); }
    [[nodiscard]] static T dot(const V& p, const V& u, const V& v) {
        return math::dot(euclidean(p, u), euclidean(p, v));
    }

    /// The unit tangent at `p` along `v`, or some unit tangent if `v` has no direction there.
    [[nodiscard]] static V unit(const V& p, const V& v) {
        if constexpr (is_sphere) {
            const V across = math::normalize(tangent(p, math::rescaled(v)));
            // What is left of a vector normal to the sphere is all rounding, and may still be normal to it.
            const V again = tangent(p, across);
            return math::normalize(math::dot(again, again) > half<T> ? again : math::perpendicular(p));
        } else {
            const V direction(math::normalize_or(Planar(v), Planar(T(1), T(0))) * p.z, T(0));
            return tangent(p, direction / length(p, direction));
        }
    }

    /// A tangent rotated 90 degrees counterclockwise, as seen from outside the sphere or from above.
    [[nodiscard]] static V left(const V& p, const V& v) {
        if constexpr (is_sphere) return math::cross(p, v);
        else return tangent(p, V(-v.y, v.x, T(0)) / p.z - p * euclidean(p, v).z);
    }

    /// Twice the sine of half the distance.
    [[nodiscard]] static T chord(const V& p, const V& q) {
        if constexpr (is_sphere) {
            return math::distance(p, q);
        } else {
            // The law of haversines, about the origin.
            const T out_p = math::length(Planar(p));
            const T out_q = math::length(Planar(q));
            const T radial = ((out_p + p.z) - (out_q + q.z)) / math::sqrt((out_p + p.z) * (out_q + q.z));
            const T angular = math::distance(math::normalize(Planar(p)), math::normalize(Planar(q)));
            return math::length(Planar(radial, math::sqrt(out_p) * math::sqrt(out_q) * angular));
        }
    }

    [[nodiscard]] static T distance(const V& p, const V& q) {
        // The half chord stays accurate for near points, where the arc cosine of the inner product does not.
        return T(2) * arc(chord(p, q) * half<T>, math::length(p + q) * half<T>);
    }

    [[nodiscard]] static Heading<T> advance(const Heading<T>& from, const math::SinCos<T>& step) {
        const V to = point(from.point * step.cos + from.along * step.sin);
        return {to, unit(to, from.along * step.cos - from.point * (sign * step.sin))};
    }

    [[nodiscard]] static Heading<T> advance(const Heading<T>& from, T step) {
        return step == T(0) ? from : advance(from, sin_cos(step));
    }

    /// Between equal or opposite points it takes some direction.
    [[nodiscard]] static Geodesic<T> geodesic(const V& p, const V& q) {
        const T gap = distance(p, q);
        if constexpr (is_sphere) {
            // Both have the same tangent part. The shorter one has lost fewer digits to the part along `p`.
            const V start = unit(p, math::dot(p, q) > T(0) ? q - p : q + p);
            return {gap, start, unit(q, start * math::dot(p, q) - p * math::dot(start, q))};
        } else {
            const T span = chord(p, q);
            const V step = span > T(0) ? (q - p) / span : V{};
            return {gap, unit(p, step - p * (span * half<T>)), unit(q, step + q * (span * half<T>))};
        }
    }

    /// A tangent keeps its length, and its angle to the geodesic that it is carried along.
    [[nodiscard]] static V carry(const V& v, const Heading<T>& from, const Heading<T>& to) {
        return to.along * dot(from.point, v, from.along) +
               left(to.point, to.along) * dot(from.point, v, left(from.point, from.along));
    }

    /// Where `start * cos(s) + slope * sin(s)` falls through `level`, if it does. On the sphere, modulo a turn.
    [[nodiscard]] static std::optional<T> descent(T start, T slope, T level) {
        // A quadratic in the tangent of s / 2.
        const V terms = math::rescaled(V(start, slope, level));
        const T square = terms.y * terms.y + sign * (terms.x - terms.z) * (terms.x + terms.z);
        if (!(square > T(0))) return {};
        const T root = math::sqrt(square);
        // Of the two forms of the root, take the one that does not cancel.
        const T rise = terms.y > T(0) ? root + terms.y : terms.x - terms.z;
        const T run = terms.y > T(0) ? sign * (terms.x + terms.z) : root - terms.y;
        if constexpr (is_sphere) {
            return T(2) * math::atan2(rise, run);
        } else {
            if (math::abs(rise) >= math::abs(run)) return {};
            return arc_sinh(rise / (run - rise) + rise / (run + rise));
        }
    }
};

}  // namespace GRAZE_NAMESPACE::detail
