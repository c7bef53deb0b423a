#pragma once

// The boxes of a compound that another box may touch. The search and the tests run in the compound's frame, so only
// the few boxes that are left have to be moved into the world.

#include <graze/detail/convex/directional_tolerance.hpp>
#include <graze/detail/convex/fast_path.hpp>
#include <graze/detail/proxy/parts.hpp>

namespace GRAZE_NAMESPACE::detail {

template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE bool is_plain_box(const Part<3, T>& part) {
    return part.proxy.kind == CoreKind::Box && part.proxy.rigid && part.proxy.radius == T(0) && !part.one_way;
}

template <std::floating_point T>
struct NearBox {
    GRAZE_INLINE NearBox(const Part<3, T>& local, const Placement<3, T>& placement, int axis, T side, T least_depth)
        : part(local, placement.to_world(local.proxy.origin), math::multiply(placement.linear, local.proxy.axes)),
          normal(at(part.proxy.axes, axis) * side),
          depth(least_depth) {}

    Part<3, T> part;
    Vec<3, T> normal;  ///< Of its face that the other box is least far behind.
    T depth;           ///< The least along the face normals of both.
};

template <std::floating_point T>
class NearBoxes {
public:
    static constexpr std::size_t capacity = 6;

    [[nodiscard]] GRAZE_INLINE static bool serves(const ShapeProxy<3, T>& surface) {
        const CompositeProxy<3, T>& composite = surface.composite;
        return !surface.is_convex() && composite.ops->is_compound && !composite.solid && composite.radius == T(0) &&
               (!composite.placement || composite.placement->is_rigid());
    }

    GRAZE_INLINE NearBoxes(const CompositeProxy<3, T>& compound, const ConvexProxy<3, T>& box, T margin)
        : compound_(compound),
          placement_(compound.placement.value_or(Placement<3, T>{})),
          origin_(placement_.to_local(box.origin)),
          axes_(math::multiply(placement_.inverse, box.axes)),
          half_extents_(box.half_extents),
          size_(math::max_component(box.half_extents)),
          reach_(margin + tolerance::placement(size_, math::max(math::max_abs(box.origin), math::max_abs(origin_))) *
                              clear_tolerances<T>) {}

    /// False if the parts near the box are too many, or are not all plain boxes of about its size.
    [[nodiscard]] GRAZE_INLINE bool gather() {
        PartSearch<3, T> search;
        search.box = Aabb<3, T>::around(origin_, math::multiply(math::abs(axes_), half_extents_) + reach_);
        bool is_complete = is_bounded(search.box);
        if (!is_complete) return false;
        compound_.ops->search(compound_.shape, search, [&](const Part<3, T>& part) {
            is_complete = is_complete && is_plain_box(part) && try_add(part);
            return is_complete ? T(0) : stop_search<T>;
        });
        return is_complete;
    }

    [[nodiscard]] GRAZE_INLINE std::span<const NearBox<T>> all() const { return {boxes_.begin(), boxes_.end()}; }

private:
    /// Leaves out a box that a face shows to be out of reach.
    GRAZE_INLINE bool try_add(const Part<3, T>& part) {
        const ConvexProxy<3, T>& box = part.proxy;
        const T size = math::max_component(box.half_extents);
        if (is_lopsided(size, size_)) return false;
        const Vec<3, T> offset = origin_ - box.origin;
        const Vec<3, T> center = math::multiply_transposed(box.axes, offset);
        const Mat<3, T> spread = math::abs(math::multiply(math::transpose(box.axes), axes_));
        const Vec<3, T> gaps = math::abs(center) - box.half_extents - math::multiply(spread, half_extents_);
        const Vec<3, T> own_gaps = math::abs(math::multiply_transposed(axes_, offset)) - half_extents_ -
                                   math::multiply_transposed(spread, box.half_extents);
        const T gap = math::max_component(math::max(gaps, own_gaps));
        if (gap > reach_ + tolerance::length(size) * clear_tolerances<T>) return true;
        if (boxes_.full()) return false;
        const int axis = math::largest_axis(gaps);
        boxes_.emplace_back(part, placement_, axis, math::copysign(T(1), at(center, axis)), -gap);
        return true;
    }

    const CompositeProxy<3, T>& compound_;
    Placement<3, T> placement_;
    Vec<3, T> origin_;  // Of the box, in the compound's frame.
    Mat<3, T> axes_;
    Vec<3, T> half_extents_;
    T size_;
    T reach_;
    InlineVector<NearBox<T>, capacity> boxes_;
};

}  // namespace GRAZE_NAMESPACE::detail
