#pragma once

// What touches during the motion that `DeformableMesh::set_motion` gave. Visitors may return false to stop.

#include <graze/core/function_ref.hpp>
#include <graze/deformable/deformable_mesh.hpp>
#include <graze/deformable/results.hpp>
#include <graze/detail/deformable/impact_finder.hpp>

namespace GRAZE_NAMESPACE {

/// Calls `visit(impact)` once for each two features that touch, unless they share a vertex. If there are none, a mesh
/// that starts without crossing itself also ends so.
template <Scalar T, std::invocable<const DeformableImpact<3, T>&> Visitor>
void for_each_self_impact(const DeformableMesh<3, T>& mesh, Visitor&& visit) {
    const detail::DeformableData<T>& data = detail::Internals::of(mesh);
    detail::ImpactFinder<T>::run(data, data, true, [&](const DeformableImpact<3, T>& impact) {
        return detail::visit_and_continue(visit, impact);
    });
}

/// Likewise for the features of `a` with those of `b`.
template <Scalar T, std::invocable<const DeformableImpact<3, T>&> Visitor>
void for_each_impact(const DeformableMesh<3, T>& a, const DeformableMesh<3, T>& b, Visitor&& visit) {
    detail::ImpactFinder<T>::run(
        detail::Internals::of(a), detail::Internals::of(b), false,
        [&](const DeformableImpact<3, T>& impact) { return detail::visit_and_continue(visit, impact); });
}

}  // namespace GRAZE_NAMESPACE
