#pragma once

// The answer of a body to the particles that have met it. Each must follow the body along the direction in which it
// pushed, and so adds its mass to the body's in that direction. However heavy they are, the body then never outruns
// them.
//
// With the body's inverse mass matrix W, the added masses A and the impulses b, its change of velocity and spin is the
// solution of (1 + W A) x = W b.

#include <array>
#include <graze/core/ids.hpp>
#include <graze/detail/convex/separation.hpp>
#include <graze/response/rigid_body.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class ParticleLoad {
public:
    using V = Vec<N, T>;

    ParticleLoad(ColliderId collider, const RigidBody<N, T>& pushed)
        : id(collider), body(&pushed), state_(pushed.state()) {}

    ColliderId id;
    const RigidBody<N, T>* body;

    /// The particle bounced off a surface that had the velocity `met`.
    void add(const V& impulse, const V& point, const V& met, T mass) {
        const auto [direction, size] = Polar<N, T>::of(impulse);
        const Twist row = twist_of(direction, math::cross(V(point - state_.position), direction));
        const T kept = size - mass * gain_since(point, met, direction);
        for (std::size_t i = 0; i < freedoms; ++i) {
            columns_[freedoms][i] += row[i] * kept;
            for (std::size_t j = 0; j < freedoms; ++j) columns_[j][i] += row[i] * mass * row[j];
        }
    }

    /// By Gaussian elimination. No eigenvalue is below 1, so there is always a pivot.
    void solve() {
        for (std::size_t j = 0; j <= freedoms; ++j) {
            const Twist given = columns_[j];
            columns_[j] = twist_of(linear_of(given) * state_.inverse_mass,
                                   angular::multiply(state_.inverse_inertia, angular_of(given)));
            if (j < freedoms) columns_[j][j] += T(1);
        }
        for (std::size_t k = 0; k < freedoms; ++k) {
            std::size_t pivot = k;
            for (std::size_t i = k + 1; i < freedoms; ++i) {
                if (math::abs(columns_[k][i]) > math::abs(columns_[k][pivot])) pivot = i;
            }
            for (Twist& column : columns_) std::swap(column[k], column[pivot]);
            const Twist factors = columns_[k];
            for (Twist& column : columns_) {
                column[k] = factors[k] != T(0) ? column[k] / factors[k] : T(0);
                for (std::size_t i = 0; i < freedoms; ++i) column[i] -= i != k ? factors[i] * column[k] : T(0);
            }
        }
    }

    /// These three follow `solve`.
    [[nodiscard]] V velocity_change() const { return linear_of(columns_[freedoms]); }
    [[nodiscard]] Angular<N, T> spin_change() const { return angular_of(columns_[freedoms]); }

    /// Of the velocity of a particle that was added.
    [[nodiscard]] V change_for(const V& impulse, const V& point, const V& met) const {
        const V direction = math::normalize(impulse);
        const V change = velocity_change() + angular::velocity_at(spin_change(), V(point - state_.position));
        return direction * (gain_since(point, met, direction) + math::dot(change, direction));
    }

private:
    static constexpr std::size_t freedoms = N == 2 ? 3 : 6;

    /// A linear part, and then an angular one.
    using Twist = std::array<T, freedoms>;

    [[nodiscard]] static Twist twist_of(const V& linear, const Angular<N, T>& turn) {
        if constexpr (N == 2) return {linear.x, linear.y, turn};
        else return {linear.x, linear.y, linear.z, turn.x, turn.y, turn.z};
    }

    [[nodiscard]] static V linear_of(const Twist& twist) {
        return generate<V>([&](int axis) { return twist[static_cast<std::size_t>(axis)]; });
    }

    [[nodiscard]] static Angular<N, T> angular_of(const Twist& twist) {
        if constexpr (N == 2) return twist[2];
        else return {twist[3], twist[4], twist[5]};
    }

    /// A collider's move does not show what earlier substeps have given the body, which must not be given twice.
    [[nodiscard]] T gain_since(const V& point, const V& met, const V& direction) const {
        return math::dot(state_.velocity_at(point) - met, direction);
    }

    BodyState<N, T> state_;
    std::array<Twist, freedoms + 1> columns_{};  // Of A, and then b.
};

}  // namespace GRAZE_NAMESPACE::detail
