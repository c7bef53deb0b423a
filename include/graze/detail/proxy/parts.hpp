#pragma once

// Handing out the parts of a proxy, in the world.

#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/proxy/shape_proxy.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
inline constexpr SupportOps<N, T> whole_proxy_ops{.support = [](const void* proxy, const Vec<N, T>& direction) {
    return support(*static_cast<const ConvexProxy<N, T>*>(proxy), direction);
}};

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY PartSearch<N, T> overlapping(const Aabb<N, T>& box) {
    return {{.kind = SearchKind::Overlapping, .box = box}};
}

template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY PartSearch<N, T> along(const Aabb<N, T>& box, const VecArg<N, T>& travel, T limit) {
    if (!is_bounded(box)) return {{.kind = SearchKind::Along, .box = Aabb<N, T>::everything(), .limit = limit}};
    return {{.kind = SearchKind::Along, .box = box, .travel = travel, .limit = limit}};
}

template <int N, Scalar T>
[[nodiscard]] PartSearch<N, T> nearest(const Aabb<N, T>& box, T limit) {
    return {{.kind = SearchKind::Nearest, .box = box, .limit = limit}};
}

/// The flags of a part after `restore_winding` has put its corners in another order.
template <int N>
[[nodiscard]] Adjacency mirrored(Adjacency adjacency, CoreKind kind) {
    const auto swap_low_bits = [](unsigned bits) {
        return static_cast<std::uint8_t>((bits & ~3U) | (bits >> 1U & 1U) | (bits << 1U & 2U));
    };
    if (kind == CoreKind::Box)
        return {swap_low_bits(adjacency.bits), adjacency.sides, swap_low_bits(adjacency.clear_faces)};
    adjacency.swap_edges(0, N - 1);
    return adjacency;
}

/// Whether contacts and casts let shapes through a part, unless they come from its top.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool is_one_way(const Part<N, T>& part) {
    return part.one_way && part.one_way_axis != 0;
}

/// The unit direction from which a one-way part holds shapes.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY Vec<N, T> one_way_up(const Part<N, T>& part) {
    const bool is_along = part.one_way_axis > 0;
    const Vec<N, T> up = math::normalize(at(part.proxy.axes, (is_along ? part.one_way_axis : -part.one_way_axis) - 1));
    return is_along ? up : -up;
}

/// The `one_way_axis` of `part`, which is `local` in another place. A mirror or a new core may have changed its axes.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY std::int8_t placed_one_way_axis(const Part<N, T>& local, const ConvexProxy<N, T>& part,
                                                             const Placement<N, T>& placement) {
    const Vec<N, T> up = math::normalize(math::multiply(placement.linear, one_way_up(local)));
    const auto leans =
        generate<Vec<N, T>>([&](int axis) { return math::dot(math::normalize(at(part.axes, axis)), up); });
    const int axis = math::largest_axis(math::abs(leans));
    return static_cast<std::int8_t>(at(leans, axis) > T(0) ? axis + 1 : -(axis + 1));
}

/// A search in the frame of a composite that is placed so, and grown by `radius`. The limit is left as it is.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE PartSearch<N, T> to_local(const PartSearch<N, T>& question, const Placement<N, T>& placement,
                                                     T radius) {
    const Aabb<N, T> box = with_tolerance(question.box, radius);
    // Built field by field: copying a search that was just written stalls the processor.
    PartSearch<N, T> search{{.kind = question.kind,
                             .box = placement.to_local(box),
                             .travel = math::multiply(placement.inverse, question.travel),
                             .limit = question.limit}};
    if (question.probe) search.probe = placement.to_local(*question.probe);
    if (question.tight.kind != TightBounds<N, T>::Kind::Absent) {
        const T padding = math::max_component(box.max - question.box.max);
        const T rounding = tolerance::length(math::max(math::max_abs(search.box.min), math::max_abs(search.box.max)));
        TightBounds<N, T>& tight = search.tight;
        tight.kind = question.tight.kind;
        tight.half_axes = math::multiply(placement.inverse, question.tight.half_axes);
        tight.radius = (question.tight.radius + padding) / placement.least_scale + rounding;
        // The bounds of bounds grow with each rotation.
        const Vec<N, T> reach = math::min(tight.core_extents() + tight.radius, search.box.half_extents() + rounding);
        search.box = Aabb<N, T>::around(search.box.center(), reach);
    }
    return search;
}

