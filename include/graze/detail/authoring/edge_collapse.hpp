#pragma once

// Takes vertices off a convex hull while it only grows, by the edge collapse of progressive hulls (Sander, Gu, Gortler,
// Hoppe and Snyder, "Silhouette Clipping", 2000).
//
// The two ends of an edge give way to one point that is on or above every face around them, which puts both inside the
// new hull. The point that adds the least volume solves a small linear program, and so lies on three of those faces.
//
//              v
//            .   .
//           a-----b
//          /       \      The faces beside the edge are extended to meet at v.

#include <graze/core/inline_vector.hpp>
#include <graze/detail/authoring/cut.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The hull is in a work frame, and has a volume.
template <Scalar W>
class EdgeCollapser {
public:
    using V = Vec<3, W>;

    /// The points of a hull around `hull`, after up to `count` of the cheapest collapses that do not touch each other.
    /// `cost_of(point)` ranks them by their new points.
    [[nodiscard]] static Array<V> collapsed(const Polytope<3, W>& hull, std::size_t count,
                                            std::invocable<const V&> auto&& cost_of) {
        const EdgeCollapser collapser(hull);
        std::pmr::memory_resource* memory = hull.vertices.memory();
        Array<Collapse> collapses(memory);
        for (std::size_t edge = 0; edge < hull.edges.size(); ++edge) {
            if (const std::optional<V> point = collapser.best_point(edge))
                collapses.push_back({cost_of(*point), *point, edge});
        }
        std::sort(collapses.begin(), collapses.end(), [](const Collapse& a, const Collapse& b) {
            return a.cost != b.cost ? a.cost < b.cost : a.edge < b.edge;
        });
        // Those that a neighbor blocks wait for the next call, and must not be replaced by far dearer ones.
        constexpr std::size_t tried_per_collapse = 3;
        Array<V> points(memory);
        Array<bool> is_gone(hull.vertices.size(), false, memory);
        for (std::size_t i = 0; i < collapses.size() && i < count * tried_per_collapse && points.size() < count; ++i) {
            const PolytopeEdge& edge = hull.edges[collapses[i].edge];
            if (is_gone[edge.from] || is_gone[edge.to]) continue;
            is_gone[edge.from] = is_gone[edge.to] = true;
            points.push_back(collapses[i].point);
        }
        for (std::size_t i = 0; i < hull.vertices.size(); ++i) {
            if (!is_gone[i]) points.push_back(hull.vertices[i]);
        }
        return points;
    }

private:
    /// The search takes the fourth power of the number of faces, so the hub of a large fan is left alone.
    static constexpr std::size_t max_faces = 12;

    /// How far below a face the new point may be. It is a small part of the slack, since it adds up over the calls.
    static constexpr W rounding = constant<W>(0x1p-17);

    struct Collapse {
        W cost{};
        V point{};
        std::size_t edge = 0;
    };

    /// A face around an edge, with its offset measured from the edge's midpoint.
    struct Face {
        Cut<W> plane;
        W area{};
    };

    explicit EdgeCollapser(const Polytope<3, W>& hull)
        : hull_(&hull), areas_(hull.face_count, W(0), hull.vertices.memory()), incident_(hull.vertices.memory()) {
        for (std::uint32_t face = 0; face < hull.face_count; ++face) {
            const std::span<const std::uint32_t> corners = hull.corners(face);
            const auto spoke = [&](std::size_t i) { return hull.vertices[corners[i]] - hull.vertices[corners[0]]; };
            for (std::size_t i = 2; i < corners.size(); ++i)
                areas_[face] += math::dot(math::cross(spoke(i - 1), spoke(i)), hull.normal(face)) * half<W>;
            for (const std::uint32_t corner : corners) incident_.push_back({corner, face});
        }
        std::sort(incident_.begin(), incident_.end());
    }

    /// Empty if there are too many.
    [[nodiscard]] InlineVector<Face, max_faces> faces_around(const PolytopeEdge& edge, const V& origin) const {
        InlineVector<Face, max_faces> faces;
        for (const std::uint32_t end : {edge.from, edge.to}) {
            const auto* entry = std::lower_bound(incident_.begin(), incident_.end(), std::pair(end, std::uint32_t{0}));
            for (; entry != incident_.end() && entry->first == end; ++entry) {
                const std::uint32_t face = entry->second;
                if (end == edge.to && (face == edge.left || face == edge.right)) continue;
                if (faces.size() == max_faces) return {};
                const V normal = hull_->normal(face);
                faces.push_back({{normal, hull_->offsets[face] - math::dot(normal, origin)}, areas_[face]});
            }
        }
        return faces;
    }

    [[nodiscard]] std::optional<V> best_point(std::size_t index) const {
        const PolytopeEdge& edge = hull_->edges[index];
        const V origin = math::midpoint(hull_->vertices[edge.from], hull_->vertices[edge.to]);
        // A point that is further away than the edge is long would be a spike, however little volume it adds.
        const W reach = math::distance(hull_->vertices[edge.from], hull_->vertices[edge.to]);
        const InlineVector<Face, max_faces> faces = faces_around(edge, origin);
        std::optional<V> best;
        W least = unbounded<W>;
        for (std::size_t i = 0; i < faces.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                const Cut<W>& a = faces[i].plane;
                const Cut<W>& b = faces[j].plane;
                const V line = math::cross(a.normal, b.normal);
                const V moment = b.normal * a.offset - a.normal * b.offset;
                for (std::size_t k = 0; k < j; ++k) {
                    // Cramer's rule. Testing the reach first keeps the quotient in range.
                    const Cut<W>& c = faces[k].plane;
                    const W determinant = math::dot(line, c.normal);
                    const V scaled = line * c.offset + math::cross(moment, c.normal);
                    if (!(math::max_abs(scaled) < math::abs(determinant) * reach)) continue;
                    const V point = scaled / determinant;
                    const W volume = added_volume(faces, point);
                    if (volume < least) best = origin + point;
                    least = math::min(least, volume);
                }
            }
        }
        return best;
    }

    /// Three times the volume of the pyramids from `faces` to `point`; unbounded if it is below one.
    [[nodiscard]] static W added_volume(const InlineVector<Face, max_faces>& faces, const V& point) {
        W sum(0);
        for (const Face& face : faces) {
            const W height = math::dot(face.plane.normal, point) - face.plane.offset;
            if (height < -rounding) return unbounded<W>;
            sum += height * face.area;
        }
        return sum;
    }

    const Polytope<3, W>* hull_;
    Array<W> areas_;
    Array<std::pair<std::uint32_t, std::uint32_t>> incident_;  ///< Each vertex with each of its faces, in order.
};

}  // namespace GRAZE_NAMESPACE::detail
