#pragma once

// The edits of a world that check their input. world.hpp has their contracts.

#include <graze/core/result.hpp>
#include <graze/detail/world/collider_table.hpp>

namespace GRAZE_NAMESPACE::detail {

GRAZE_INLINE Error too_many_colliders() { return {ErrorCode::TooLarge, "a world may have at most max_size colliders"}; }

template <int N, Scalar T>
Result<std::size_t> add_colliders(ColliderTable<N, T>& colliders, std::span<const ColliderDefinition<N, T>> batch,
                                  std::span<ColliderId> ids) {
    if (!ids.empty() && ids.size() != batch.size())
        return Error(ErrorCode::BadCount, "there is room for {} ids of {} colliders", ids.size(), batch.size());
    if (!colliders.has_capacity_for(batch.size())) return too_many_colliders();
    for (std::size_t i = 0; i < batch.size(); ++i) {
        if (const std::optional<Error> error = colliders.find_error(batch[i].shape, batch[i].options, i)) return *error;
    }
    colliders.add(batch, ids);
    return batch.size();
}
GRAZE_ENTRY_POINT(add_colliders);

template <int N, Scalar T>
Result<ColliderId> add_collider(ColliderTable<N, T>& colliders, const AnyShape<N, T>& shape,
                                const ColliderOptions<N, T>& options) {
    if (!colliders.has_capacity_for(1)) return too_many_colliders();
    if (const std::optional<Error> error = colliders.find_error(shape, options, 0)) return *error;
    struct Borrowed {
        const AnyShape<N, T>& shape;
        const ColliderOptions<N, T>& options;
    } const definition{shape, options};
    ColliderId id;
    if (colliders.has_snapshots()) {
        // The shape may lie in a page that this edit leaves to one of them.
        const ColliderDefinition<N, T> copy{shape, options};
        colliders.add(std::span(&copy, 1), {&id, 1});
    } else {
        colliders.add(std::span(&definition, 1), {&id, 1});
    }
    return id;
}
GRAZE_ENTRY_POINT(add_collider);

template <int N, Scalar T>
bool set_collider_poses(ColliderTable<N, T>& colliders, std::span<const ColliderId> ids,
                        std::type_identity_t<std::span<const Pose<N, T>>> poses) {
    if (ids.size() != poses.size()) return false;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (!colliders.has(ids[i]) || !is_usable(poses[i])) return false;
    }
    for (std::size_t i = 0; i < ids.size(); ++i) colliders.move(ids[i].index, poses[i]);
    return true;
}
GRAZE_ENTRY_POINT(set_collider_poses);

template <int N, Scalar T>
bool teleport_collider(ColliderTable<N, T>& colliders, ColliderId id, const Pose<N, T>& pose) {
    if (!colliders.has(id) || !is_usable(pose)) return false;
    const Pose<N, T> copy = pose;  // It may lie in a page that the edit leaves to a snapshot.
    colliders.edit(id.index).pose = copy;
    colliders.restart(id.index);
    return true;
}
GRAZE_ENTRY_POINT(teleport_collider);

template <int N, Scalar T>
bool set_collider_shape(ColliderTable<N, T>& colliders, ColliderId id, const AnyShape<N, T>& shape) {
    if (!colliders.has(id) || colliders.find_error(shape, {}, 0)) return false;
    colliders.reshape(id.index, shape);
    return true;
}
GRAZE_ENTRY_POINT(set_collider_shape);

}  // namespace GRAZE_NAMESPACE::detail
