#pragma once

// Merges AABBs greedily, without changing the space that they fill.
//
// Two boxes make one if they have the same cross-section and touch along the remaining axis. Sorting by cross-section
// puts such boxes next to each other, so one pass along each axis merges whole rows. Comparisons are exact.

#include <graze/core/error.hpp>
#include <graze/detail/builders/point_order.hpp>
#include <graze/detail/bvh/bvh.hpp>
#include <graze/math/tolerance.hpp>
#include <optional>

namespace GRAZE_NAMESPACE::detail {

template <class B>
inline constexpr bool is_aabb = false;

template <int N, Scalar T>
inline constexpr bool is_aabb<Aabb<N, T>> = true;

/// Boxes of one cross-section across `axis` come together, in their order along it.
struct RowOrder {
    int axis = 0;

    template <int N, Scalar T>
    bool operator()(const Aabb<N, T>& a, const Aabb<N, T>& b) const {
        for (int step = 1; step <= N; ++step) {
            const int i = (axis + step) % N;
            if (at(a.min, i) != at(b.min, i)) return at(a.min, i) < at(b.min, i);
            if (at(a.max, i) != at(b.max, i)) return at(a.max, i) < at(b.max, i);
        }
        return false;
    }
};

template <int N, Scalar T>
void merge_rows(Array<Aabb<N, T>>& boxes, int axis) {
    const auto continues = [axis](const Aabb<N, T>& row, Aabb<N, T> next) {
        const bool touches = at(next.min, axis) <= at(row.max, axis);
        at(next.min, axis) = at(row.min, axis);
        at(next.max, axis) = at(row.max, axis);
        return touches && next == row;
    };
    sort_distinct(boxes, RowOrder{axis});
    std::size_t last = 0;
    for (std::size_t i = 1; i < boxes.size(); ++i) {
        if (continues(boxes[last], boxes[i])) boxes[last] = boxes[last].merged(boxes[i]);
        else boxes[++last] = boxes[i];
    }
    boxes.truncate(last + 1);
}

template <int N, Scalar T>
void drop_enclosed(Array<Aabb<N, T>>& boxes) {
    sort_distinct(boxes, RowOrder{});
    const Bvh<N, T> tree(boxes, boxes.memory());
    Array<Aabb<N, T>> kept(boxes.memory());
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        bool enclosed = false;
        // A box that encloses this one contains its corner, and a point query finds far fewer candidates.
        tree.search({.box = {boxes[i].min, boxes[i].min}}, [&](std::uint32_t other) {
            enclosed = other != i && boxes[other].encloses(boxes[i]);
            return enclosed ? stop_search<T> : T(0);
        });
        if (!enclosed) kept.push_back(boxes[i]);
    }
    boxes.swap(kept);
}

template <int N, Scalar T>
[[nodiscard]] std::optional<Error> add_box(Array<Aabb<N, T>>& boxes, const Aabb<N, T>& box) {
    const std::size_t index = boxes.size();
    if (index == max_bvh_items) return Error(ErrorCode::TooLarge, "box {} is past the limit of a merge", index);
    if (!math::is_finite(box.min) || !math::is_finite(box.max)) {
        return Error(ErrorCode::NotFinite, "box {} is NaN or infinite", index);
    }
    if (!box.is_valid()) return Error(ErrorCode::BadArgument, "box {} has its min above its max", index);
    if (!math::is_within(box.min, max_coordinate<T>) || !math::is_within(box.max, max_coordinate<T>)) {
        return Error(ErrorCode::OutOfRange, "box {} reaches beyond max_coordinate", index);
    }
    // Adding zero turns -0 into 0, so the order of equal boxes cannot show.
    boxes.push_back({box.min + T(0), box.max + T(0)});
    return std::nullopt;
}

template <int N, Scalar T>
void merge_in_place(Array<Aabb<N, T>>& boxes) {
    // A merge can make another possible, but few iterations are ever needed. The result is valid after any number.
    constexpr int max_iterations = 64;
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
        drop_enclosed(boxes);
        const std::size_t before = boxes.size();
        for (int axis = 0; axis < N; ++axis) merge_rows(boxes, axis);
        if (boxes.size() == before) break;
    }
}

}  // namespace GRAZE_NAMESPACE::detail
