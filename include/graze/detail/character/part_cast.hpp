#pragma once

// Casts a character against one convex part, and stops it a gap short.
//
// The planes of the part's faces settle most cases: the path stays clear of one, or the character's leading point comes
// down inside the face. The rest take conservative advancement. The gap is kept only to what the shape itself would run
// into, so a character passes a corner that it clears, and enters a hole that it fits.
//
//        +-----+                +-----+
//        |     |                |     |
//        +-----+                +-----+
//           |   +----              | +------
//           v   |   passes         v |   stops a gap above

#include <graze/detail/character/nearby_parts.hpp>
#include <graze/detail/convex/dispatch.hpp>
#include <graze/detail/proxy/reaches.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct PartTouch {
    T t{};
    Vec<N, T> normal{};  ///< Out of the part.
    Vec<N, T> point{};
    T gap{};  ///< At `t`. It is less than was asked for if the cast began nearer.
    T tolerance{};
    bool is_face = false;  ///< It is on a face of the part, and so no internal edge.
};

template <int N, Scalar T>
class PartCast {
public:
    using V = Vec<N, T>;
    using Touch = PartTouch<N, T>;

    enum class Verdict : std::uint8_t { Miss, Hit, Undecided };

    PartCast(const CharacterShape<N, T>& shape, const V& from, const V& motion, T gap)
        : shape_(shape), from_(from), motion_(motion), travel_(Polar<N, T>::of(motion)), gap_(gap) {}

    /// If it is undecided, the part is not met before `touch.t`.
    [[nodiscard]] GRAZE_INLINE Verdict by_faces(const NearPart<N, T>& part, Touch& touch) const {
        touch.t = T(0);
        touch.is_face = false;
        bool is_missed = false;
        for_each_face(part, [&](const V& normal, T start, T tolerance) GRAZE_INLINE_LAMBDA {
            if (start < -overlap_tolerances * tolerance) return;
            const T closing = -math::dot(motion_, normal);
            is_missed = is_missed || stays_clear(start, closing, tolerance);
            if (is_missed) return;
            const T t = start - gap_ > tolerance ? (start - gap_) / closing : T(0);
            if (!touch.is_face || t > touch.t) touch = {t, normal, {}, start - closing * t, tolerance, true};
        });
        if (is_missed) return Verdict::Miss;
        if (!touch.is_face) return Verdict::Undecided;
        const V point = motion_ * touch.t + shape_.leading_point(-touch.normal) - touch.normal * touch.gap;
        touch.point = from_ + point;
        const V on_plane = point - (part.proxy.origin - from_);
        if (!is_over_face(part, on_plane, touch.normal)) return Verdict::Undecided;
        if (shape_.is_round()) return Verdict::Hit;
        // A corner may come within the gap of a face, and yet pass its edge.
        const T closing = math::max(-math::dot(travel_.direction, touch.normal), constant<T>(1e-3));
        const V further = travel_.direction * ((math::max(touch.gap, T(0)) + touch.tolerance * T(64)) / closing);
        return is_over_face(part, on_plane + further, touch.normal) ? Verdict::Hit : Verdict::Undecided;
    }

    /// The normal out of the part, if the shape starts nearer to it than so many tolerances.
    [[nodiscard]] std::optional<V> starts_within(const NearPart<N, T>& part, T tolerances) const {
        bool is_apart = false;
        for_each_face(part, [&](const V& /*normal*/, T start, T tolerance)
                                GRAZE_INLINE_LAMBDA { is_apart = is_apart || start >= tolerances * tolerance; });
        if (is_apart) return {};
        const Separation<N, T> contact =
            closest_features(shape_.rounded, local(part), math::max(tolerances, T(0)) * shape_.rounding);
        return contact.distance < tolerances * tolerance_of(contact) ? std::optional(-contact.normal) : std::nullopt;
    }

    /// Whether the shape overlaps the part where it starts, by more than rounding.
    [[nodiscard]] bool starts_inside(const NearPart<N, T>& part) const {
        return starts_within(part, -overlap_tolerances).has_value();
    }

