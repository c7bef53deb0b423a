#pragma once

// Contacts of a deformable mesh with itself and with other ones. Visitors may return false to stop.

#include <graze/core/function_ref.hpp>
#include <graze/deformable/deformable_mesh.hpp>
#include <graze/deformable/results.hpp>
#include <graze/detail/deformable/contact_finder.hpp>

namespace GRAZE_NAMESPACE {

/// Calls `visit(contact)` once for each two triangles that are within the thickness of each other, at their nearest
/// points, with `part_a < part_b`. Those that share a vertex are left out.
template <Scalar T, std::invocable<const DeformableContact<3, T>&> Visitor>
void for_each_self_contact(const DeformableMesh<3, T>& mesh, Visitor&& visit) {
    const detail::DeformableData<T>& data = detail::Internals::of(mesh);
    detail::ContactFinder<T>::run(data, data, true, [&](const DeformableContact<3, T>& contact) {
        return detail::visit_and_continue(visit, contact);
    });
}

/// Likewise for each triangle of `a` and each of `b` that are within the mean of the two thicknesses.
template <Scalar T, std::invocable<const DeformableContact<3, T>&> Visitor>
void for_each_contact(const DeformableMesh<3, T>& a, const DeformableMesh<3, T>& b, Visitor&& visit) {
    detail::ContactFinder<T>::run(
        detail::Internals::of(a), detail::Internals::of(b), false,
        [&](const DeformableContact<3, T>& contact) { return detail::visit_and_continue(visit, contact); });
}

}  // namespace GRAZE_NAMESPACE
