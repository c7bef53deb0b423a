#pragma once

#include <graze/math/instruction_set.hpp>
#include <graze/math/scalar.hpp>

namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA {

/// The operations on one machine register of `Width` scalars. Each instruction set specialises it for what it has.
template <Scalar T, int Width>
struct Register;

/// One scalar. This defines what every wider register must compute in each lane.
template <Scalar T>
struct Register<T, 1> {
    using Value = T;
    using Mask = bool;
    static constexpr int width = 1;

    static T broadcast(T value) { return value; }
    static T load(const T* source) { return *source; }
    static void store(T* target, T value) { *target = value; }

    static T add(T a, T b) { return a + b; }
    static T subtract(T a, T b) { return a - b; }
    static T multiply(T a, T b) { return a * b; }
    static T divide(T a, T b) { return a / b; }
    static T minimum(T a, T b) { return math::min(a, b); }
    static T maximum(T a, T b) { return math::max(a, b); }
    static T copysign(T a, T b) { return math::copysign(a, b); }
    static T negate(T a) { return -a; }
    static T abs(T a) { return math::abs(a); }
    static T sqrt(T a) { return math::sqrt(a); }

    /// Every lane gets the least or greatest of all.
    static T horizontal_minimum(T a) { return a; }
    static T horizontal_maximum(T a) { return a; }
    static T first(T a) { return a; }

    static bool less(T a, T b) { return a < b; }
    static bool less_equal(T a, T b) { return a <= b; }
    static bool equal(T a, T b) { return a == b; }
    static bool both(bool a, bool b) { return a && b; }
    static bool either(bool a, bool b) { return a || b; }
    static T select(bool mask, T a, T b) { return mask ? a : b; }
    static unsigned bits(bool mask) { return mask ? 1U : 0U; }
};

}  // namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA
