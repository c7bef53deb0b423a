#pragma once

// The touch tolerance along a contact's normal.
//
// Each coordinate is rounded on its own, so a gap along y is known as well as the y coordinates are, however wide the
// shapes or however far out along x. The pair tests need a tolerance before they have a normal, and so take the largest
// size and coordinate in any direction. Where that is coarse for the smaller shape, their answer is narrowed here.
//
// The smaller shape always counts in full: a normal is known only to rounding, and may tilt by that across the contact.

#include <graze/detail/convex/separation.hpp>
#include <graze/detail/proxy/supporting_face.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A tolerance is coarse above this many times that of the smaller shape alone, which in `float` is 1/4000 of its size.
/// Nothing shows below that, and ordinary pairs are spared the second look.
template <Scalar T>
inline constexpr T max_tolerance_ratio = T(256);

/// Whether `tolerance` is coarse for a pair whose smaller shape has the half size `size`.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE bool is_coarse(T tolerance, T size) {
    // A floating-point resolution is too small to matter, and leaving it out saves the quickest tests an instruction.
    if constexpr (std::same_as<T, Fixed>) return tolerance > tolerance::length(size) * max_tolerance_ratio<T>;
    else return tolerance > size * (tolerance::length(T(1)) * max_tolerance_ratio<T>);
}

/// Whether one of two half sizes is enough to make the tolerance coarse for the other.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE bool is_lopsided(T size_a, T size_b) {
    return math::max(size_a, size_b) > math::min(size_a, size_b) * max_tolerance_ratio<T>;
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY GRAZE_NOINLINE T measured_core_size(const ConvexProxy<N, T>& proxy) {
    return math::max_component(core_bounds(proxy).half_extents());
}

/// About the largest half extent of a proxy. A half-space has no size that rounds, and counts as 0.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE T half_size(const ConvexProxy<N, T>& proxy) {
    using enum CoreKind;
    if (proxy.kind == Point || proxy.kind == HalfSpace) return proxy.radius;
    if (proxy.kind == Segment) return math::max_abs(proxy.axes[0]) * half<T> + proxy.radius;
    if (proxy.kind == Triangle)
        return math::max(math::max_abs(proxy.axes[0]), math::max_abs(proxy.axes[1])) * half<T> + proxy.radius;
    // The copy keeps the caller's proxy in registers on the other paths.
    if (!proxy.rigid || proxy.kind == Curved) return measured_core_size(ConvexProxy<N, T>(proxy)) + proxy.radius;
    return math::max_component(proxy.kind == Hull ? proxy.hull().bounds.half_extents() : proxy.half_extents) +
           proxy.radius;
}

/// The half size of the smaller of two proxies, which is never a half-space.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE T lesser_size(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b) {
    return math::min(a.kind == CoreKind::HalfSpace ? max_coordinate<T> : half_size(a),
                     b.kind == CoreKind::HalfSpace ? max_coordinate<T> : half_size(b));
}

/// Whether a result should go through `narrowed`. Across a wide gap, a coarse tolerance is still a small part of it.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool is_coarse(const Separation<N, T>& result, T lesser_size) {
    return is_coarse(result.tolerance, lesser_size + math::abs(result.distance));
}

/// Whether a pair is so round that a coarse `tolerance` barely tilts its normal, even at a rim.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool has_steady_normal(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b,
                                                  const Separation<N, T>& contact) {
    return a.radius + b.radius + math::min(contact.distance, T(0)) > contact.tolerance * max_tolerance_ratio<T>;
}

/// The sizes and coordinates of a pair along each of the world's axes.
template <int N, Scalar T>
class PairExtents {
public:
    PairExtents(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b) {
        const Extents of_a = extents_of(a);
        const Extents of_b = extents_of(b);
        is_a_larger_ =
            a.kind == CoreKind::HalfSpace || (b.kind != CoreKind::HalfSpace && of_a.half_size() >= of_b.half_size());
        larger_ = is_a_larger_ ? of_a : of_b;
        const Extents& smaller = is_a_larger_ ? of_b : of_a;
        reach_ = math::max(of_a.reach, of_b.reach);
        // A bare point has no scale but its position. With this size it keeps the rounding of that in all directions.
        constexpr T position_weight = constant<T>(0.25);  // As in `tolerance::placement`.
        lesser_size_ =
            smaller.half_size() > T(0) ? smaller.half_size() : math::max_abs(smaller.reach) * position_weight;
    }

    [[nodiscard]] bool is_a_larger() const { return is_a_larger_; }
    [[nodiscard]] T lesser_size() const { return lesser_size_; }
    [[nodiscard]] T total_size() const { return lesser_size_ + larger_.half_size(); }
    [[nodiscard]] bool is_lopsided() const { return larger_.half_size() > lesser_size_ * max_tolerance_ratio<T>; }

    /// Gaps that differ by no more than this are equally wide.
    [[nodiscard]] T tie() const { return tolerance::length(lesser_size_ / T(4)); }

    /// The world's axis along which the larger shape is thinnest.
    [[nodiscard]] Vec<N, T> thin_axis() const { return math::unit_axis<Vec<N, T>>(math::largest_axis(-larger_.core)); }

    [[nodiscard]] T tolerance_along(const Vec<N, T>& normal) const {
        const auto along = [&](const Vec<N, T>& v) {
            return math::min(math::dot(math::abs(normal), v), math::max_component(v));
        };
        const T larger_size = is_lopsided() ? along(larger_.core) + larger_.radius : larger_.half_size();
        return tolerance::placement(lesser_size_ + larger_size, along(reach_));
    }

private:
    struct Extents {
        Vec<N, T> core{};
        Vec<N, T> reach{};
        T radius{};

