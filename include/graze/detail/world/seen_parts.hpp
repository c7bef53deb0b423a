#pragma once

// A collider as a query sees it through a filter on parts: a shape of those that the filter lets through.

#include <graze/detail/convex/cast/ray_cast.hpp>
#include <graze/detail/proxy/parts.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct SeenParts {
    const ShapeProxy<N, T>& whole;
    FunctionRef<bool(const PartLabel&)> passes;  ///< Optional.
    bool has_back_faces;

    [[nodiscard]] ShapeProxy<N, T> proxy() const {
        // The way out of a grid's interior may lead through tiles that are left out.
        const bool loses_interior = passes && !whole.is_convex() && whole.composite.ops->is_tile_grid;
        return CompositeProxy<N, T>{.shape = this,
                                    .ops = &ops,
                                    .depth = whole.composite.depth,
                                    .solid = whole.composite.solid && !loses_interior};
    }

    /// A capsule in 2D has a front too, but it is no face.
    [[nodiscard]] static bool is_facet(const ConvexProxy<N, T>& part) {
        return part.kind == (N == 2 ? CoreKind::Segment : CoreKind::Triangle) && part.radius == T(0);
    }

    GRAZE_OWN_COPY static void search(const void* shape, const PartSearch<N, T>& question, PartVisitor<N, T> visit) {
        const SeenParts& seen = *static_cast<const SeenParts*>(shape);
        PartSearch<N, T> inner = question;
        if (!seen.proxy().composite.solid) inner.probe.reset();
        T limit = question.limit;
        search_parts(seen.whole, inner, [&](Part<N, T> part) {
            if (seen.passes && !seen.passes(part.label)) return limit;
            Adjacency& adjacency = part.adjacency;
            if (adjacency.sides == Sides::Outline) return limit = visit(part);
            // Its neighbors may be gone.
            if (seen.passes) adjacency.bits = 0;
            if (!seen.has_back_faces && is_facet(part.proxy)) adjacency.sides = Sides::Front;
            return limit = visit(part);
        });
    }

    static constexpr CompositeOps<N, T> ops{
        .bounds = [](const void* shape) { return bounds_of(static_cast<const SeenParts*>(shape)->whole); },
        .search = search};
};

}  // namespace GRAZE_NAMESPACE::detail
