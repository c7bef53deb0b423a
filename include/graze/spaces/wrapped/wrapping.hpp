#pragma once

#include <array>
#include <graze/core/result.hpp>
#include <graze/detail/world/periods.hpp>
#include <graze/math/aabb.hpp>
#include <graze/math/tolerance.hpp>

namespace GRAZE_NAMESPACE {

/// Which axes of a space wrap, and where. Its cell reaches from `origin()` up to `origin() + periods()`; along an axis
/// whose period is 0 it has no end. By default nothing wraps.
template <int N, Scalar T>
class Wrapping {
public:
    Wrapping() = default;

    /// Fails on a NaN, a negative period, a period that rounding would lose, and a cell that reaches beyond a sixteenth
    /// of `max_coordinate`.
    static Result<Wrapping> from_periods(const Vec<N, T>& periods, const Vec<N, T>& origin = {}) {
        // Copies of colliders lie several periods outside the cell, and must still be within `max_coordinate`.
        constexpr T headroom = T(16);
        // Wrapping rounds a position, which must stay a small fraction of the period.
        constexpr T min_roundings_per_period = T(1024);
        for (std::size_t axis = 0; axis < std::size_t{N}; ++axis) {
            const T period = detail::at(periods, axis);
            const T corner = math::abs(detail::at(origin, axis));
            if (!math::is_finite(period) || !math::is_finite(corner))
                return Error(ErrorCode::NotFinite, "the period or origin of axis {} is NaN or infinite", axis);
            if (period < T(0)) return Error(ErrorCode::BadArgument, "the period of axis {} is negative", axis);
            if (corner + period > max_coordinate<T> / headroom)
                return Error(ErrorCode::OutOfRange, "on axis {} the cell reaches beyond max_coordinate / 16", axis);
            const T shortest = std::same_as<T, Fixed> ? detail::constant<T>(0.001) : detail::constant<T>(1e-9);
            if (period > T(0) &&
                period < math::max(shortest, detail::tolerance::length(corner) * min_roundings_per_period))
                return Error(ErrorCode::OutOfRange, "the period of axis {} is too short for its scalar", axis);
        }
        return Wrapping(periods, origin);
    }

    [[nodiscard]] const Vec<N, T>& periods() const { return periods_; }
    [[nodiscard]] const Vec<N, T>& origin() const { return origin_; }
    [[nodiscard]] bool wraps(int axis) const { return detail::at(periods_, axis) > T(0); }

    /// The copy of a point that is in the cell. One that is there already is not rounded.
    [[nodiscard]] Vec<N, T> wrap(const Vec<N, T>& point) const {
        return detail::generate<Vec<N, T>>([&](int axis) {
            const T period = detail::at(periods_, axis);
            const T low = detail::at(origin_, axis);
            T x = detail::at(point, axis);
            if (period == T(0) || (x >= low && x < low + period)) return x;
            x -= period * math::floor((x - low) / period);
            // Rounding may leave the result just outside the cell, at either end.
            if (x < low) x += period;
            return x < low || x >= low + period ? low : x;
        });
    }

    /// The copy of `point` that is nearest to `anchor`.
    [[nodiscard]] Vec<N, T> nearest_copy(const Vec<N, T>& point, const Vec<N, T>& anchor) const {
        return detail::nearest_copy(point, anchor, periods_);
    }

    /// The shortest displacement from one point to another.
    [[nodiscard]] Vec<N, T> difference(const Vec<N, T>& from, const Vec<N, T>& to) const {
        return nearest_copy(to - from, {});
    }

    friend bool operator==(const Wrapping&, const Wrapping&) = default;

private:
    Wrapping(const Vec<N, T>& periods, const Vec<N, T>& origin) : periods_(periods), origin_(origin) {}

    Vec<N, T> periods_{};
    Vec<N, T> origin_{};
};

GRAZE_ALIASES(Wrapping);

}  // namespace GRAZE_NAMESPACE
