#pragma once

// Tells a cast that runs into a shape from one that only slides along it. Where the cast itself cannot tell, the volume
// that the mover sweeps is collided with the target: a graze leaves it no deeper than rounding.

#include <graze/detail/convex/cast/cast_path.hpp>
#include <graze/detail/convex/epa/gjk_epa.hpp>
#include <graze/detail/core/entry_points.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The volume that a core covers as it moves by `stretch` either way.
template <int N, Scalar T>
struct SweptCore {
    const ConvexProxy<N, T>& proxy;
    Vec<N, T> stretch;

    static constexpr SupportOps<N, T> ops{.support = [](const void* shape, const Vec<N, T>& direction) {
        const auto& swept = *static_cast<const SweptCore*>(shape);
        return core_support(swept.proxy, direction) +
               (math::dot(direction, swept.stretch) > T(0) ? swept.stretch : -swept.stretch);
    }};
};

/// Whether going on from a contact leads into `b`, and not just along or off it. This is what lets a box slide over the
/// internal edge between two tiles: it touches the side of the next one, but its path is no deeper in it than rounding.
template <int N, Scalar T>
[[nodiscard]] bool goes_deeper(const ConvexProxy<N, T>& a, const Polar<N, T>& travel, const ConvexProxy<N, T>& b,
                               const CastHit<N, T>& cast) {
    if (cast.is_head_on) return true;
    const T slope = -math::dot(cast.normal, travel.direction);
    if (!(slope > tolerance::length(half<T>) && travel.length > T(0))) return false;
    if (a.kind == CoreKind::HalfSpace || b.kind == CoreKind::HalfSpace) return true;

    // The direction matters, not the length, or short steps would creep in. The path also runs back from the contact,
    // or it could leave a flat shape by the far side at no depth.
    const T size =
        math::max_component(core_bounds(a).half_extents() + core_bounds(b).half_extents()) + a.radius + b.radius;
    const SweptCore<N, T> swept{a, travel.direction * math::clamp(travel.length, size / T(4), size * T(4))};
    ConvexProxy<N, T> path = ConvexProxy<N, T>::curved(&swept, SweptCore<N, T>::ops);
    ConvexProxy<N, T> target = b;
    path.radius = a.radius;
    path.origin = (a.origin - b.origin) + travel.direction * (travel.length * cast.t);
    target.origin = {};
    const Separation<N, T> overlap = gjk_epa(path, target, T(0), -cast.normal);
    // The way out of the path is not along the cast's normal, so its tolerance may be wider than the cast's.
    const T reach = math::max_abs(overlap.normal * b.origin);
    const T rounding = math::max(cast.tolerance, tolerance::placement(size, reach)) +
                       tolerance::placement(T(0), travel.length * cast.t);
    return -overlap.distance > math::max(cast.depth, T(0)) + rounding;
}
GRAZE_ENTRY_POINT(goes_deeper);

}  // namespace GRAZE_NAMESPACE::detail
