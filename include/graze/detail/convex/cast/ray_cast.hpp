#pragma once

// Rays against one convex shape: a sphere by the ray's closest approach, a capsule as a sphere seen along its axis, and
// a box or hull by clipping the ray to its planes (Ericson, "Real-Time Collision Detection", 5.3).
//
// These answer when the ray clearly hits or clearly misses. One that starts inside, or passes within rounding of an
// edge, is cast as a moving point, which never slips between two shapes that share that edge.

#include <graze/detail/convex/cast/shape_cast.hpp>
#include <graze/detail/simd/lane_tools.hpp>
#include <graze/math/ray.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Where a ray enters a shape, as a length along it.
template <int N, Scalar T>
struct RayEntry {
    FastPathResult verdict = FastPathResult::Undecided;
    T distance{};
    Vec<N, T> normal{};

    static RayEntry miss() { return {.verdict = FastPathResult::Miss}; }
    static RayEntry hit(T distance, const Vec<N, T>& normal) { return {FastPathResult::Hit, distance, normal}; }
};

// In each of these the ray runs from `start`, relative to the proxy's origin, along a unit `direction`.

template <int N, Scalar T>
[[nodiscard]] RayEntry<N, T> intersect_sphere(const VecArg<N, T>& start, const VecArg<N, T>& direction, T radius,
                                              T tolerance) {
    // The textbook quadratic loses a far ray; its nearest approach does not.
    const T nearest = -math::dot(start, direction);
    const Vec<N, T> aside = math::reject(start + direction * nearest, direction);
    const T stray = math::length(aside);
    if (stray > radius + tolerance) return RayEntry<N, T>::miss();
    if (!(stray < radius)) return {};
    // Two roots of factors, because the difference of the squares would cancel, and overflow `Fixed`.
    const T half_chord = math::sqrt(radius - stray) * math::sqrt(radius + stray);
    return RayEntry<N, T>::hit(nearest - half_chord, math::normalize_or(aside - direction * half_chord, -direction));
}

template <int N, Scalar T>
[[nodiscard]] RayEntry<N, T> intersect_capsule(const VecArg<N, T>& start, const VecArg<N, T>& direction,
                                               const VecArg<N, T>& edge, T radius, T tolerance) {
    const auto [axis, length] = Polar<N, T>::of(edge);
    const auto [across, speed] = Polar<N, T>::of(math::reject(direction, axis));
    // Dividing by the speed across the axis magnifies rounding, so a ray within 15 degrees of the axis is left to the
    // cast. So is a capsule whose radius is too small for its normal to have three good digits.
    constexpr T min_speed = constant<T>(0.25);
    const T min_radius = tolerance * T(1024);
    if (!(speed > min_speed && radius > min_radius)) return {};

    // Seen along its axis the capsule is a sphere. A hit on that which is past an end can only be on that end.
    RayEntry<N, T> side = intersect_sphere<N, T>(math::reject(start, axis), across, radius, tolerance);
    if (side.verdict != FastPathResult::Hit) return side;
    side.distance /= speed;
    side.normal = math::normalize(math::reject(side.normal, axis));
    const T height = math::dot(start + direction * side.distance, axis);
    if (height >= T(0) && height <= length) return side;
    return intersect_sphere<N, T>(height < T(0) ? start : start - edge, direction, radius, tolerance);
}

