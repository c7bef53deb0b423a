#pragma once

// Most bodies lie flat on the ground and barely in it. Every normal that such a one could have is about that of the
// triangle beneath, so it needs no pair tests, and its side can be clipped against eight triangles at once.
//
//            +-----------+
//            |           |          Points arise at the side's corners v, and on ridges r and peaks. Valleys and flat
//        .---v---r-------v--.       edges are never deeper than those.
//
// On a flat floor that bears all corners, those are the whole answer, and nothing beneath that floor matters. What is
// not settled here is left to `PartCollider`.

#include <graze/detail/composite/hanging_walls.hpp>
#include <graze/detail/composite/touches.hpp>

namespace GRAZE_NAMESPACE::detail {
inline namespace GRAZE_ISA {

template <std::floating_point T>
class RestingContacts {
public:
    /// Whether a body has flat sides, and so may gain from this.
    [[nodiscard]] static bool serves(const ConvexProxy<3, T>& body) {
        return body.kind == CoreKind::Segment ||
               (body.rigid && body.radius == T(0) && (body.kind == CoreKind::Box || body.kind == CoreKind::Hull));
    }

    /// Visits the manifolds of the triangles that it settles, and returns those.
    [[nodiscard]] GRAZE_KERNEL static FacetBits settle(const FacetBatch<T>& batch, Intruder<3, T>& intruder, T margin,
                                                       const MergeRule<T>& rule, PartManifoldVisitor<3, T> visit) {
        Stance<T> stance(batch, intruder, margin);
        if (!stance.find()) return 0;
        RestingContacts contacts(stance);
        const FacetBits settled = contacts.stand_on_floor() ? stance.behind : contacts.lie_on_slopes();
        if (contacts.touches_.is_spoiled()) return 0;
        if (stance.is_capsule()) contacts.touches_.visit_crest(visit);
        contacts.touches_.visit_manifolds(rule, contacts.has_all_corners(), visit);
        return settled;
    }

private:
    using Vectors = VecLanes<3, T>;
    using EdgeLanes = std::array<unsigned, 3>;

    GRAZE_INLINE explicit RestingContacts(const Stance<T>& stance) : stance_(stance), touches_(stance) {}

    [[nodiscard]] bool has_all_corners() const { return borne_ + 1 == 1U << stance_.corners().size(); }

    GRAZE_INLINE bool stand_on_floor() {
        // A strip of another material may lie between the corners.
        if (!stance_.batch.has_one_material()) return false;
        for (std::size_t block = 0; block < stance_.batch.block_count(); ++block) {
            if (const unsigned lanes = lanes_of(stance_.level, block); lanes != 0)
                add_corners(block, lanes,
                            {stance_.planes[block], stance_.floor_normal, stance_.slack_of(block, lanes)});
        }
        if (has_all_corners()) return true;
        touches_.clear();
        borne_ = 0;
        return false;
    }

    /// Settles the triangles that the side lies flat on, and that are welded or level with the floor.
    GRAZE_INLINE FacetBits lie_on_slopes() {
        FacetBits settled = 0;
        FacetBits all_steep = 0;
        for (std::size_t block = 0; block < stance_.batch.block_count(); ++block) {
            const Lanes<T> cosines = dot(Vectors(stance_.planes[block].normals), stance_.up);
            const unsigned flat = (cosines >= cos_flat<T>).bits();
            // Nothing of a box is outside of the prism over its side, so that may also meet steeper ground.
            const bool is_prism = stance_.body.kind == CoreKind::Box;
            const unsigned steep = is_prism ? (cosines > cos_blunt<T>).bits() & ~flat : 0;
            const EdgeLanes ends = with_edges(block, EdgeKind::Open);
            const unsigned welded = ~(ends[0] | ends[1] | ends[2]);
            const unsigned lanes =
                (lanes_of(stance_.usable, block) & (flat | steep) & welded) | (lanes_of(stance_.level, block) & flat);
            if (lanes != 0) settled |= facets_of(clip(block, lanes, ends), block);
            all_steep |= facets_of(steep, block);
        }
        if (!has_all_corners() && (stance_.batch.all() & ~settled & ~stance_.behind) != 0) add_valleys(settled);
        if ((all_steep & touches_.facets()) != 0) settled &= ~touches_.drop_ridges_of(all_steep);
        return settled | find_hanging_walls(stance_);
    }

    /// A corner may be in a wall. The side is then deepest in the floor at the wall's foot.
    GRAZE_NOINLINE void add_valleys(FacetBits facets) {
        for (std::size_t block = 0; block < stance_.batch.block_count(); ++block) {
            const unsigned lanes = lanes_of(facets, block);
            EdgeLanes valleys = with_edges(block, stance_.is_on_back ? EdgeKind::ConvexFold : EdgeKind::ConcaveFold);
            for (unsigned& edge : valleys) edge &= lanes;
            if ((valleys[0] | valleys[1] | valleys[2]) != 0)
                add_crossings(block, valleys, prisms_of(block, stance_.slack_of(block, lanes)));
        }
    }

    /// Along one direction the prisms leave no gaps. But a capsule touches each plane along its own normal.
    [[nodiscard]] GRAZE_INLINE FacetPrisms<T> prisms_of(std::size_t block, T slack) const {
        const FacetPlanes<T>& planes = stance_.planes[block];
        return {planes, stance_.is_capsule() ? Vectors(planes.normals) : stance_.up, slack};
    }

    [[nodiscard]] GRAZE_INLINE EdgeLanes with_edges(std::size_t block, EdgeKind kind) const {
        const FacetBatch<T>& batch = stance_.batch;
        return {batch.with_edge(block, 0, kind), batch.with_edge(block, 1, kind), batch.with_edge(block, 2, kind)};
    }

    /// Returns the lanes that this settles. `ends` are their open edges.
    GRAZE_INLINE unsigned clip(std::size_t block, unsigned lanes, const EdgeLanes& ends) {
        const T slack = stance_.slack_of(block, lanes);
        const FacetPrisms<T> prisms = prisms_of(block, slack);
        EdgeLanes ridges = with_edges(block, stance_.is_on_back ? EdgeKind::ConcaveFold : EdgeKind::ConvexFold);
        for (std::size_t edge = 0; edge < 3; ++edge) ridges[edge] = (ridges[edge] | ends[edge]) & lanes;
        add_corners(block, lanes, prisms);
        add_crossings(block, ridges, prisms);
        if (stance_.is_capsule())
            return lanes & (lanes_of(touches_.facets(), block) |
                            (clear_of_ridges(ridges, prisms) & ~(ends[0] | ends[1] | ends[2])));
        add_peaks(block, ridges, prisms, slack);
        return lanes;
    }

    GRAZE_INLINE void add_corners(std::size_t block, unsigned lanes, const FacetPrisms<T>& prisms) {
        for (std::size_t i = 0; i < stance_.corners().size(); ++i) {
            const FaceCorner<3, T>& corner = stance_.corners()[i];
            const unsigned under = prisms.holding(corner.position) & lanes;
            borne_ |= unsigned{under != 0} << i;
            touches_.add(block, under, corner.position, corner_label(corner.id, 1), {});
        }
    }

    GRAZE_INLINE void add_crossings(std::size_t block, const EdgeLanes& edges, const FacetPrisms<T>& prisms) {
        const auto& corners = stance_.corners();
        for (std::size_t to = corners.size() == 2 ? 1 : 0; to < corners.size(); ++to) {
            const FaceCorner<3, T>& start = corners[to == 0 ? corners.size() - 1 : to - 1];
            const std::uint32_t id = corner_label(start.id, 1) * corner_label(corners[to].id, 1);
            GRAZE_UNROLL
            for (std::uint32_t edge = 0; edge < 3; ++edge) {
                Vectors points = start.position;
                const unsigned lanes = prisms.crossed(edge, start.position, corners[to].position, edges[edge], points);
                if (lanes != 0)
                    touches_.add(block, lanes, points, id + corner_label(edge, 0) * corner_label((edge + 1) % 3, 0),
                                 edge);
            }
        }
    }

    /// The corners of triangles that are under the side, and at the end of a ridge.
    GRAZE_INLINE void add_peaks(std::size_t block, const EdgeLanes& ridges, const FacetPrisms<T>& prisms, T slack) {
        const auto& edges = stance_.edges();
        const Lanes<T> rates = T(1) / max(dot(prisms.directions(), stance_.up), half<T>);
        for (std::uint32_t i = 0; i < 3; ++i) {
            const unsigned lanes = ridges[i] | ridges[(i + 2) % 3];
            if (lanes == 0) continue;
            const Vectors peaks(stance_.planes[block].corners[i]);
            const Vectors points =
                peaks - prisms.directions() * (dot(peaks - stance_.corners()[0].position, stance_.up) * rates);
            Lanes<T> excess = -unbounded<T>;
            for (std::size_t edge = 0; edge < stance_.corners().size(); ++edge)
                excess = max(excess, dot(points - edges.starts.get(edge), edges.outwards.get(edge)));
            touches_.add(block, lanes & (excess <= slack).bits(), points, corner_label(i, 0), i);
        }
    }

    /// Over a ridge the prisms part, and a capsule in that gap touches the ridge itself.
    [[nodiscard]] GRAZE_INLINE unsigned clear_of_ridges(const EdgeLanes& ridges, const FacetPrisms<T>& prisms) const {
        // Two flat slopes differ by twice `sin_flat`, and an excess may be magnified by almost 2.
        const T widest_gap = (stance_.body.radius + stance_.margin) * sin_flat<T> * T(4);
        unsigned clear = ~(ridges[0] | ridges[1] | ridges[2]);
        for (std::size_t edge = 0; edge < 3; ++edge) {
            Lanes<T> least = unbounded<T>;
            for (const FaceCorner<3, T>& corner : stance_.corners())
                least = min(least, prisms.excess(edge, corner.position));
            clear |= (least > prisms.scale(edge) * widest_gap).bits() | ((least > T(0)).bits() & ~ridges[edge]);
        }
        return clear;
    }

    const Stance<T>& stance_;
    Touches<T> touches_;
    unsigned borne_ = 0;  ///< The corners of the side that are over some triangle.
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
