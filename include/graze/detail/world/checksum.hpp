#pragma once

#include <graze/detail/proxy/proxy_checksum.hpp>
#include <graze/detail/world/collider_table.hpp>
#include <graze/world/reports.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] std::uint64_t world_checksum(const ColliderTable<N, T>& colliders,
                                           std::span<const WorldContact<N, T>> contacts,
                                           std::span<const ContactEvent> events) {
    Checksum sum;
    for (std::uint32_t index = 0; index < colliders.slot_count(); ++index) {
        const Collider<N, T>& c = colliders[index];
        if (!c.alive) continue;
        sum.add(colliders.id_of(index), proxy_checksum(proxy_of(c.shape)), c.pose);
        sum.add(c.user, c.layers, c.mask, c.body, c.material, c.margin);
        sum.add(bool{c.enabled}, bool{c.is_static}, bool{c.sensor}, bool{c.continuous});
    }
    for (const WorldContact<N, T>& contact : contacts) {
        sum.add(contact.a, contact.b, contact.time_of_impact);
        for (const Manifold<N, T>& manifold : contact.manifolds) {
            sum.add(manifold.normal, manifold.part_a, manifold.part_b);
            for (const ManifoldPoint<N, T>& point : manifold.points)
                sum.add(point.point_a, point.point_b, point.depth, point.id);
        }
    }
    for (const ContactEvent& event : events) sum.add(event.kind == EventKind::Begin, event.a, event.b);
    return sum.value();
}
GRAZE_ENTRY_POINT(world_checksum);

}  // namespace GRAZE_NAMESPACE::detail
