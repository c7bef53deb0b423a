#pragma once

#include <graze/detail/solver/resolve_manifold.hpp>

namespace GRAZE_NAMESPACE {

/// Changes the velocities of two bodies so that they bounce and rub where they meet. Every point of the manifold
/// counts as touching, and its normal leads from `a` to `b`. Bodies that are parting are left alone. It is `refused`
/// if a body or the material is not valid, or the normal is not of unit length.
template <int N, Scalar T>
Impact<N, T> resolve(BodyState<N, T>& a, BodyState<N, T>& b, const Manifold<N, T>& manifold,
                     const ContactMaterial<T>& material = {}) {
    return detail::resolve_manifold(a, b, manifold, material);
}

template <int N, Scalar T>
Impact<N, T> resolve(BodyState<N, T>& a, BodyState<N, T>& b, const Contact<N, T>& contact,
                     const ContactMaterial<T>& material = {}) {
    return resolve(a, b, detail::manifold_at<N, T>(contact.point, contact.normal, contact.depth), material);
}

/// For a ray or sweep of `a` that hit `b`. Move `a` to where it hit first.
template <int N, Scalar T>
Impact<N, T> resolve(BodyState<N, T>& a, BodyState<N, T>& b, const Hit<N, T>& hit,
                     const ContactMaterial<T>& material = {}) {
    return resolve(a, b, detail::manifold_at<N, T>(hit.point, -hit.normal, hit.depth), material);
}

}  // namespace GRAZE_NAMESPACE