inline namespace GRAZE_ISA {

/// Narrows a ray down by the planes of a polytope, eight at a time. Faces are numbered in the order given, and the
/// first of those that are entered at once is the one hit, so a block may be padded with repeats.
template <int N, Scalar T>
class PlaneClipper {
public:
    GRAZE_INLINE PlaneClipper(const Vec<N, T>& origin, const Vec<N, T>& direction, T tolerance)
        : origin_(origin), direction_(direction), tolerance_(tolerance) {}

    GRAZE_INLINE void clip(const VecLanes<N, T>& normals, const Lanes<T>& offsets) {
        // How far outside each plane the ray starts, and how fast that grows.
        const Lanes<T> height = dot(normals, origin_) - offsets;
        const Lanes<T> slope = dot(normals, direction_);
        const auto enters = slope <= -tolerance::epsilon<T>;
        const auto leaves = slope >= tolerance::epsilon<T>;
        // A ray that runs along a plane stays on the side where it starts.
        const auto is_parallel = abs(slope) < tolerance::epsilon<T>;
        parallel_height_ = max(parallel_height_, select(is_parallel, height, -unbounded<T>));

        const Lanes<T> rate = T(1) / select(is_parallel, T(1), slope);
        const Lanes<T> crossing = -height * rate;
        // Each crossing is an interval. A hit must hold for the narrowest reading of them all, and a miss for the
        // widest.
        const Lanes<T> error_bound = abs(rate * tolerance_);
        const Lanes<T> earliest = crossing - error_bound;
        sure_leave_ = min(sure_leave_, select(leaves, earliest, unbounded<T>));
        loose_leave_ = min(loose_leave_, select(leaves, crossing + error_bound, unbounded<T>));
        loose_enter_ = max(loose_enter_, select(enters, earliest, -unbounded<T>));
        const auto is_later = enters & (crossing > enter_);
        enter_ = select(is_later, crossing, enter_);
        first_face_ = select(is_later, next_face_, first_face_);
        next_face_ += T(static_cast<int>(lane_count));
    }

    /// `normal_of(face)` is asked only for a hit.
    [[nodiscard]] GRAZE_INLINE RayEntry<N, T> finish(const std::invocable<std::size_t> auto& normal_of) const {
        if (((parallel_height_ > tolerance_ * T(4)) | (horizontal_max(loose_enter_) > loose_leave_)).bits() != 0)
            return RayEntry<N, T>::miss();
        const Lanes<T> enter = horizontal_max(enter_);
        if (((parallel_height_ > -tolerance_) | (enter >= sure_leave_)).bits() != 0) return {};
        const Lanes<T> faces = first_face_ + pattern<T, 0, 1, 2, 3, 4, 5, 6, 7>();
        const auto face = static_cast<int>(horizontal_min(select(enter_ == enter, faces, unbounded<T>)).first());
        return RayEntry<N, T>::hit(enter.first(), normal_of(static_cast<std::size_t>(face)));
    }

private:
    VecLanes<N, T> origin_;
    VecLanes<N, T> direction_;
    Lanes<T> enter_ = -unbounded<T>;
    Lanes<T> first_face_ = T(0);  ///< Of the block that `enter_` came from.
    Lanes<T> loose_enter_ = -unbounded<T>;
    Lanes<T> sure_leave_ = unbounded<T>;
    Lanes<T> loose_leave_ = unbounded<T>;
    Lanes<T> parallel_height_ = -unbounded<T>;
    T tolerance_;
    T next_face_{};
};

}  // namespace GRAZE_ISA

template <int N, Scalar T>
[[nodiscard]] RayEntry<N, T> intersect_polytope(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& start,
                                                const VecArg<N, T>& direction, T tolerance) {
    const Vec<N, T> local_direction = math::multiply_transposed(proxy.axes, direction);
    PlaneClipper<N, T> clipper(math::multiply_transposed(proxy.axes, start), local_direction, tolerance);
    if (proxy.kind == CoreKind::Box) {
        // Two faces for each axis, and then those of x again.
        constexpr int z = N - 2;
        const VecLanes<N, T> normals(pattern<T, 1, -1, 0, 0, 1 - z, z - 1, 1, -1>(),
                                     pattern<T, 0, 0, 1, -1, 0, 0, 0, 0>(), pattern<T, 0, 0, 0, 0, z, -z, 0, 0>());
        clipper.clip(normals, dot(abs_of(normals), VecLanes<N, T>(proxy.half_extents)));
        return clipper.finish([&](std::size_t face) {
            return at(proxy.axes, face / 2) * -math::copysign(T(1), at(local_direction, face / 2));
        });
    }
    const Polytope<N, T>& hull = proxy.hull();
    if (hull.rank < N) return {};
    for (std::size_t block = 0; block < hull.normal_blocks.size(); ++block)
        clipper.clip(hull.normal_blocks[block], Lanes<T>::load(&hull.offsets[block * lane_count]));
    return clipper.finish([&](std::size_t face) { return math::multiply(proxy.axes, hull.normal(face)); });
}

/// A triangle in 3D or a segment in 2D: a piece of a plane.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Vec<N, T> front_normal(const ConvexProxy<N, T>& proxy) {
    if constexpr (N == 2)
        return proxy.kind == CoreKind::Segment ? -math::perpendicular(math::rescaled(proxy.axes[0])) : Vec<N, T>{};
    else return proxy.kind == CoreKind::Triangle ? triangle_normal(proxy.axes[0], proxy.axes[1]) : Vec<N, T>{};
}

