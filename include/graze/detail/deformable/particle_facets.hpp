#pragma once

// The triangles near a particle, or in 2D the segments, eight to a block. They borrow nothing, so they may be kept from
// one cast to the next.

#include <graze/detail/composite/exposure.hpp>
#include <graze/detail/simd/lane_tools.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct FacetBlock {
    using V = Vec<N, T>;

    [[nodiscard]] GRAZE_INLINE static bool takes(const Part<N, T>& part) {
        return part.proxy.kind == facet_kind && part.proxy.radius == T(0) && !is_one_way(part);
    }

    GRAZE_INLINE FacetBlock() { clear(); }

    /// The lanes to spare hold facets without area.
    GRAZE_INLINE void clear() {
        for (VecBlock<N, T>* block : {&origins, &first_edges, &last_edges}) VecLanes<N, T>(V(T(0))).store(*block);
        one_sided = 0;
        labels.clear();
    }

    [[nodiscard]] GRAZE_INLINE bool full() const { return labels.full(); }
    [[nodiscard]] GRAZE_INLINE unsigned used() const { return (1U << labels.size()) - 1; }

    GRAZE_INLINE void add(const Part<N, T>& part) {
        const std::size_t lane = labels.size();
        origins.set(lane, part.proxy.origin);
        first_edges.set(lane, part.proxy.axes[0]);
        last_edges.set(lane, part.proxy.axes[N - 2]);
        one_sided |= unsigned{part.adjacency.sides == Sides::Front} << lane;
        labels.push_back(part.label);
    }

    /// Works out the planes, once the facets are all there. A triangle without area, as at the pole of a globe, lies in
    /// many planes, and gets the one that faces `viewpoint`.
    GRAZE_INLINE void finish(const V& viewpoint) {
        const VecLanes<N, T> u(first_edges);
        const VecLanes<N, T> v(last_edges);
        if constexpr (N == 3 && std::floating_point<T>) {
            constexpr T tiny = std::numeric_limits<T>::min();
            const auto reject = [](const VecLanes<3, T>& from, const VecLanes<3, T>& axis) GRAZE_INLINE_LAMBDA {
                return from - axis * (dot(from, axis) / (dot(axis, axis) + tiny));
            };
            // At a right angle, the edges of a sliver do not cancel in the cross product.
            VecLanes<3, T> normal = cross(u, reject(v, u));
            if (const LaneMask<T> is_flat = dot(normal, normal) <= tiny; (is_flat.bits() & used()) != 0) {
                const VecLanes<3, T> edge = select(dot(u, u) < dot(v, v), v, u);
                normal = select(is_flat, reject(VecLanes<3, T>(viewpoint) - origins, edge), normal);
            }
            const Lanes<T> square = dot(normal, normal);
            (normal * select(square > tiny, T(1) / sqrt(square + tiny), T(0))).store(fronts);
        } else {
            for (std::size_t lane = 0; lane < lane_count; ++lane)
                fronts.set(lane, lane < labels.size() ? facet_normal(proxy(lane)) : V(T(0)));
        }
        const VecLanes<N, T> front(fronts);
        max(abs(dot(u, front)), abs(dot(v, front))).store(thicknesses.data());
        max(max_component(abs_of(u)), max_component(abs_of(v))).store(sizes.data());
    }

    [[nodiscard]] GRAZE_INLINE ConvexProxy<N, T> proxy(std::size_t lane) const {
        ConvexProxy<N, T> result(facet_kind, origins.get(lane));
        result.axes[0] = first_edges.get(lane);
        result.axes[N - 2] = last_edges.get(lane);
        return result;
    }

    /// Whether a point, relative to the facet's origin, lies over it.
    [[nodiscard]] GRAZE_INLINE bool is_under(std::size_t lane, const V& point) const {
        const V u = first_edges.get(lane);
        if constexpr (N == 2) {
            return math::dot(point, math::rescaled(u)) > T(0) && math::dot(point - u, math::rescaled(u)) < T(0);
        } else {
            const V v = last_edges.get(lane);
            const auto lead = [front = fronts.get(lane)](const V& offset, const V& edge) GRAZE_INLINE_LAMBDA {
                return math::dot(math::cross(front, math::rescaled(edge)), offset);
            };
            return math::min(math::min(lead(point, u), lead(point - u, v - u)), lead(point - v, -v)) > T(0);
        }
    }

    static constexpr CoreKind facet_kind = N == 2 ? CoreKind::Segment : CoreKind::Triangle;

    VecBlock<N, T> origins;
    VecBlock<N, T> first_edges;  ///< From the origin.
    VecBlock<N, T> last_edges;   ///< Likewise. In 2D they are the first ones again.
    VecBlock<N, T> fronts;       ///< Unit normals, or zero.

    /// The computed normal of a sliver is not exact, so it has some thickness along that.
    std::array<T, lane_count> thicknesses;
    std::array<T, lane_count> sizes;
    unsigned one_sided = 0;
    InlineVector<PartLabel, lane_count> labels;
};

}  // namespace GRAZE_NAMESPACE::detail
