#pragma once

// A body whose center is over a ledge has no shorter way out than up. A wall that hangs from that ledge adds nothing,
// since its top edge is the ledge's.
//
//          +-------+
//          |   c   |
//     -----+----+--+
//               |  wall

#include <graze/detail/composite/stance.hpp>

namespace GRAZE_NAMESPACE::detail {
inline namespace GRAZE_ISA {

/// Whether the floor covers both ends of as much of an edge as the side can reach. A fence's top may stand free.
template <std::floating_point T>
[[nodiscard]] GRAZE_NOINLINE bool is_under_floor(const Stance<T>& stance, const Vec<3, T>& start,
                                                 const Vec<3, T>& end) {
    const auto& edges = stance.edges();
    const Lanes<T> at_start = dot(VecLanes<3, T>(start) - edges.starts, edges.outwards);
    const Lanes<T> at_end = dot(VecLanes<3, T>(end) - edges.starts, edges.outwards);
    const T gap_at_start = math::dot(stance.corners()[0].position - start, stance.up) - stance.margin;
    const T gap_at_end = math::dot(stance.corners()[0].position - end, stance.up) - stance.margin;
    if (math::min(gap_at_start, gap_at_end) > T(0) || (min(at_start, at_end) > T(0)).bits() != 0) return true;

    const Lanes<T> crossings = at_start / select(max(at_start, at_end) > T(0), at_start - at_end, T(1));
    T from = horizontal_max(select(at_start > T(0), crossings, T(0))).first();
    T to = horizontal_min(select(at_end > T(0), crossings, T(1))).first();
    if (gap_at_start > T(0)) from = math::max(from, gap_at_start / (gap_at_start - gap_at_end));
    if (gap_at_end > T(0)) to = math::min(to, gap_at_start / (gap_at_start - gap_at_end));
    if (from > to) return true;

    unsigned over_first = 0;
    unsigned over_last = 0;
    for (std::size_t block = 0; block < stance.batch.block_count(); ++block) {
        const unsigned lanes = lanes_of(stance.level, block);
        const FacetPrisms<T> prisms(stance.planes[block], stance.floor_normal, stance.slack_of(block, lanes) * T(2));
        over_first |= prisms.holding(math::lerp(start, end, from)) & lanes;
        over_last |= prisms.holding(math::lerp(start, end, to)) & lanes;
    }
    return over_first != 0 && over_last != 0;
}

template <std::floating_point T>
[[nodiscard]] GRAZE_INLINE FacetBits find_hanging_walls(const Stance<T>& stance) {
    if (stance.is_capsule() || stance.floor_depth() > stance.max_depth) return 0;
    FacetBits walls = 0;
    for (std::size_t block = 0; block < stance.batch.block_count(); ++block) {
        const FacetPlanes<T>& planes = stance.planes[block];
        unsigned lanes = lanes_of(stance.behind, block) & planes.sound &
                         (abs(dot(VecLanes<3, T>(planes.normals), stance.floor_normal)) <= sin_flat<T>).bits();
        for (std::size_t edge = 0; edge < 3 && lanes != 0; ++edge) {
            for (unsigned open = lanes & stance.batch.with_edge(block, edge, EdgeKind::Open); open != 0;) {
                const unsigned lane = pop_lane(open);
                if (!is_under_floor(stance, planes.corners[edge].get(lane), planes.corners[(edge + 1) % 3].get(lane)))
                    lanes &= ~(1U << lane);
            }
        }
        walls |= facets_of(lanes, block);
    }
    return walls;
}

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
