#pragma once

#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/solver/impulse_problem.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Null if the input makes sense.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY const char* find_refusal(const BodyState<N, T>& a, const BodyState<N, T>& b,
                                                      const Manifold<N, T>& manifold,
                                                      const ContactMaterial<T>& material) {
    if (&a == &b) return "the two bodies are the same object";
    if (!a.is_valid()) return "the first body has a NaN, a negative mass or inertia, or a value beyond max_coordinate";
    if (!b.is_valid()) return "the second body has a NaN, a negative mass or inertia, or a value beyond max_coordinate";
    if (!material.is_valid())
        return "restitution must be from 0 to 1, and friction and rolling resistance from 0 to 1000";
    if (manifold.empty()) return nullptr;
    for (const ManifoldPoint<N, T>& point : manifold.points) {
        if (!math::is_within(point.point, max_coordinate<T>) || !math::is_within(point.depth, max_coordinate<T>))
            return "a contact point or its depth is NaN or beyond max_coordinate";
    }
    constexpr T max_length_error = constant<T>(1e-3);  // A normal that was typed to three digits passes.
    if (!math::is_finite(manifold.normal) || !math::is_within(math::length(manifold.normal) - T(1), max_length_error))
        return "the normal is not of unit length";
    return nullptr;
}

template <int N, Scalar T>
[[nodiscard]] Manifold<N, T> manifold_at(const VecArg<N, T>& point, const VecArg<N, T>& normal, T depth) {
    Manifold<N, T> manifold;
    manifold.normal = normal;
    manifold.points.push_back({.point = point, .depth = depth});
    return manifold;
}

template <int N, Scalar T>
Impact<N, T> resolve_manifold(BodyState<N, T>& a, BodyState<N, T>& b, const Manifold<N, T>& manifold,
                              const ContactMaterial<T>& material) {
    if (const char* const refusal = find_refusal(a, b, manifold, material))
        return {.refused = true, .refusal = refusal};
    if (manifold.empty()) return {};

    std::array<Twist<N, T>, 2> twists{{{a.velocity, a.angular_velocity}, {b.velocity, b.angular_velocity}}};
    InlineVector<PointConstraint<N, T>, Manifold<N, T>::max_points> points;
    for (const ManifoldPoint<N, T>& point : manifold.points) points.push_back({a, 0, b, 1, manifold.normal, point});
    ManifoldConstraint<T> constraint{0, points.size(), material};
    ImpulseProblem<N, T> problem{twists, points, {&constraint, 1}, 256, tolerance::epsilon<T> * T(4)};

    problem.start();
    problem.solve_with_friction();
    if (material.restitution > T(0)) {
        for (PointConstraint<N, T>& p : points) p.rebound = math::max(-p.before.x, T(0)) * material.restitution;
        problem.bounce();
    }
    a.velocity = twists[0].linear;
    a.angular_velocity = twists[0].angular;
    b.velocity = twists[1].linear;
    b.angular_velocity = twists[1].angular;
    return problem.impact_of(constraint);
}
GRAZE_ENTRY_POINT(resolve_manifold);

}  // namespace GRAZE_NAMESPACE::detail
