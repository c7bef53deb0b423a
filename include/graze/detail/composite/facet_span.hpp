#pragma once

// How a convex shape lies to the plane and the edges of a facet. This is cheap, and settles most facets of a level
// without a pair test.

#include <graze/detail/composite/part_face.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The heights of a convex proxy over the front of a facet's core.
template <int N, Scalar T>
struct FacetSpan {
    Vec<N, T> front;
    T low;
    T high;
    T tolerance;  ///< Of a height.

    /// `size` is the largest half extent of `other`.
    [[nodiscard]] GRAZE_INLINE static FacetSpan of(const ConvexProxy<N, T>& facet, const ConvexProxy<N, T>& other,
                                                   T size) {
        const Vec<N, T> front = facet_normal(facet);
        const T height = math::dot(other.origin - facet.origin, front);
        const auto [down, up] = core_span(other, front);
        // A wide floor far out along x is still known exactly along y.
        const Vec<N, T> weights = math::abs(front);
        const T width = math::dot(weights, math::max(math::abs(facet.axes[0]), math::abs(facet.axes[N - 2])));
        return {front, height + down - other.radius, height + up + other.radius,
                tolerance::placement(size + width + facet.radius, math::dot(weights, math::abs(other.origin)))};
    }

    /// Whether the shorter way out is to the back.
    [[nodiscard]] bool is_behind() const { return low + high < -tolerance * T(2); }

    /// How far the proxy must move to clear the core on one side.
    [[nodiscard]] T depth(bool to_back) const { return to_back ? high : -low; }

private:
    [[nodiscard]] GRAZE_INLINE static std::pair<T, T> core_span(const ConvexProxy<N, T>& proxy,
                                                                const Vec<N, T>& normal) {
        if (proxy.kind == CoreKind::Point) return {};
        if (proxy.kind == CoreKind::Segment) {
            const T rise = math::dot(proxy.axes[0], normal);
            return {math::min(rise, T(0)), math::max(rise, T(0))};
        }
        if (proxy.kind == CoreKind::Box) {
            const T reach = math::dot(math::abs(math::multiply_transposed(proxy.axes, normal)), proxy.half_extents);
            return {-reach, reach};
        }
        return {math::dot(core_support(proxy, -normal), normal), math::dot(core_support(proxy, normal), normal)};
    }
};

enum class Footprint : std::uint8_t {
    Outside,  ///< Beyond an edge.
    Flat,     ///< Any edge near it is flat.
    OnEdge,
};

/// Where a box, relative to a facet's origin, falls on the facet when seen along its normal. An edge that is
/// further from it than `depth` is no shorter way out than the face.
template <int N, Scalar T>
[[nodiscard]] GRAZE_INLINE Footprint footprint_of(const PartFace<N, T>& face, const VecArg<N, T>& front,
                                                  const VecArg<N, T>& center, const VecArg<N, T>& half_extents,
                                                  T depth) {
    Footprint result = Footprint::Flat;
    for (std::size_t edge = 0; edge < N; ++edge) {
        const Vec<N, T>& corner = face.corners[edge].position;
        Vec<N, T> outward = math::rescaled(corner - face.corners[(edge + 1) % N].position);
        if constexpr (N == 3) outward = math::cross(front, outward);
        const T excess = math::dot(center - corner, outward);
        const T reach = math::dot(math::abs(outward), half_extents);
        if (excess > reach) return Footprint::Outside;
        if (!face.is_flat(edge) && excess >= -math::dot(math::abs(outward), half_extents + depth))
            result = Footprint::OnEdge;
    }
    return result;
}

/// False if the flags show that the edge or corner of a facet which reaches furthest along `normal` is internal.
template <int N, Scalar T>
[[nodiscard]] bool may_be_exposed(const Part<N, T>& facet, const PartFace<N, T>& face, const VecArg<N, T>& front,
                                  const VecArg<N, T>& normal, T tolerance) {
    const auto height = [&](std::size_t corner) { return math::dot(face.corners[corner % N].position, normal); };
    const T top = math::max(math::max(height(0), height(1)), height(2)) - tolerance;
    unsigned corners = 0;
    for (std::size_t corner = 0; corner < N; ++corner) corners |= unsigned{height(corner) >= top} << corner;
    unsigned edges = corners;
    if constexpr (N == 3) {
        const unsigned ends = (corners >> 1U | corners << 2U) & 7U;
        edges = (corners & ends) != 0 ? corners & ends : corners | ends;
    }
    // The normals round a fold stay on its convex side, unless it is so sharp that the neighbor has them too.
    const T lean = math::dot(normal, front);
    while (edges != 0) {
        const EdgeKind kind = facet.adjacency.edge(pop_lane(edges));
        if (kind == EdgeKind::ConvexFold && lean > -cos_similar<T>) return true;
        if (kind == EdgeKind::ConcaveFold && lean < cos_similar<T> && !face.is_only_side) return true;
        if (kind == EdgeKind::Open && (!face.is_only_side || math::dot(normal, face.normal) >= -min_lean<T>))
            return true;
    }
    return false;
}

}  // namespace GRAZE_NAMESPACE::detail