    /// Conservative advancement of the shape or its sole, from `t` up to `limit`.
    [[nodiscard]] GRAZE_NOINLINE std::optional<Touch> advance(const ConvexProxy<N, T>& shape,
                                                              const NearPart<N, T>& part, T t, T limit) const {
        constexpr int max_steps = 16;  // Only a graze takes many. It then ends early, never late.
        const ConvexProxy<N, T> target = local(part);
        ConvexProxy<N, T> mover = shape;
        Separation<N, T> contact;
        for (int step = 0;; ++step) {
            mover.origin = shape.origin + motion_ * t;
            contact = closest_features(mover, target, gap_ + travel_.length * (T(1) - t), contact.normal);
            const T closing = math::dot(motion_, contact.normal);
            if (stays_clear(contact.distance, closing * (T(1) - t), tolerance_of(contact))) return {};
            if (contact.distance - gap_ <= tolerance_of(contact) || step == max_steps) break;
            t += (contact.distance - gap_) / closing;
            if (t > limit) return {};
        }
        const Touch touch{t,
                          -contact.normal,
                          from_ + contact.point_b,
                          contact.distance,
                          tolerance_of(contact),
                          is_face_normal(part, -contact.normal)};
        constexpr T cos_head_on = constant<T>(0.9999);
        const bool is_round = &shape == &shape_.rounded && shape_.is_round();
        if (is_round && (touch.is_face || math::dot(travel_.direction, contact.normal) > cos_head_on)) return touch;
        const bool tries_edges = !is_round || target.kind == CoreKind::Hull;
        const bool passes_by = target.kind != CoreKind::HalfSpace &&
                               way_past(mover, target, touch, tries_edges).length <= touch.tolerance * T(2);
        return passes_by ? std::nullopt : std::optional(touch);
    }

    /// A short shift across the path after which the shape would pass the part.
    [[nodiscard]] Polar<N, T> sidestep(const NearPart<N, T>& part, const Touch& touch) const {
        return way_past(shape_.rounded, local(part), touch, true);
    }

    /// Where the cast ends. Against a face that is square to an axis that is exact, for games that count in pixels.
    [[nodiscard]] V end_at(const NearPart<N, T>& part, const Touch& touch) const {
        V end = from_ + motion_ * touch.t;
        const int axis = math::largest_axis(math::abs(touch.normal));
        const T sign = math::copysign(T(1), at(touch.normal, axis));
        if (math::max_abs(touch.normal - math::unit_axis<V>(axis) * sign) > same_normal_error<T>()) return end;
        const T exact = sign > T(0) ? at(part.box.max, axis) - at(shape_.box.min, axis) + gap_
                                    : at(part.box.min, axis) - at(shape_.box.max, axis) - gap_;
        if (math::abs(exact - at(end, axis)) <= touch.tolerance * T(2)) at(end, axis) = exact;
        return end;
    }

    /// Up to this many tolerances deep, a shape only touches.
    static constexpr T overlap_tolerances = T(4);

private:
    /// A motion that was clipped to a plane may lead into it at this slope.
    static constexpr T rounding_slope = constant<T>(2e-5);

    [[nodiscard]] GRAZE_INLINE bool stays_clear(T start, T closing, T tolerance) const {
        const T end = start - closing;
        return end >= gap_ - tolerance || closing <= T(0) ||
               (closing <= travel_.length * rounding_slope && end >= tolerance * T(-2));
    }

    /// Near the world's origin, small steps are not rounded away.
    [[nodiscard]] GRAZE_INLINE ConvexProxy<N, T> local(const NearPart<N, T>& part) const {
        ConvexProxy<N, T> proxy = part.proxy;
        proxy.origin -= from_;
        return proxy;
    }

    [[nodiscard]] GRAZE_INLINE T tolerance_of(const Separation<N, T>& contact) const {
        return math::max(contact.tolerance, shape_.rounding_along(contact.normal));
    }

    /// Calls `visit(normal, gap, tolerance)` for the planes of those faces that look towards the shape, if the part is
    /// simple enough for that to be quick.
    GRAZE_INLINE void for_each_face(const NearPart<N, T>& part, const std::invocable<V, T, T> auto& visit) const {
        const ConvexProxy<N, T>& proxy = part.proxy;
        const V offset = from_ - proxy.origin;
        const auto visit_plane = [&](const V& normal, T height) GRAZE_INLINE_LAMBDA {
            const T rounding = tolerance::length(math::dot(math::abs(normal), math::abs(offset)) + height);
            visit(normal, math::dot(offset, normal) - (height + proxy.radius) - shape_.reach(-normal),
                  shape_.rounding_along(normal) + rounding);
        };
        const auto facing = [&](const V& normal) GRAZE_INLINE_LAMBDA {
            return normal * math::copysign(T(1), math::dot(offset + shape_.box.center(), normal));
        };
        if (part.front != V{}) {
            // The computed normal of a sliver is not exact, so it has some thickness along that.
            const V normal = facing(part.front);
            const T height = math::max(math::dot(proxy.axes[0], normal), math::dot(proxy.axes[N - 2], normal));
            visit_plane(normal, math::max(height, T(0)));
        } else if (proxy.kind == CoreKind::Box && proxy.rigid) {
            for (int i = 0; i < N; ++i) visit_plane(facing(at(proxy.axes, i)), at(proxy.half_extents, i));
        } else if (proxy.kind == CoreKind::HalfSpace) {
            visit_plane(proxy.plane_normal(), T(0));
        }
    }