template <int N, Scalar T>
[[nodiscard]] RayEntry<N, T> intersect_facet(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& start,
                                             const VecArg<N, T>& direction, T tolerance) {
    const Vec<N, T> normal = math::normalize(front_normal(proxy));
    const T slope = math::dot(normal, direction);
    constexpr T min_slope = constant<T>(0.01);  // A flatter ray would magnify rounding over a hundred times.
    if (!(math::abs(slope) > min_slope)) return {};
    const T distance = -math::dot(start, normal) / slope;
    const Vec<N, T> point = start + direction * distance;

    T excess{};  // How far the point is outside the facet's rim.
    if constexpr (N == 2) {
        const Vec<2, T> along = math::perpendicular(normal);
        excess = math::max(-math::dot(point, along), math::dot(point - proxy.axes[0], along));
    } else {
        const auto outside = [&](const Vec<3, T>& from, const Vec<3, T>& to) {
            return math::dot(point - from, math::normalize(math::cross(math::rescaled(to - from), normal)));
        };
        excess = math::max(math::max(outside({}, proxy.axes[0]), outside(proxy.axes[0], proxy.axes[1])),
                           outside(proxy.axes[1], {}));
    }
    if (excess * math::abs(slope) > tolerance) return RayEntry<N, T>::miss();
    if (!(excess < -tolerance)) return {};
    return RayEntry<N, T>::hit(distance, slope < T(0) ? normal : -normal);
}

template <int N, Scalar T>
[[nodiscard]] RayEntry<N, T> intersect_convex(const ConvexProxy<N, T>& proxy, const VecArg<N, T>& start,
                                              const VecArg<N, T>& direction, T tolerance) {
    using enum CoreKind;
    if (proxy.kind == Point) return intersect_sphere<N, T>(start, direction, proxy.radius, tolerance);
    if (proxy.radius > T(0)) {
        return proxy.kind == Segment ? intersect_capsule<N, T>(start, direction, proxy.axes[0], proxy.radius, tolerance)
                                     : RayEntry<N, T>{};
    }
    if (proxy.kind == Box || proxy.kind == Hull)
        return proxy.rigid ? intersect_polytope(proxy, start, direction, tolerance) : RayEntry<N, T>{};
    return intersect_facet(proxy, start, direction, tolerance);
}

/// A length that the core does not reach beyond, from the proxy's origin, cheaply.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY T rough_size(const ConvexProxy<N, T>& proxy) {
    switch (proxy.kind) {
        case CoreKind::Segment: return math::max_abs(proxy.axes[0]);
        case CoreKind::Triangle: return math::max(math::max_abs(proxy.axes[0]), math::max_abs(proxy.axes[1]));
        case CoreKind::Box:
        case CoreKind::Cylinder: return math::max_component(proxy.half_extents);
        case CoreKind::Hull: return math::max_abs(math::max(-proxy.hull().bounds.min, proxy.hull().bounds.max));
        default: return T(0);
    }
}

/// `travel` is the ray's direction.
template <int N, Scalar T>
[[nodiscard]] std::optional<CastHit<N, T>> cast_ray(const Ray<N, T>& ray, const Polar<N, T>& travel,
                                                    const ConvexProxy<N, T>& proxy) {
    if (travel.length > T(0)) {
        const Vec<N, T> start = ray.origin - proxy.origin;
        const T tolerance =
            tolerance::placement(rough_size(proxy) + proxy.radius, math::max_abs(start) + math::max_abs(proxy.origin));
        const RayEntry<N, T> entry = intersect_convex(proxy, start, travel.direction, tolerance);
        if (entry.verdict == FastPathResult::Miss) return {};
        const T steepness = -math::dot(entry.normal, travel.direction);
        if (entry.verdict == FastPathResult::Hit && entry.distance * steepness > tolerance) {
            const T t = entry.distance / travel.length;
            if (t <= ray.max_t) return CastHit<N, T>{t, ray.origin + travel.direction * entry.distance, entry.normal};
            if ((t - ray.max_t) * travel.length * steepness > tolerance) return {};
        }
    }
    return shape_cast(ConvexProxy<N, T>::point(ray.origin), travel, proxy, ray.max_t);
}

}  // namespace GRAZE_NAMESPACE::detail
