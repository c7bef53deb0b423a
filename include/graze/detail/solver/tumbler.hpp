#pragma once

// How a body turns by itself. In 3D, Euler's equations are split into rotations about its angular momentum and about
// two principal axes, each of which is exact (McLachlan, "Explicit Lie-Poisson Integration and the Euler Equations",
// 1993). The whole is exact for rods, discs and tops, however fast they spin about their own axes.

#include <graze/detail/solver/twist.hpp>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct Turned {
    Rotation<N, T> rotation;
    Angular<N, T> spin;
};

template <int N, Scalar T>
class Tumbler;

template <Scalar T>
class Tumbler<2, T> {
public:
    Tumbler() = default;
    GRAZE_INLINE explicit Tumbler(T /*inverse_inertia*/) {}

    [[nodiscard]] static Turned<2, T> turn(const Rotation<2, T>& rotation, T angle, T spin, T /*least_angle*/) {
        return {angle == T(0) ? rotation : Rotation<2, T>(angle) * rotation, spin};
    }
};

template <Scalar T>
class Tumbler<3, T> {
public:
    Tumbler() = default;

    /// In the body's own frame.
    explicit Tumbler(const Mat<3, T>& inverse_inertia) {
        const T scale = math::trace(inverse_inertia);
        if (!(scale > T(0))) return;
        Mat<3, T> diagonal = inverse_inertia / scale;
        constexpr int sweeps = 5;
        for (int i = 0; i < 3 * sweeps; ++i) decouple(diagonal, i % 3, (i + 1) % 3);
        Vec<3, T> rates(diagonal[0].x, diagonal[1].y, diagonal[2].z);
        for (const int i : {0, 1, 0}) {
            if (at(rates, i) <= at(rates, i + 1)) continue;
            std::swap(at(rates, i), at(rates, i + 1));
            at(axes_, i) = -std::exchange(at(axes_, i + 1), at(axes_, i));
        }
        // With a locked axis there is no inertia to tumble by, and with even moments no need.
        constexpr T min_share = constant<T>(1e-6);
        constexpr T max_even_ratio = constant<T>(1.0001);
        if (rates.x > min_share && rates.z > rates.x * max_even_ratio) rates_ = rates / rates.y;
    }

    /// `angle` is the mean spin times the time, and `spin` the one at the end, both as if the inertia had not turned.
    /// Below `least_angle` it does not wobble. The result has no more energy than `spin` has.
    [[nodiscard]] Turned<3, T> turn(const Rotation<3, T>& rotation, const Vec<3, T>& angle, const Vec<3, T>& spin,
                                    T least_angle) const {
        if (angle == Vec<3, T>{}) return {rotation, spin};
        const bool is_even = rates_ == Vec<3, T>(T(1));
        if (is_even) return {Rotation<3, T>::from_angular(angle) * rotation, spin};
        if (math::max_abs(angle) <= least_angle) {
            const Rotation<3, T> next = Rotation<3, T>::from_angular(angle) * rotation;
            return {next, next * rotation.unrotate(spin)};
        }
        // All is worked out along the principal axes.
        Vec<3, T> sweep = math::multiply_transposed(axes_, rotation.unrotate(angle)) / rates_;
        const auto precession = math::sin_cos(math::length(sweep) * half<T>);
        Turn whole{precession.cos, math::normalize(sweep) * precession.sin};
        const Vec<3, T> lean = math::multiply_transposed(axes_, rotation.unrotate(spin));
        const T size = math::max(math::max_abs(lean), tolerance::resolution<T>);
        const Vec<3, T> first_momentum = lean / size / rates_;
        const T energy = math::dot(first_momentum, first_momentum * rates_);
        Vec<3, T> momentum = first_momentum;
        const auto turn_about = [&](int axis, T share) GRAZE_INLINE_LAMBDA {
            const auto [sin, cos] = math::sin_cos((at(rates_, axis) - T(1)) * at(sweep, axis) * (share * half<T>));
            whole = whole.then({cos, math::unit_axis<Vec<3, T>>(axis) * sin});
            const T full_sin = sin * cos * T(2);
            const T full_cos = T(1) - sin * sin * T(2);
            for (Vec<3, T>* const vector : {&sweep, &momentum}) {
                T& p = at(*vector, (axis + 1) % 3);
                T& q = at(*vector, (axis + 2) % 3);
                q = q * full_cos - std::exchange(p, p * full_cos + q * full_sin) * full_sin;
            }
        };
        if (rates_.x == T(1)) {
            turn_about(2, T(1));
        } else if (rates_.z == T(1)) {
            turn_about(0, T(1));
        } else {
            turn_about(2, half<T>);
            turn_about(0, T(1));
            turn_about(2, half<T>);
            // The body turns against the correction, which leaves the momentum in the world as it was.
            const Vec<3, T> from = math::normalize(with_energy(momentum, energy));
            const Vec<3, T> to = math::normalize(momentum);
            whole = whole.then({T(1) + math::dot(from, to), math::cross(from, to)});
        }
        const Rotation<3, T> own(make_quaternion<T>(whole.w, math::multiply(axes_, whole.axis)));
        const Rotation<3, T> next = rotation * own;
        // A body that was struck has not turned about its final momentum. Any energy that this would add is scaled
        // away.
        const Vec<3, T> kept = math::multiply_transposed(axes_, own.unrotate(math::multiply(axes_, first_momentum)));
        const T now = math::dot(kept, kept * rates_);
        return {next,
                next * math::multiply(axes_, kept * rates_) * (now > energy ? size * math::sqrt(energy / now) : size)};
    }

private:
    template <class>
    friend struct Stored;