/// The limit of a search in the frame of a composite that is placed so. Only a distance depends on the frame.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE T local_limit(SearchKind kind, T limit, const Placement<N, T>& placement) {
    if (kind != SearchKind::Nearest || limit < T(0)) return limit;
    return math::min(limit / placement.least_scale, unbounded<T>);
}

template <int N, Scalar T>
GRAZE_NOINLINE T visit_reshaped(const Part<N, T>& local, const Placement<N, T>& placement, T radius,
                                PartVisitor<N, T> visit) {
    const bool follows = can_follow(local.proxy, placement);
    Part<N, T> part{
        moved(follows ? local.proxy : ConvexProxy<N, T>::curved(&local.proxy, whole_proxy_ops<N, T>), placement),
        local.label, follows ? local.adjacency : Adjacency{}};
    part.interior = local.interior;
    part.one_way = local.one_way;
    if (is_one_way(local)) part.one_way_axis = placed_one_way_axis(local, part.proxy, placement);
    part.proxy.radius += radius;
    if (placement.mirrored) part.adjacency = mirrored<N>(part.adjacency, part.proxy.kind);
    return visit(part);
}

/// Visits a part of a composite that is placed so, and grown by `radius`.
template <int N, Scalar T>
GRAZE_INLINE T visit_placed(const Part<N, T>& local, const Placement<N, T>& placement, T radius,
                            PartVisitor<N, T> visit) {
    if (!placement.is_rigid() || local.interior || local.proxy.kind == CoreKind::HalfSpace)
        return visit_reshaped(local, placement, radius, visit);
    // Built in place: copying a proxy that was just written stalls the processor.
    Part<N, T> part(local, placement.to_world(local.proxy.origin), math::multiply(placement.linear, local.proxy.axes));
    part.proxy.radius += radius;
    return visit(part);
}

/// Takes the search into the composite's frame, and each part out of it.
template <int N, Scalar T>
void search_placed_parts(const CompositeProxy<N, T>& composite, const PartSearch<N, T>& question,
                         PartVisitor<N, T> visit) {
    const Placement<N, T> placement = composite.placement.value_or(Placement<N, T>{});
    PartSearch<N, T> search = to_local(question, placement, composite.radius);
    search.limit = local_limit(question.kind, search.limit, placement);
    composite.ops->search(composite.shape, search, [&](const Part<N, T>& local) {
        return local_limit(question.kind, visit_placed(local, placement, composite.radius, visit), placement);
    });
}

/// Visits the parts that may answer `search`. A convex proxy is its own only part.
template <int N, Scalar T>
void search_parts(const ShapeProxy<N, T>& proxy, const PartSearch<N, T>& search,
                  std::type_identity_t<PartVisitor<N, T>> visit) {
    const CompositeProxy<N, T>& composite = proxy.composite;
    if (proxy.is_convex()) visit(Part<N, T>{proxy.convex});
    else if (composite.placement || composite.radius > T(0)) search_placed_parts(composite, search, visit);
    else composite.ops->search(composite.shape, search, visit);
}
GRAZE_ENTRY_POINT(search_parts);

/// Whether a composite closes round `point`, which may lie in none of its parts.
template <int N, Scalar T>
[[nodiscard]] bool encloses(const ShapeProxy<N, T>& proxy, const VecArg<N, T>& point) {
    const CompositeProxy<N, T>& composite = proxy.composite;
    if (proxy.is_convex() || composite.ops->encloses == nullptr) return false;
    return composite.ops->encloses(composite.shape, composite.placement ? composite.placement->to_local(point) : point);
}
GRAZE_ENTRY_POINT(encloses);

/// See `CompositeOps::buries`.
template <int N, Scalar T>
[[nodiscard]] bool buries(const ShapeProxy<N, T>& proxy, const VecArg<N, T>& point) {
    const CompositeProxy<N, T>& composite = proxy.composite;
    if (proxy.is_convex() || composite.ops->buries == nullptr) return false;
    return composite.ops->buries(composite.shape, composite.placement ? composite.placement->to_local(point) : point);
}
GRAZE_ENTRY_POINT(buries);

/// Whether it is a tile grid with a palette. Its flags miss some hidden faces, and it `encloses` its solid tiles.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE bool has_shaped_tiles(const ShapeProxy<N, T>& proxy) {
    return !proxy.is_convex() && proxy.composite.ops->is_tile_grid && !proxy.composite.ops->flags_every_face;
}

}  // namespace GRAZE_NAMESPACE::detail
