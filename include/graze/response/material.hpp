#pragma once

#include <cstdint>
#include <graze/math/tolerance.hpp>

namespace GRAZE_NAMESPACE {

/// How a surface, or a pair of them, bounces and grips. By default it does neither.
template <Scalar T>
struct ContactMaterial {
    T restitution{};         ///< From 0 to 1: the speed of parting over the speed of approach.
    T static_friction{};     ///< Holds a contact still. Where it is less than the kinetic friction, that counts.
    T kinetic_friction{};    ///< Brakes a contact that slides.
    T rolling_resistance{};  ///< The force that brakes a rolling body, over its load. Only the `Solver` uses it.

    /// Whether the restitution is from 0 to 1, and the others from 0 to 1000.
    [[nodiscard]] bool is_valid() const {
        const auto is_up_to = [](T value, T limit) { return math::is_within(value, limit) && value >= T(0); };
        return is_up_to(restitution, T(1)) && is_up_to(static_friction, T(1000)) &&
               is_up_to(kinetic_friction, T(1000)) && is_up_to(rolling_resistance, T(1000));
    }

    friend bool operator==(const ContactMaterial&, const ContactMaterial&) = default;
};

enum class CombineRule : std::uint8_t { Average, GeometricMean, Minimum, Maximum, Product };

/// By default a sphere bounces on anything, and anything slides on ice.
struct CombineRules {
    CombineRule restitution = CombineRule::Maximum;
    CombineRule friction = CombineRule::GeometricMean;
};

namespace detail {

template <Scalar T>
[[nodiscard]] GRAZE_OWN_COPY T combined(T a, T b, CombineRule rule) {
    switch (rule) {
        case CombineRule::Average: return (a + b) * half<T>;
        case CombineRule::GeometricMean: return a == b ? a : math::sqrt(a * b);
        case CombineRule::Minimum: return math::min(a, b);
        case CombineRule::Maximum: return math::max(a, b);
        default: return math::min(a * b, T(1000));
    }
}

template <Scalar T>
[[nodiscard]] T holding_friction(const ContactMaterial<T>& material) {
    return math::max(material.static_friction, material.kinetic_friction);
}

}  // namespace detail

/// The material of a contact between two surfaces, in either order.
template <Scalar T>
[[nodiscard]] GRAZE_OWN_COPY ContactMaterial<T> combine(const ContactMaterial<T>& a, const ContactMaterial<T>& b,
                                                        const CombineRules& rules = {}) {
    return {detail::combined(a.restitution, b.restitution, rules.restitution),
            detail::combined(detail::holding_friction(a), detail::holding_friction(b), rules.friction),
            detail::combined(a.kinetic_friction, b.kinetic_friction, rules.friction),
            math::max(a.rolling_resistance, b.rolling_resistance)};
}

}  // namespace GRAZE_NAMESPACE
