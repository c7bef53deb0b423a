#pragma once

// The points at which a convex shape meets a face of a part, along that face's normal.
//
//            +---------+
//            |  shape  |           The vertices v that are behind the face, and the points e at which its edges cross
//     --o----|--o------|--o        the shape. A flat edge o adds nothing, since the depth is linear across it. So on a
//            v---------v  |        floor of any fineness, only the parts under the shape's corners make points.
//
// That amounts to merging coplanar parts before clipping, without ever holding them together. All of the shape's
// corners are tried at once, in lanes.

#include <graze/detail/composite/incident_face.hpp>
#include <graze/detail/composite/part_face.hpp>
#include <graze/detail/composite/part_manifold.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Finds the points of one face. Positions are relative to the origin of `other` until they are added.
template <int N, Scalar T>
class FaceClipper {
public:
    /// `result` has the face's normal and no points yet. Sideways, `slack` is as good as touching.
    GRAZE_INLINE FaceClipper(const ConvexProxy<N, T>& part, const PartFace<N, T>& face, const ConvexProxy<N, T>& other,
                             T margin, T slack, std::uint32_t key, PartManifold<N, T>& result)
        : face_(face),
          other_(other),
          result_(result),
          shift_(part.origin - other.origin),
          top_(math::dot(shift_ + face.corners[0].position, face.normal) + (part.radius + other.radius)),
          least_depth_(-margin - result.tolerance),
          slack_(slack),
          key_(key) {}

    /// `depth` is that of the lowest point of `other`. Returns the deepest vertex among the points, if there is one.
    GRAZE_INLINE std::optional<ClipPoint<N, T>> clip(IncidentFace<N, T>& incident, T depth) {
        const Face<N, T>& side = incident.against(other_, face_.normal);
        T deepest = -unbounded<T>;
        for (std::size_t first = 0; first < side.corners.size(); first += lane_count)
            deepest = math::max(deepest, clip_edges(side, first, incident.edges(first / lane_count)));
        if constexpr (N == 3) {
            if (side.corners.size() > 2 && deepest >= least_depth_) add_covered_corners(side, incident);
        }
        // The side of a hull or a round shape need not hold its lowest point.
        if (depth > deepest + result_.tolerance) add_lowest();
        return vertex_;
    }

private:
    /// The side of the prism over the face, at one edge.
    struct Side {
        Vec<N, T> start;
        Vec<N, T> outward;  ///< Rescaled.
        T slack;
    };

    [[nodiscard]] GRAZE_INLINE Side side_at(std::size_t edge) const {
        const Vec<N, T>& start = face_.corners[edge].position;
        Vec<N, T> outward{};
        if constexpr (N == 2) outward = math::rescaled(start - face_.corners[1 - edge].position);
        else outward = math::cross(math::rescaled(face_.end_of(edge).position - start), face_.up);
        return {start + shift_, outward, slack_ * math::max_abs(outward)};
    }

    [[nodiscard]] GRAZE_INLINE T depth_at(const Vec<N, T>& position) const {
        return top_ - math::dot(position, face_.normal);
    }

    GRAZE_INLINE void add(const Vec<N, T>& position, std::uint32_t id, bool is_vertex) {
        const ClipPoint<N, T> point{other_.origin + (position - face_.normal * other_.radius), depth_at(position),
                                    id + key_};
        if (!(point.depth >= least_depth_)) return;
        result_.add(point);
        if (is_vertex && (!vertex_ || point.depth > vertex_->depth)) vertex_ = point;
    }

    /// For a point that is within the slack of all sides, which beyond the tip of a needle proves little.
    GRAZE_INLINE void add_vertex(const Vec<N, T>& position, std::uint32_t id) {
        const Vec<N, T> offset = position - shift_;
        const Vec<N, T> foot = offset - face_.normal * math::dot(offset - face_.corners[0].position, face_.normal);
        Aabb<N, T> box{face_.corners[0].position, face_.corners[0].position};
        for (const FaceCorner<N, T>& corner : face_.corners) box = box.merged(corner.position);
        if (math::max_component(math::max(box.min - foot, foot - box.max)) <= slack_ * T(4)) add(position, id, true);
    }

    GRAZE_NOINLINE void add_lowest() {
        const Vec<N, T> lowest = core_support(other_, -face_.normal);
        for (std::size_t edge = 0; edge < face_.corners.size(); ++edge) {
            if (const Side side = side_at(edge); math::dot(lowest - side.start, side.outward) > side.slack) return;
        }
        add_vertex(lowest, 0);
    }