    /// `point` is relative to the part's origin.
    [[nodiscard]] GRAZE_INLINE static bool is_over_face(const NearPart<N, T>& part, const V& point, const V& normal) {
        const ConvexProxy<N, T>& proxy = part.proxy;
        if (proxy.kind == CoreKind::HalfSpace) return true;
        if (proxy.kind == CoreKind::Box) {
            const V across = math::multiply_transposed(proxy.axes, point - normal * math::dot(point, normal));
            return math::max_component(math::abs(across) - proxy.half_extents) < T(0);
        }
        const V u = proxy.axes[0];
        if constexpr (N == 2) {
            return math::dot(point, math::rescaled(u)) > T(0) && math::dot(point - u, math::rescaled(u)) < T(0);
        } else {
            const auto is_left = [&](const V& start, const V& edge) GRAZE_INLINE_LAMBDA {
                return math::dot(math::cross(part.front, math::rescaled(edge)), point - start) > T(0);
            };
            const V v = proxy.axes[1];
            return is_left({}, u) && is_left(u, v - u) && is_left(v, -v);
        }
    }

    [[nodiscard]] static bool is_face_normal(const NearPart<N, T>& part, const V& normal) {
        constexpr T cos_same_normal = constant<T>(1 - 1e-6);
        const ConvexProxy<N, T>& proxy = part.proxy;
        if (part.front != V{}) return math::abs(math::dot(part.front, normal)) > cos_same_normal;
        if (proxy.kind == CoreKind::Box && proxy.rigid)
            return math::max_abs(math::multiply_transposed(proxy.axes, normal)) > cos_same_normal;
        if (proxy.kind <= CoreKind::Segment || proxy.kind == CoreKind::Curved) return false;
        if (proxy.kind == CoreKind::HalfSpace) return true;
        Face<N, T> face;
        find_face(proxy, normal, face);
        return math::dot(face.normal, normal) > cos_same_normal;
    }

    /// The separating axis test on the two outlines, seen along the path. The length is negative if they are apart.
    [[nodiscard]] Polar<N, T> way_past(const ConvexProxy<N, T>& mover, const ConvexProxy<N, T>& target,
                                       const Touch& touch, bool tries_edges) const {
        Polar<N, T> best{{}, unbounded<T>};
        const auto try_axis = [&](const V& axis, bool tries_opposite) {
            if (axis == V{} || best.length <= T(0)) return;
            const auto [target_back, target_ahead] = reaches_along(target, axis);
            const auto [mover_back, mover_ahead] = reaches_along(mover, axis);
            const T offset = math::dot(target.origin - mover.origin, axis);
            if (const T depth = target_ahead + mover_back + offset; depth < best.length) best = {axis, depth};
            if (!tries_opposite || best.length <= T(0)) return;
            if (const T depth = target_back + mover_ahead - offset; depth < best.length) best = {-axis, depth};
        };
        // The rounding of a short cross product would leave it at an angle to the path.
        const auto unit = [&](const V& across) {
            constexpr T least_length = constant<T>(1e-3);
            return math::max_abs(across) > least_length ? math::normalize(across) : V{};
        };
        const auto try_both = [&](const V& across) { try_axis(unit(across), true); };
        if constexpr (N == 2) {
            try_both(math::perpendicular(travel_.direction));
        } else {
            try_axis(unit(math::reject(touch.normal, travel_.direction)), false);
            if (!tries_edges) return best;
            try_both(math::reject(shape_.up, travel_.direction));
            for (const ConvexProxy<N, T>* proxy : {&target, &mover}) {
                const Mat<N, T>& axes = proxy->axes;
                if (proxy->kind == CoreKind::Cylinder) {
                    try_both(math::cross(travel_.direction, math::normalize(axes[2])));
                    continue;
                }
                const V third = proxy->kind == CoreKind::Triangle ? axes[1] - axes[0] : axes[2];
                for (const V& edge : {axes[0], axes[1], third})
                    try_both(math::cross(travel_.direction, math::normalize(edge)));
            }
        }
        return best;
    }

    const CharacterShape<N, T>& shape_;
    V from_;
    V motion_;
    Polar<N, T> travel_;
    T gap_;
};

}  // namespace GRAZE_NAMESPACE::detail
