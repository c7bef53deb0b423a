#pragma once

#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/queries/pair_query.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Calls `visit(part, material)`. False if that stopped it.
template <int N, Scalar T>
bool overlapping_parts(const ShapeProxy<N, T>& whole, const ShapeProxy<N, T>& shape,
                       FunctionRef<bool(std::uint32_t, std::uint32_t)> visit) {
    const PartSearch<N, T> around =
        shape.is_convex() ? search_around(shape.convex, {}, T(0)) : search_in(bounds_of(shape), {}, T(0));
    // The two triangles of a cell, and the parts of a child, come one after another.
    std::optional<std::uint32_t> last;
    bool goes_on = true;
    search_parts(whole, around, [&](const Part<N, T>& part) {
        if (last == part.label.index) return T(0);
        bool found = false;
        search_parts(shape, search_around(part, shape, {}, T(0)), [&](const Part<N, T>& other) {
            Vec<N, T> axis{};
            found = found || (!lets_pass(part, other) && intersects(part.proxy, other.proxy, T(0), axis));
            return found ? stop_search<T> : T(0);
        });
        if (found) {
            last = part.label.index;
            goes_on = goes_on && visit(part.label.index, part.label.material);
        }
        return goes_on ? T(0) : stop_search<T>;
    });
    return goes_on;
}
GRAZE_ENTRY_POINT(overlapping_parts);

}  // namespace GRAZE_NAMESPACE::detail
