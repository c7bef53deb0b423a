#pragma once

#include <algorithm>
#include <graze/detail/core/array.hpp>
#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Lexicographic order: by x, then y, then z.
struct PointOrder {
    template <Vector V>
    bool operator()(const V& a, const V& b) const {
        for (int axis = 0; axis < vector_size<V>; ++axis) {
            if (at(a, axis) != at(b, axis)) return at(a, axis) < at(b, axis);
        }
        return false;
    }
};

/// Sorts `items`, and keeps one of each.
template <class Item, std::strict_weak_order<Item, Item> Order>
GRAZE_OWN_COPY void sort_distinct(Array<Item>& items, const Order& order) {
    std::sort(items.begin(), items.end(), order);
    items.truncate(static_cast<std::size_t>(std::unique(items.begin(), items.end()) - items.begin()));
}

/// The result does not depend on the order of the points, nor on how often each occurs.
template <Vector V>
GRAZE_OWN_COPY void sort_distinct(Array<V>& points) {
    // Adding zero turns -0 into 0.
    for (V& point : points) point += typename V::value_type(0);
    sort_distinct(points, PointOrder{});
}

/// The index of `point` among points that went through `sort_distinct`.
template <Vector V>
[[nodiscard]] std::uint32_t place_of(const Array<V>& sorted, const V& point) {
    return static_cast<std::uint32_t>(std::lower_bound(sorted.begin(), sorted.end(), point, PointOrder{}) -
                                      sorted.begin());
}

}  // namespace GRAZE_NAMESPACE::detail