        [[nodiscard]] T half_size() const { return math::max_component(core) + radius; }
    };

    static Extents extents_of(const ConvexProxy<N, T>& proxy) {
        if (proxy.kind == CoreKind::Hull) {
            // Terms that cancel in a rotated vertex have still been rounded, so each counts with its own size.
            const Aabb<N, T>& local = proxy.hull().bounds;
            const Mat<N, T> spread = math::abs(proxy.axes);
            return {math::multiply(spread, local.half_extents()),
                    math::abs(proxy.origin) + math::multiply(spread, math::abs(local.center())), proxy.radius};
        }
        const Aabb<N, T> box = core_bounds(proxy);
        return {box.half_extents(), math::abs(proxy.origin) + math::abs(box.center()), proxy.radius};
    }

    Extents larger_;
    Vec<N, T> reach_{};
    T lesser_size_{};
    bool is_a_larger_ = false;
};

/// The gap between two bounded proxies along a unit axis from `a` to `b`.
template <int N, Scalar T>
[[nodiscard]] T gap_along(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b, const VecArg<N, T>& axis) {
    return math::dot(((b.origin - a.origin) - core_support(a, axis)) + core_support(b, -axis), axis) -
           (a.radius + b.radius);
}

/// Whether `point`, seen along the face's normal, is no further outside it than `slack`.
template <int N, Scalar T>
[[nodiscard]] bool is_over_face(const Face<N, T>& face, const VecArg<N, T>& point, T slack) {
    const auto& corners = face.corners;
    for (std::size_t to = 0, from = corners.size() - 1; to < corners.size(); from = to++) {
        Vec<N, T> outward = math::normalize(corners[to].position - corners[from].position);
        if constexpr (N == 3) {
            outward = math::cross(outward, face.normal);
            // The face may be wound either way.
            if (math::dot(corners[(to + 1) % corners.size()].position - corners[to].position, outward) > T(0))
                outward = -outward;
        }
        if (math::dot(point - corners[to].position, outward) > slack) return false;
    }
    return true;
}

/// Narrows a contact near the rim of a face of `a` that is very wide, or far from the origin.
///
///                 ( )  b           Where the rim is, only the coarse tolerance tells. The normal from there is tilted,
///       ---------o- -              so its tolerance is coarse too, and b would touch from well above. But the face's
///           a    |                 own normal proves that it does not.
///
/// So the faces of `a` compete with the normal that was found, and the axis wins that proves the widest gap.
template <int N, Scalar T>
[[nodiscard]] Separation<N, T> narrowed_by_faces(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b,
                                                 const PairExtents<N, T>& extents, const Separation<N, T>& coarse) {
    // The test may have stopped anywhere within its own tolerance. Its points and its axis bound how far off it is.
    const T doubt =
        math::abs(math::dot(coarse.point_b - coarse.point_a, coarse.normal) - gap_along(a, b, coarse.normal));
    Separation<N, T> best = coarse;
    best.tolerance = math::min(extents.tolerance_along(coarse.normal) + doubt, coarse.tolerance);

    // A face wins a tie, since its points come from `b`, and are the more precise if that is much smaller.
    for (const Vec<N, T>& direction : {extents.thin_axis(), -extents.thin_axis(), coarse.normal}) {
        Face<N, T> face;
        find_face(a, direction, face);
        if (face.normal == Vec<N, T>{}) continue;
        const T gap = gap_along(a, b, face.normal);
        const T tolerance = math::min(extents.tolerance_along(face.normal), coarse.tolerance);
        if (!(gap - tolerance + extents.tie() >= best.distance - best.tolerance)) continue;

        Vec<N, T> point = support(b, -face.normal);
        // A flat side may reach out over the rim, and then only the point that was found is on both shapes.
        if (b.kind != CoreKind::Point && !is_over_face(face, point - a.origin, coarse.tolerance)) {
            const T drop = math::dot(point - coarse.point_b, face.normal);
            // At a corner, another face may be as good as the one that was found, but has other points.
            if (math::abs(drop) > coarse.tolerance * T(2) + doubt) continue;
            point = coarse.point_b + face.normal * drop;
        }
        best = {gap, tolerance, face.normal, point - face.normal * gap, point};
    }
    return best;
}

/// The result of a pair test, with the tolerance along its normal. One that is beyond `margin` stays as it is.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE Separation<N, T> narrowed(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b, T margin,
                                                       Separation<N, T> result) {
    if (!result.is_within(margin)) return result;
    const PairExtents<N, T> extents(a, b);
    if (!is_coarse(result, extents.lesser_size())) return result;
    const auto by_faces_of_a = [&] { return narrowed_by_faces(a, b, extents, result); };
    const auto by_faces_of_b = [&] { return narrowed_by_faces(b, a, extents, result.flipped()).flipped(); };
    const bool is_bounded = a.kind != CoreKind::HalfSpace && b.kind != CoreKind::HalfSpace;
    if (is_bounded && extents.is_lopsided()) return extents.is_a_larger() ? by_faces_of_a() : by_faces_of_b();

    Separation<N, T> best = result;
    best.tolerance = math::min(extents.tolerance_along(result.normal), result.tolerance);
    // Shapes that overlap by more than that have no gap for a face to prove.
    if (!is_bounded || best.distance < -best.tolerance || has_steady_normal(a, b, result)) return best;
    for (const Separation<N, T>& other : {by_faces_of_a(), by_faces_of_b()}) {
        // Far coordinates spoil no points, so here a face must do better than tie.
        if (other.distance - other.tolerance > best.distance - best.tolerance + extents.tie()) best = other;
    }
    return best;
}
GRAZE_ENTRY_POINT(narrowed);

}  // namespace GRAZE_NAMESPACE::detail
