#pragma once

#include <graze/response/body_state.hpp>

namespace test {

/// What physics conserves, worked out in double with GLM alone. A 2D body lies in the plane z = 0.
struct Totals {
    glm::dvec3 momentum{0};
    glm::dvec3 angular_momentum{0};  ///< About the origin.
    double energy = 0;

    friend Totals operator+(const Totals& a, const Totals& b) {
        return {a.momentum + b.momentum, a.angular_momentum + b.angular_momentum, a.energy + b.energy};
    }
};

template <int N, graze::Scalar T>
Totals totals(const graze::BodyState<N, T>& body) {
    glm::dvec3 position(0);
    glm::dvec3 velocity(0);
    glm::dvec3 spin(0);
    glm::dmat3 inverse_inertia(1);
    for (int i = 0; i < N; ++i) {
        position[i] = static_cast<double>(body.position[i]);
        velocity[i] = static_cast<double>(body.velocity[i]);
        if constexpr (N == 3) inverse_inertia[i] = glm::dvec3(body.inverse_inertia[i]);
    }
    if constexpr (N == 3) {
        spin = glm::dvec3(body.angular_velocity);
    } else {
        spin.z = static_cast<double>(body.angular_velocity);
        inverse_inertia[2].z = static_cast<double>(body.inverse_inertia);
    }
    const glm::dvec3 momentum = velocity / static_cast<double>(body.inverse_mass);
    const glm::dvec3 own = glm::inverse(inverse_inertia) * spin;
    return {momentum, glm::cross(position, momentum) + own, (glm::dot(momentum, velocity) + glm::dot(own, spin)) / 2};
}

}  // namespace test
