#pragma once

#include <graze/core/result.hpp>
#include <graze/detail/authoring/box_merging.hpp>
#include <graze/detail/builders/point_input.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/shapes/box.hpp>
#include <vector>

namespace GRAZE_NAMESPACE {

/// Any range of `Aabb`.
template <class R>
concept AabbRange = detail::is_aabb<detail::ElementOf<R>>;

/// Fewer boxes that fill exactly the same space, whatever their order: two that touch or overlap and together make a
/// box become one. Fails without boxes, and on one that is NaN, inverted or beyond `max_coordinate`.
template <AabbRange Boxes>
Result<detail::ResourceVector<detail::ElementOf<Boxes>>> merge_boxes(
    Boxes&& boxes, std::pmr::memory_resource* memory = detail::default_memory()) {
    using Box = detail::ElementOf<Boxes>;
    detail::Array<Box> merged(memory);
    for (const Box& box : boxes) {
        if (const std::optional<Error> error = detail::add_box(merged, box)) return *error;
    }
    if (merged.empty()) return Error(ErrorCode::EmptyInput, "a merge needs at least one box");
    detail::merge_in_place(merged);
    return detail::ResourceVector<Box>(merged.begin(), merged.end(), memory);
}

}  // namespace GRAZE_NAMESPACE
