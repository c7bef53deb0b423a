#pragma once

#include <graze/detail/queries/overlapping_parts.hpp>

namespace GRAZE_NAMESPACE {

/// Calls `visit(part, material)` for each tile, triangle, cell, segment or child of `whole` that `shape` overlaps, in
/// no set order. It may return false to stop, and must not edit either shape. Touching counts. A convex `whole` is one
/// part, `no_part`.
///
/// Each part comes once, unless it is in pieces that lie apart: an edge of a polygon that another touches, or an index
/// that your own shape gives to several parts. A shape deep inside a polygon overlaps none of its parts, the edges.
template <Shape Whole, Shape S>
void for_each_overlapping_part(const Whole& whole, const S& shape,
                               std::invocable<std::uint32_t, std::uint32_t> auto&& visit) {
    using namespace detail;
    if (has_non_finite(whole, shape)) return;
    if constexpr (require_same_space<Whole, S>()) {
        overlapping_parts<dimension_of<S>, ScalarOf<S>>(
            proxy_of(whole), proxy_of(shape),
            [&](std::uint32_t part, std::uint32_t material) { return visit_and_continue(visit, part, material); });
    }
}

}  // namespace GRAZE_NAMESPACE
