#pragma once

// Each point of contact is a stiff, damped spring, solved implicitly (Catto, "Solver2D", 2024). Its constants are
// given for one substep, so it gets stiffer as those get shorter, and knows no unit of time or length.

#include <graze/math/tolerance.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A point lets the bodies sink by this fraction of the speed that its impulse stops.
template <Scalar T>
inline constexpr T spring_leak = constant<T>(0.06);

/// It takes back this fraction of its compression in a substep. That must stay below `spring_leak`, or what one pass
/// leaves unsolved would feed a swing.
template <Scalar T>
inline constexpr T spring_recovery = constant<T>(0.04);

/// The most that it may be compressed, over the distance that its impulse stops in a substep: a quarter more than the
/// two above give.
template <Scalar T>
inline constexpr T spring_give = constant<T>(1.25 * 0.06 / (0.04 * (1 - 0.06)));

/// Under a load it stretches by this fraction of its overlap in each step, which is slower than a stack sways.
template <Scalar T>
inline constexpr T spring_stretch = constant<T>(0.05);

/// The leak of the bodies that strike, or are struck, in a step. With less the blow would ring through a stack and
/// throw its top back, and with more they would sink far into each other.
template <Scalar T>
inline constexpr T blow_leak = constant<T>(0.2);

/// Where a body strikes one that is `strain` times lighter, this leak about damps the blow critically.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE T shock_leak(T strain) {
    constexpr T critical = constant<T>(0.8);
    return math::clamp(critical / math::sqrt(strain), spring_leak<T>, half<T>);
}

/// The springs then recover no faster than it takes to bear about twice the weight, so the rest of the blow is not
/// stored. `fall` is the speed that gravity gives in a substep.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE T shock_recovery(T strain, T fall) {
    return shock_leak(strain) * fall * strain * T(4);
}

}  // namespace GRAZE_NAMESPACE::detail
