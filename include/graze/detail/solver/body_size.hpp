#pragma once

// The measures of a body's shape from which the solver takes all its lengths, so that any unit works untuned.

#include <graze/detail/proxy/inner_radius.hpp>
#include <graze/detail/proxy/parts.hpp>
#include <graze/detail/solver/twist.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct BodySize {
    T width{};         ///< The shortest side of its bounds, or a sixteenth of `reach` if that is more.
    T reach{};         ///< From its center of mass to the furthest corner of those.
    T thickness{};     ///< Twice the inner radius of its thinnest part.
    T swing{};         ///< Like `reach`, but 0 for a ball, which fills the same space however it turns.
    Vec<N, T> axle{};  ///< In its own frame: a spin about this changes nothing either. Zero if there is none.

    /// `shape` is bounded, and in the body's frame.
    [[nodiscard]] static BodySize of(const ShapeProxy<N, T>& shape, const Vec<N, T>& center) {
        const Aabb<N, T> box = bounds_of(shape);
        BodySize size{.reach = math::length(math::max(center - box.min, box.max - center)), .thickness = unbounded<T>};
        size.width = math::max(math::min_component(box.max - box.min), size.reach / T(16));
        size.swing = size.reach;
        search_parts(shape, overlapping(Aabb<N, T>::everything()), [&](const Part<N, T>& part) {
            // The facets of a solid are as thick as it is.
            const bool is_skin = !shape.is_convex() && part.proxy.kind < CoreKind::Box && part.proxy.radius == T(0);
            size.thickness = math::min(
                size.thickness, is_skin ? math::min_component(box.half_extents()) : inner_radius(part.proxy) * T(2));
            return T(0);
        });
        if (shape.is_convex()) size.find_symmetry(shape.convex, center);
        return size;
    }

    /// Whether a part of it can get through a wall while its center is far from that.
    [[nodiscard]] GRAZE_INLINE bool is_slender() const { return reach > thickness * T(2); }

    /// Whether a `travel` of its surface is enough for that.
    [[nodiscard]] GRAZE_INLINE bool may_pierce(T travel, T skin) const {
        return is_slender() && travel * T(4) > thickness + skin * T(2);
    }

    /// How fast a spin sweeps its surface through space.
    [[nodiscard]] GRAZE_INLINE T swing_speed(const Angular<N, T>& spin, const Rotation<N, T>& rotation) const {
        if constexpr (N == 3) {
            if (axle != Vec<3, T>{}) return math::length(math::cross(spin, rotation * axle)) * swing;
        }
        return angular::length(spin) * swing;
    }

private:
    void find_symmetry(const ConvexProxy<N, T>& shape, const Vec<N, T>& center) {
        const Vec<N, T> offset = center - shape.origin;
        if (shape.kind == CoreKind::Point) swing = math::length(offset);
        if constexpr (N == 3) {
            const Vec<3, T> own = shape.rigid ? math::multiply(shape.axes, axis_of_revolution(shape)) : Vec<3, T>{};
            const Vec<3, T> axis = math::normalize(shape.kind == CoreKind::Segment ? shape.axes[0] : own);
            if (math::max_abs(math::cross(offset, axis)) <= reach / T(1024)) axle = axis;
        }
    }
};

}  // namespace GRAZE_NAMESPACE::detail
