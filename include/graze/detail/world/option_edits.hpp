#pragma once

// Changes the options of a collider in place. world.hpp has the contract.

#include <graze/detail/world/contact_tracker.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Has the next update and step look afresh at all that the collider touches, before it ceases to be a floor or a wall
/// for them, or becomes one. Their contacts with other static colliders were judged together with this one.
template <int N, Scalar T>
void wake_partners(ColliderTable<N, T>& colliders, const ContactGraph<N, T>& graph, std::uint32_t index) {
    graph.for_each_of(index, [&](std::uint32_t slot) {
        const std::uint32_t partner = graph[slot].partner_of(index);
        const Collider<N, T>& other = colliders[partner];
        if (other.is_static || !other.alive) return;
        if (colliders.journal().is_kept()) colliders.journal().note(partner, other.pose);
        colliders.retest(partner);
    });
}

template <int N, Scalar T>
bool set_collider_options(ColliderTable<N, T>& colliders, ContactTracker<N, T>& tracker, ColliderId id,
                          const ColliderOptions<N, T>& options) {
    if (!colliders.has(id) || !is_usable(options.pose) || !math::is_within(options.margin, max_coordinate<T>) ||
        options.margin < T(0))
        return false;
    const std::uint32_t index = id.index;
    const Collider<N, T> old = colliders[index];
    const bool is_static = options.motion == Motion::Static;
    const bool changes_role = is_static != old.is_static || options.sensor != old.sensor;
    const bool changes_pairs = changes_role || options.body != old.body || options.enabled != old.enabled;
    const bool changes_contacts = changes_pairs || options.layers != old.layers || options.mask != old.mask ||
                                  options.margin != old.margin || options.material != old.material ||
                                  options.continuous != old.continuous;

    // All that may allocate comes first.
    Collider<N, T>& collider = colliders.writable(index);
    if (options.user != old.user || options.sensor != old.sensor) tracker.note_relabelled(index);
    if (changes_role) wake_partners(colliders, tracker.graph(), index);
    if (changes_contacts) static_cast<void>(colliders.edit(index));
    if (options.continuous && !old.continuous) colliders.keep_start_poses();
    colliders.move(index, options.pose);

    collider.user = options.user;
    if (!changes_contacts) return true;
    colliders.set_continuous(index, options.continuous);
    collider.is_static = is_static;
    collider.sensor = options.sensor;
    collider.layers = options.layers;
    collider.mask = options.mask;
    collider.body = options.body;
    collider.margin = options.margin;
    collider.material = options.material;
    collider.enabled = options.enabled;
    if (is_static || options.sensor) collider.look_ahead = T(0);
    // Its class of shape follows from its flags.
    collider.follow_shape();
    if (options.enabled != old.enabled) colliders.restart(index);
    else if (changes_pairs && colliders.journal().is_kept())
        colliders.journal().note(index, old.pose).has_jumped = true;
    return true;
}
GRAZE_ENTRY_POINT(set_collider_options);

}  // namespace GRAZE_NAMESPACE::detail
