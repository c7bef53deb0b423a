#pragma once

// The manifolds of a body of several parts may leave one out: that whose nearest point lies in another part, as at the
// crotch of two legs. Nor do they hold the tip of one that pivots on an edge. A convex body that has sunk in for that
// reason comes out again, but here the other parts would hold the limb in. So the sweep looks ahead for such a limb.

#include <graze/detail/composite/way_out.hpp>
#include <graze/detail/queries/manifold.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A part of one of a body's colliders.
struct Limb {
    std::uint32_t collider = 0;
    PartLabel label{};

    [[nodiscard]] GRAZE_INLINE bool operator==(const Limb& other) const {
        return collider == other.collider && label.is_same_part(other.label);
    }
};

/// Collides one part of `body` as if it were alone. The manifolds are from it to `obstacle`. A facet has none, since
/// it has no inside.
template <int N, Scalar T>
GRAZE_NOINLINE void for_each_limb_manifold(const ShapeProxy<N, T>& body, const PartLabel& label,
                                           const ShapeProxy<N, T>& obstacle, T margin,
                                           std::type_identity_t<FunctionRef<void(Manifold<N, T>&)>> visit) {
    search_parts(body, overlapping(Aabb<N, T>::everything()), [&](const Part<N, T>& part) {
        if (!part.label.is_same_part(label)) return T(0);
        if (is_facet(part.proxy) && part.proxy.radius == T(0)) return stop_search<T>;
        for_each_proxy_manifold<N, T>(part.proxy, obstacle, {margin}, [&](Manifold<N, T> manifold) {
            set_parts(manifold, label,
                      {.index = manifold.part_b, .material = manifold.material_b, .inner = manifold.inner_part_b});
            visit(manifold);
            return true;
        });
        return stop_search<T>;
    });
}

}  // namespace GRAZE_NAMESPACE::detail