    /// Adds the corners of up to eight edges that are over the face, and where those cross its own. Returns the
    /// greatest depth of any of the corners.
    GRAZE_INLINE T clip_edges(const Face<N, T>& incident, std::size_t first, const IncidentFace<N, T>::Edges& edges) {
        const VecLanes<N, T> starts(edges.starts);
        const VecLanes<N, T> ends(edges.ends);
        const Lanes<T> depths = top_ - dot(starts, face_.normal);
        const unsigned used = (1U << std::min(incident.corners.size() - first, std::size_t{lane_count})) - 1;
        unsigned inside = used & (depths >= least_depth_).bits();
        const unsigned low_edges = (incident.corners.size() == 2 ? 1U : used) &
                                   (inside | (top_ - dot(ends, face_.normal) >= least_depth_).bits());
        for (std::size_t edge = 0; edge < face_.corners.size() && (inside | low_edges) != 0; ++edge) {
            const Side side = side_at(edge);
            const Lanes<T> at_starts = dot(starts - side.start, side.outward);
            inside &= (at_starts <= side.slack).bits();
            if (face_.is_flat(edge)) continue;
            const Lanes<T> at_ends = dot(ends - side.start, side.outward);
            const auto crosses = (max(at_starts, at_ends) > side.slack) & (min(at_starts, at_ends) < -side.slack);
            unsigned crossing = crosses.bits() & low_edges;
            if (crossing == 0) continue;
            const VecLanes<N, T> points =
                starts + (ends - starts) * (at_starts / select(crosses, at_starts - at_ends, T(1)));
            crossing &= (top_ - dot(points, face_.normal) >= least_depth_).bits() & on_edge(points, edge);
            if (crossing != 0) add_crossings(incident, first, edge, points, crossing);
        }
        while (inside != 0) {
            const FaceCorner<N, T>& corner = incident.corners[first + pop_lane(inside)];
            add_vertex(corner.position, corner_label(corner.id, 1));
        }
        return horizontal_max(depths).first();
    }

    /// Which points on the line of an edge, as seen along the normal, are between its ends.
    [[nodiscard]] GRAZE_INLINE unsigned on_edge(const VecLanes<N, T>& points, std::size_t edge) const {
        if constexpr (N == 2) return UINT8_MAX;
        const Vec<N, T> line = face_.end_of(edge).position - face_.corners[edge].position;
        const Vec<N, T> direction = math::rescaled(line);
        const Lanes<T> along = dot(points - (face_.corners[edge].position + shift_), direction);
        const T slack = slack_ * math::max_abs(direction);
        return ((along >= -slack) & (along <= math::dot(line, direction) + slack)).bits();
    }

    GRAZE_INLINE void add_crossings(const Face<N, T>& incident, std::size_t first, std::size_t edge,
                                    const VecLanes<N, T>& points, unsigned lanes) {
        VecBlock<N, T> block;
        points.store(block);
        const std::uint32_t label = corner_label(face_.corners[edge].id, 0) * corner_label(face_.end_of(edge).id, 0);
        while (lanes != 0) {
            const std::size_t from = first + pop_lane(lanes);
            const std::size_t to = from + 1 == incident.corners.size() ? 0 : from + 1;
            add(block.get(from - first),
                label + corner_label(incident.corners[from].id, 1) * corner_label(incident.corners[to].id, 1), false);
        }
    }

    /// The corners of the face that have the polygon beneath them.
    GRAZE_INLINE void add_covered_corners(const Face<N, T>& polygon, const IncidentFace<N, T>& incident) {
        const Vec<N, T> slope = polygon.normal * (T(1) / math::dot(polygon.normal, face_.normal));
        for (std::size_t index = 0, before = face_.corners.size() - 1; index < face_.corners.size(); before = index++) {
            if (face_.is_flat(index) && face_.is_flat(before)) continue;
            const Vec<N, T> corner = face_.corners[index].position + shift_;
            const Vec<N, T> point = corner - face_.normal * math::dot(corner - polygon.corners[0].position, slope);
            unsigned outside = 0;
            for (std::size_t first = 0; first < polygon.corners.size(); first += lane_count) {
                const auto& edges = incident.edges(first / lane_count);
                outside |= (dot(VecLanes<N, T>(point) - VecLanes<N, T>(edges.starts), edges.outwards) > slack_).bits();
            }
            if (outside == 0) add(point, corner_label(face_.corners[index].id, 0), false);
        }
    }

    const PartFace<N, T>& face_;
    const ConvexProxy<N, T>& other_;
    PartManifold<N, T>& result_;
    Vec<N, T> shift_;  ///< To the part's origin.
    T top_;
    T least_depth_;
    T slack_;
    std::uint32_t key_;
    std::optional<ClipPoint<N, T>> vertex_;
};

}  // namespace GRAZE_NAMESPACE::detail
