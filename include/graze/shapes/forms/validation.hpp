#pragma once

#include <graze/core/error.hpp>
#include <graze/shapes/forms/form.hpp>
#include <optional>

namespace graze::detail {

template <Matrix M>
[[nodiscard]] GRAZE_INLINE bool is_finite(const M& matrix) {
    // A sum keeps any NaN or infinity.
    if constexpr (Vector2<Column<M>>) return math::is_finite(matrix[0] + matrix[1]);
    else return math::is_finite(matrix[0] + matrix[1] + matrix[2]);
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool is_usable(const Pose<N, T>& pose) {
    return math::is_within(pose.position, max_coordinate<T>) && is_finite(pose.rotation.matrix());
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool is_finite(const ConvexForm<N, T>& form) {
    return math::is_finite(form.radius) && math::is_finite(form.origin) && is_finite(form.axes) &&
           math::is_finite(form.half_extents) && (form.kind != CoreKind::Curved || math::is_finite(core_center(form)));
}

template <int N, Scalar T>
[[nodiscard]] bool is_finite(const Form<N, T>& form) {
    if (form.is_convex()) return is_finite(form.convex);
    const std::optional<Placement<N, T>>& placement = form.composite.placement;
    return math::is_finite(form.radius()) &&
           (!placement || (is_finite(placement->linear) && math::is_finite(placement->offset)));
}

/// What keeps a world or a compound from taking the form, if anything does.
template <int N, Scalar T>
[[nodiscard]] std::optional<Fault> find_fault(const Form<N, T>& form) {
    const ConvexForm<N, T>& convex = form.convex;
    const Placement<N, T> placement = form.composite.placement.value_or(Placement<N, T>{});
    const bool is_curved = convex.kind == CoreKind::Curved;
    const auto own_check = is_curved          ? convex.ops->find_fault
                           : form.is_convex() ? nullptr
                                              : form.composite.ops->find_fault;
    if (own_check != nullptr) {
        if (const std::optional<Fault> fault = own_check(is_curved ? convex.data : form.composite.shape)) return fault;
    }
    if (!is_finite(form)) return Fault::NotFinite;
    if (form.radius() < T(0) || math::min_component(convex.half_extents) < T(0)) return Fault::Negative;

    // Bounds cannot be trusted under a scale that overflows the search for them.
    const Mat<N, T> stretch = math::abs(convex.axes) + math::abs(placement.linear);
    if (!math::is_within(math::multiply(stretch, Vec<N, T>(T(1))), max_coordinate<T> * T(8))) return Fault::OutOfRange;

    const bool is_unbounded = form.is_convex() ? convex.kind == CoreKind::HalfSpace
                                               : !is_bounded(form.composite.ops->bounds(form.composite.shape));
    const Aabb<N, T> box = is_unbounded ? Aabb<N, T>{convex.origin, placement.offset} : bounds_of(form);
    if (!math::is_within(box.min, max_coordinate<T>) || !math::is_within(box.max, max_coordinate<T>))
        return Fault::OutOfRange;
    return {};
}

}  // namespace graze::detail
