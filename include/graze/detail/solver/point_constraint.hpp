#pragma once

#include <array>
#include <graze/detail/solver/twist.hpp>
#include <graze/queries/results.hpp>
#include <graze/response/body_state.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// One point of contact between two bodies. Its impulses and speeds are in its own frame, whose x axis is the normal.
template <int N, Scalar T>
struct PointConstraint {
    using V = Vec<N, T>;

    /// One axis of the frame. The turns are worked out ahead, since an impulse times an arm may vanish in `Fixed`.
    struct Row {
        V direction{};
        Angular<N, T> arm_a{}, arm_b{};
        Angular<N, T> turn_a{}, turn_b{};  ///< For a unit of impulse.
    };

    /// `index_a` and `index_b` are the bodies' places among the twists.
    PointConstraint(const BodyState<N, T>& body_a, std::uint32_t index_a, const BodyState<N, T>& body_b,
                    std::uint32_t index_b, const V& normal, const ManifoldPoint<N, T>& where)
        : a(index_a),
          b(index_b),
          inverse_mass_a(body_a.inverse_mass),
          inverse_mass_b(body_b.inverse_mass),
          point(where.point),
          depth(where.depth) {
        rows[0].direction = normal;
        rows[1].direction = math::normalize(math::perpendicular(normal));
        if constexpr (N == 3) rows[2].direction = math::cross(normal, rows[1].direction);
        for (Row& row : rows) {
            row.arm_a = math::cross(point - body_a.position, row.direction);
            row.arm_b = math::cross(point - body_b.position, row.direction);
            row.turn_a = angular::multiply(body_a.inverse_inertia, row.arm_a);
            row.turn_b = angular::multiply(body_b.inverse_inertia, row.arm_b);
        }
        const auto coupling = [](const Row& p, const Row& q) {
            return angular::dot(p.arm_a, q.turn_a) + angular::dot(p.arm_b, q.turn_b);
        };
        const T linear = inverse_mass_a + inverse_mass_b;
        normal_mass = angular::inverse(linear + coupling(rows[0], rows[0]));
        weight = angular::inverse(math::sqrt(normal_mass));
        // One mass for both tangents keeps friction straight against the slip. This one never overshoots.
        T across = coupling(rows[1], rows[1]);
        if constexpr (N == 3)
            across = math::max(across, coupling(rows[2], rows[2])) + math::abs(coupling(rows[1], rows[2]));
        tangent_mass = angular::inverse(linear + across);
        before = velocity(Twist<N, T>{body_a.velocity, body_a.angular_velocity},
                          Twist<N, T>{body_b.velocity, body_b.angular_velocity});
    }

    /// Of `b` relative to `a`, along one axis.
    [[nodiscard]] GRAZE_INLINE T speed(int axis, const Twist<N, T>& of_a, const Twist<N, T>& of_b) const {
        const Row& row = rows[static_cast<std::size_t>(axis)];
        return math::dot(of_b.linear - of_a.linear, row.direction) +
               (angular::dot(of_b.angular, row.arm_b) - angular::dot(of_a.angular, row.arm_a));
    }

    [[nodiscard]] GRAZE_INLINE V slip(const Twist<N, T>& of_a, const Twist<N, T>& of_b) const {
        return generate<V>([&](int axis) { return axis == 0 ? T(0) : speed(axis, of_a, of_b); });
    }

    [[nodiscard]] V velocity(const Twist<N, T>& of_a, const Twist<N, T>& of_b) const {
        return generate<V>([&](int axis) { return speed(axis, of_a, of_b); });
    }

    GRAZE_INLINE void push(int axis, T amount, Twist<N, T>& of_a, Twist<N, T>& of_b) const {
        if (amount == T(0)) return;
        const Row& row = rows[static_cast<std::size_t>(axis)];
        of_a.linear -= row.direction * (amount * inverse_mass_a);
        of_a.angular -= row.turn_a * amount;
        of_b.linear += row.direction * (amount * inverse_mass_b);
        of_b.angular += row.turn_b * amount;
    }

    GRAZE_INLINE void push(const V& amount, Twist<N, T>& of_a, Twist<N, T>& of_b) const {
        GRAZE_UNROLL
        for (int axis = 0; axis < N; ++axis) push(axis, at(amount, axis), of_a, of_b);
    }

    /// One step of projected Gauss-Seidel: meets the target, and then brakes the slip within Coulomb's cone.
    GRAZE_INLINE void relax(Twist<N, T>& of_a, Twist<N, T>& of_b) {
        const T needed = impulse.x + (target - speed(0, of_a, of_b)) * normal_mass;
        const T load = math::max(math::max(needed, math::min(needed + rebound * normal_mass, most_rebound)), T(0));
        push(0, load - impulse.x, of_a, of_b);

        V next{};
        if (const T limit = friction * load; limit > T(0)) {
            next = impulse - slip(of_a, of_b) * tangent_mass;
            next.x = T(0);
            const T size = math::length(next);
            slips = size > limit;
            if (slips) next = next / size * limit;
        } else {
            slips = true;
        }
        GRAZE_UNROLL
        for (int axis = 1; axis < N; ++axis) push(axis, at(next, axis) - at(impulse, axis), of_a, of_b);
        next.x = load;
        change += next - impulse;
        impulse = next;
    }

    [[nodiscard]] V to_world(const V& local) const {
        V sum{};
        for (int axis = 0; axis < N; ++axis) sum += rows[static_cast<std::size_t>(axis)].direction * at(local, axis);
        return sum;
    }

    [[nodiscard]] V to_local(const V& world) const {
        return generate<V>([&](int axis) { return math::dot(world, rows[static_cast<std::size_t>(axis)].direction); });
    }

    std::uint32_t a, b;
    T inverse_mass_a, inverse_mass_b;
    std::array<Row, static_cast<std::size_t>(N)> rows{};
    T normal_mass{};
    T tangent_mass{};
    T weight{};  ///< Makes an impulse the root of an energy.

    T target{};        ///< The least speed along the normal.
    T rebound{};       ///< How much faster it should part,
    T most_rebound{};  ///< as far as this impulse will do that.
    T friction{};
    bool slips = false;  ///< Friction is at its limit.

    V impulse{};   ///< Of the solve in hand.
    V change{};    ///< In its last sweep.
    V momentum{};  ///< What was added after that.
    V earlier{};   ///< The impulses of the solves before it.

    V point;
    T depth;
    V before{};  ///< The relative velocity at the start.
};

}  // namespace GRAZE_NAMESPACE::detail
