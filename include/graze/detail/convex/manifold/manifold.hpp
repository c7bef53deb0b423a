#pragma once

// The contact manifold of two convex shapes: up to four points that span the area where they meet, built in one shot
// rather than gathered over frames (Gregorius, "Robust Contact Creation for Physics Simulations", 2015).

#include <graze/detail/convex/manifold/face_manifold.hpp>
#include <graze/detail/convex/pair_cache.hpp>
#include <graze/detail/core/entry_points.hpp>

namespace GRAZE_NAMESPACE::detail {

/// False if the pair has no clipper of its own, or that has declined.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool try_fast_clip(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b,
                                              const Separation<N, T>& contact, T margin, Manifold<N, T>& manifold) {
    return PairLookup<FastPath::Clip, N, T>::with_row(
        a, b, [&](auto row) GRAZE_INLINE_LAMBDA { return row.clip(a, b, contact, margin, manifold); });
}

/// Fills an empty manifold for proxies that are within `margin`.
template <int N, Scalar T>
GRAZE_INLINE void build_manifold(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b,
                                 const Separation<N, T>& contact, T margin, Manifold<N, T>& manifold) {
    manifold.normal = copy_of(contact.normal);
    if (a.kind == CoreKind::Point || b.kind == CoreKind::Point) add_single_point(contact, margin, manifold);
    else if (!try_fast_clip(a, b, contact, margin, manifold)) add_face_points(a, b, contact, margin, manifold);
}

template <int N, Scalar T>
GRAZE_NOINLINE T find_and_clip_contact(const ShapeOrProxy auto& a, const ShapeOrProxy auto& b,
                                       const QueryOptions<N, T>& options, Manifold<N, T>& result) {
    const ConvexProxy<N, T>& proxy_a = as_proxy(a);
    const ConvexProxy<N, T>& proxy_b = as_proxy(b);
    const Separation<N, T> separation = cached_closest_features(proxy_a, proxy_b, options);
    if (separation.is_within(options.margin)) build_manifold(proxy_a, proxy_b, separation, options.margin, result);
    return separation.clearance(options.margin);
}

/// Fills an empty manifold, or leaves it empty and returns how far beyond the margin the shapes surely are.
template <int N, Scalar T>
GRAZE_KERNEL T convex_manifold(const ShapeOrProxy auto& a, const ShapeOrProxy auto& b,
                               const QueryOptions<N, T>& options, Manifold<N, T>& result) {
    T clearance(0);
    const auto collide = [&](auto row) GRAZE_INLINE_LAMBDA {
        return row.manifold(as_proxy(a), as_proxy(b), options.margin, result, clearance);
    };
    if (!PairLookup<FastPath::Manifold, N, T>::with_row(as_proxy(a), as_proxy(b), collide))
        return find_and_clip_contact(a, b, options, result);
    remember(options, result.normal);
    return clearance;
}

/// The same for proxies alone.
template <int N, Scalar T>
T convex_proxy_manifold(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b, const QueryOptions<N, T>& options,
                        Manifold<N, T>& result) {
    if (const auto twin = avx2_twin<convex_proxy_manifold<N, T>>()) return twin(a, b, options, result);
    return convex_manifold(a, b, options, result);
}
GRAZE_ENTRY_POINT(convex_proxy_manifold);

}  // namespace GRAZE_NAMESPACE::detail