    /// A quaternion of any length.
    struct Turn {
        T w;
        Vec<3, T> axis;

        /// `next` is about the axes that this one leads to.
        [[nodiscard]] GRAZE_INLINE Turn then(const Turn& next) const {
            return {w * next.w - math::dot(axis, next.axis),
                    next.axis * w + axis * next.w + math::cross(axis, next.axis)};
        }
    };

    /// One of Jacobi's rotations, which makes two axes independent.
    void decouple(Mat<3, T>& matrix, int p, int q) {
        if (at(at(matrix, p), q) == T(0)) return;
        const T difference = at(at(matrix, p), p) - at(at(matrix, q), q);
        const auto [sin, cos] = math::sin_cos(
            math::atan2(at(at(matrix, p), q) * math::copysign(T(2), difference), math::abs(difference)) * half<T>);
        Mat<3, T> turn(T(1));
        at(at(turn, p), p) = at(at(turn, q), q) = cos;
        at(at(turn, p), q) = sin;
        at(at(turn, q), p) = -sin;
        matrix = math::multiply(math::transpose(turn), math::multiply(matrix, turn));
        axes_ = math::multiply(axes_, turn);
    }

    /// The split is a little off in energy for a body with three different moments. A small turn of the momentum
    /// takes that back.
    [[nodiscard]] Vec<3, T> with_energy(Vec<3, T> momentum, T energy) const {
        const T square = math::dot(momentum, momentum);
        if (!(square > T(0) && energy > T(0))) return momentum;
        constexpr int newton_steps = 2;
        constexpr T max_step = constant<T>(0.05);
        for (int i = 0; i < newton_steps; ++i) {
            const T now = math::dot(momentum, momentum * rates_);
            const Vec<3, T> uphill = momentum * rates_ - momentum * (now / square);
            const T slope = math::dot(uphill, uphill);
            if (!(math::abs(energy - now) < slope * max_step / rates_.z)) break;
            momentum += uphill * ((energy - now) / (slope * T(2)));
            momentum *= math::sqrt(square / math::dot(momentum, momentum));
        }
        return momentum;
    }

    Mat<3, T> axes_{T(1)};   ///< The principal axes, the one that is hardest to turn about first.
    Vec<3, T> rates_{T(1)};  ///< Their inverse moments, over the middle one.
};

}  // namespace GRAZE_NAMESPACE::detail
