#pragma once

// Gives a body the center, inertia and size of its colliders.

#include <graze/detail/solver/solver_bodies.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Some colliders as one shape, in the frame of the first.
template <int N, Scalar T>
struct BodyShape {
    const ColliderTable<N, T>& colliders;
    FunctionRef<void(FunctionRef<void(std::uint32_t, const Pose<N, T>&)>)> for_each;  ///< Gives each index and offset.

    void for_each_proxy(const std::invocable<ShapeProxy<N, T>> auto& visit) const {
        for_each(
            [&](std::uint32_t index, const Pose<N, T>& offset) { visit(proxy_at(colliders[index].shape, offset)); });
    }

    [[nodiscard]] MassProperties<N, T> mass_properties() const {
        std::optional<Moments<N, T>> sum;
        for_each_proxy([&](const ShapeProxy<N, T>& proxy) {
            sum = sum ? combined(*sum, proxy_moments(proxy)) : proxy_moments(proxy);
        });
        return mass_properties_of(*sum);
    }

    /// Nothing if it is unbounded.
    [[nodiscard]] std::optional<BodySize<N, T>> size(const Vec<N, T>& center) const {
        std::optional<BodySize<N, T>> sum;
        bool is_finite = true;
        for_each_proxy([&](const ShapeProxy<N, T>& proxy) {
            is_finite = is_finite && is_bounded(bounds_of(proxy));
            if (!is_finite) return;
            const auto own = BodySize<N, T>::of(proxy, center);
            if (!sum) sum = own;
            else
                sum = {math::max(sum->width, own.width), math::max(sum->reach, own.reach),
                       math::min(sum->thickness, own.thickness), math::max(sum->reach, own.reach)};
        });
        return is_finite ? sum : std::nullopt;
    }
};

/// `ids` are in the world. `pose` and the velocities of the result are those of the first.
template <int N, Scalar T>
[[nodiscard]] Result<SolverBody<N, T>> make_body(const BodyShape<N, T>& shape, ColliderId first, const Pose<N, T>& pose,
                                                 BodyOptions<N, T> options) {
    const bool has_given_inertia = options.mass_properties.has_value();
    if (!has_given_inertia) options.mass_properties = shape.mass_properties();
    const Result<RigidBody<N, T>> made = rigid_body_of(*options.mass_properties, pose, options);
    if (!made) return made.error();
    const std::optional<BodySize<N, T>> size = shape.size(made->local_center);
    bool can_move = size.has_value();
    shape.for_each([&](std::uint32_t index, const Pose<N, T>& /*offset*/) {
        can_move = can_move && !shape.colliders[index].is_static;
    });
    if (options.mass > T(0) && !can_move)
        return Error(ErrorCode::BadArgument, "collider {} is static or unbounded, so its mass must be 0", first.index);
    return SolverBody<N, T>{.body = *made,
                            .start = pose,
                            .size = size.value_or(BodySize<N, T>{}),
                            .tumbler = Tumbler<N, T>(made->local_inverse_inertia),
                            .has_fixed_rotation = options.fixed_rotation,
                            .has_given_inertia = has_given_inertia};
}

/// Takes the flags of its colliders.
template <int N, Scalar T>
void follow_flags(const SolverBodies<N, T>& bodies, SolverBody<N, T>& body, const ColliderTable<N, T>& colliders) {
    body.is_enabled = body.is_continuous = false;
    bodies.for_each_collider(body, [&](std::uint32_t index) {
        body.is_enabled = body.is_enabled || colliders[index].enabled;
        body.is_continuous = body.is_continuous || colliders[index].continuous;
    });
}

/// After its colliders have changed. It keeps its mass, and its points their velocities. One that can no longer be
/// dynamic, such as a half-space, is removed.
template <int N, Scalar T>
void refit_body(SolverBodies<N, T>& bodies, std::uint32_t slot, const ColliderTable<N, T>& colliders) {
    SolverBody<N, T>& old = bodies[slot];
    const auto for_each = [&](FunctionRef<void(std::uint32_t, const Pose<N, T>&)> visit) {
        bodies.for_each_collider(old, [&](std::uint32_t index) { visit(index, bodies.collider_pose(old, index, {})); });
    };
    BodyOptions<N, T> options{.mass = angular::inverse(old.body.inverse_mass),
                              .fixed_rotation = old.has_fixed_rotation || old.has_given_inertia};
    if (old.has_given_inertia) options.mass_properties = {.center = old.body.local_center};
    const auto made = make_body<N, T>({colliders, for_each}, bodies.id_at(old.first_collider), old.body.pose, options);
    if (!made) return bodies.remove(slot);
    old.size = made->size;
    if (!old.has_given_inertia) {
        old.body.velocity = old.velocity().at(made->body.center() - old.body.center());
        old.body.local_center = made->body.local_center;
        old.body.local_inverse_inertia = made->body.local_inverse_inertia;
    }
    old.tumbler = Tumbler<N, T>(old.body.local_inverse_inertia);
}

}  // namespace GRAZE_NAMESPACE::detail
