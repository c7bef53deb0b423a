#pragma once

// The distance or penetration depth of two convex outlines on a curved surface.
//
// There is no Minkowski difference in a curved space, so GJK and EPA do not apply. Outlines are small, so every edge is
// compared with every feature of the other: for the closest pair if they are apart, and by the separating axis test if
// they overlap.

#include <graze/detail/spaces/curved/outline.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A point of each shape, on one geodesic. Both headings are the direction in which `b` would leave `a`.
template <Scalar T>
struct CurvedGap {
    Heading<T> a{};
    Heading<T> b{};
    T distance{};  ///< Negative on overlap.
    T tolerance{};
};

/// Compares two outlines without their radii.
template <Curvature K, Scalar T>
class CurvedGapSearch {
public:
    using V = Vec<3, T>;
    using M = Metric<K, T>;
    using Edge = CurvedEdge<K, T>;
    using Outline = CurvedOutline<K, T>;

    CurvedGapSearch(const Outline& a, const Outline& b) : a_(a), b_(b), tolerance_(a.tolerance + b.tolerance) {}

    [[nodiscard]] CurvedGap<T> run() {
        if (a_.edges.empty() && b_.edges.empty()) return between(a_.vertices[0], b_.vertices[0]);
        const bool is_apart = !a_.surrounds(b_.vertices[0]) && !b_.surrounds(a_.vertices[0]) && find_nearest();
        if (!is_apart) {
            best_ = {};
            find_shallowest(a_, b_, false);
            find_shallowest(b_, a_, true);
        }
        const V at = best_.edge->local(best_.point);
        const V closest = best_.edge->nearest(at);
        CurvedGap<T> gap;
        if (!is_apart) {
            gap = across(closest, best_.edge->normal, best_.point,
                         math::min(M::arc(at.y, Edge::cos_height(at)), tolerance_));
        } else if (best_.key < half<T> && best_.edge->spans(at, T(0))) {
            // Over a short distance the edge's normal is more accurate than the direction between the two points.
            const V normal = at.y < T(0) ? -best_.edge->normal : best_.edge->normal;
            gap = across(closest, normal, best_.point, M::distance(closest, best_.point));
        } else {
            gap = between(closest, best_.point);
        }
        if (!best_.is_edge_of_b) return gap;
        return {{gap.b.point, -gap.b.along}, {gap.a.point, -gap.a.along}, gap.distance, tolerance_};
    }

private:
    /// An edge of one outline, and a point of the other.
    struct Features {
        T key = unbounded<T>;
        const Edge* edge = nullptr;
        V point{};
        bool is_edge_of_b = false;
    };

    [[nodiscard]] CurvedGap<T> between(const V& from, const V& to) const {
        const Geodesic<T> geodesic = M::geodesic(from, to);
        return {{from, geodesic.at_start}, {to, geodesic.at_end}, geodesic.length, tolerance_};
    }

    [[nodiscard]] CurvedGap<T> across(const V& closest, const V& normal, const V& point, T height) const {
        const Heading<T> start{closest, M::unit(closest, normal)};
        return {start, {point, M::unit(point, M::advance(start, height).along)}, height, tolerance_};
    }

    void keep_if_better(const Features& features) {
        if (best_.edge == nullptr || features.key < best_.key) best_ = features;
    }

    void measure(const Edge& edge, const V& point, bool is_edge_of_b) {
        keep_if_better({M::chord(edge.nearest(edge.local(point)), point), &edge, point, is_edge_of_b});
    }

    /// The two sides of a segment are equally near.
    static std::span<const Edge> distinct_edges(const Outline& outline) {
        return {outline.edges.data(),
                outline.vertices.size() == 2 && !outline.edges.empty() ? 1 : outline.edges.size()};
    }

    /// False if the boundaries touch or cross.
    bool find_nearest() {
        for (const Edge& edge : distinct_edges(a_)) {
            for (const Edge& other : distinct_edges(b_)) {
                const T height = M::inner(other.center, edge.normal);
                const T slope = M::inner(other.along, edge.normal);
                const std::optional<V> crossing = other.at_slope(-height, slope);
                if (crossing && edge.spans(edge.local(*crossing), T(0))) return false;
                // Hyperbolic lines diverge in both directions, so two edges may be nearest far from any vertex.
                if constexpr (!M::is_sphere) {
                    if (const std::optional<V> closest_approach = other.at_slope(-slope, height))
                        measure(edge, *closest_approach, false);
                }
            }
            for (const V& vertex : b_.vertices) measure(edge, vertex, false);
        }
        for (const Edge& edge : distinct_edges(b_)) {
            for (const V& vertex : a_.vertices) measure(edge, vertex, true);
        }
        return best_.key > tolerance_;
    }

    /// The separating axis test. An edge's point is the deepest one that lies straight behind it; an edge without one
    /// comes last.
    void find_shallowest(const Outline& owner, const Outline& other, bool is_b) {
        for (const Edge& edge : owner.edges) {
            // Outlines count as overlapping up to one tolerance apart, and each height is rounded again here.
            const T slack = tolerance_ * T(2);
            Features corner;
            Features behind;
            const auto consider = [](Features& deepest, T height, const V& point) {
                if (height < deepest.key) deepest = {.key = height, .point = point};
            };
            for (const V& vertex : other.vertices) {
                const V at = edge.local(vertex);
                consider(corner, at.y, vertex);
                if (edge.spans(at, slack)) consider(behind, at.y, vertex);
            }
            for (const Edge& side : distinct_edges(other)) {
                const V center = edge.local(side.center);
                const V along = edge.local(side.along);
                // Great circles converge on both sides, so a side may be deepest far from any vertex.
                if (const std::optional<V> deepest_point =
                        M::is_sphere ? side.at_slope(along.y, center.y) : std::nullopt) {
                    if (edge.spans(edge.local(*deepest_point), T(0)))
                        consider(behind, edge.local(*deepest_point).y, *deepest_point);
                }
                for (const T end : {edge.half_length.cos, -edge.half_length.cos}) {
                    // Where the side crosses the perpendicular at one end of the edge.
                    const std::optional<V> cut = side.at_slope(center.z * edge.half_length.sin - center.x * end,
                                                               along.x * end - along.z * edge.half_length.sin);
                    if (cut && edge.local(*cut).z > T(0)) consider(behind, edge.local(*cut).y, *cut);
                }
            }
            if (behind.key <= slack) keep_if_better({-math::min(corner.key, behind.key), &edge, behind.point, is_b});
            else keep_if_better({unbounded<T>, &edge, corner.point, is_b});
        }
    }

    const Outline& a_;
    const Outline& b_;
    T tolerance_;
    Features best_;
};

/// With the radii.
template <Curvature K, Scalar T>
[[nodiscard]] CurvedGap<T> curved_gap(const CurvedOutline<K, T>& a, const CurvedOutline<K, T>& b) {
    const CurvedGap<T> cores = CurvedGapSearch<K, T>(a, b).run();
    return {Metric<K, T>::advance(cores.a, a.radius), Metric<K, T>::advance(cores.b, -b.radius),
            cores.distance - (a.radius + b.radius), cores.tolerance};
}

}  // namespace GRAZE_NAMESPACE::detail
