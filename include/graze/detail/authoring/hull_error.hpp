#pragma once

// Measures how far a convex hull stands from a solid: the one-sided Hausdorff distance, which is the concavity of Wei,
// Liu, Ling and Su ("Approximate Convex Decomposition for 3D Meshes with Collision-Aware Concavity and Tree Search",
// 2022; CoACD). As there, the inside of the hull counts, since a hull that fills a room lies flat on its walls.
//
// The search starts from the surface's probes and from points on the hull, and climbs from the furthest of them. Its
// result is the distance of a point of the hull, so it may fall short of the true maximum but does not exceed it.

#include <graze/detail/authoring/surface_probes.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar W>
struct HullError {
    W distance{};
    Array<Probe<W>> probes;  ///< Into the empty space in the hull, the longest first.
};

/// Hulls are in the solid's work frame.
template <Scalar W>
class ErrorGauge {
public:
    using V = Vec<3, W>;

    /// `solid` must outlive this.
    explicit ErrorGauge(MeshSolid<W>& solid) : solid_(&solid), probes_(solid) {}

    /// Good enough to rank hulls.
    [[nodiscard]] HullError<W> estimate(const Polytope<3, W>& hull) { return search(hull, {32, 2, 10}); }

    /// Good enough to report.
    [[nodiscard]] W measure(const Polytope<3, W>& hull) { return search(hull, {512, 12, 32}).distance; }

private:
    struct Effort {
        std::size_t samples;
        std::size_t climbs;
        int steps;
    };

    [[nodiscard]] HullError<W> search(const Polytope<3, W>& hull, const Effort& effort) {
        HullError<W> error{W(0), probes_.within(hull)};
        for (const V& sample : samples_on(hull, effort.samples)) {
            if (const Probe<W> probe = probe_to(sample); probe.length > probe_depth<W>) error.probes.push_back(probe);
        }
        Array<std::pair<W, std::size_t>> order(solid_->memory());
        for (std::size_t i = 0; i < error.probes.size(); ++i) order.push_back({-error.probes[i].length, i});
        std::sort(order.begin(), order.end());

        Array<Probe<W>> sorted(1, {}, solid_->memory());
        Array<V> starts(solid_->memory());
        for (const auto& [key, index] : order) {
            const Probe<W> probe = sorted.push_back(error.probes[index]);
            // Starts that are close together would climb to the same peak.
            const auto is_close = [&](const V& start) { return math::max_abs(start - probe.end()) < probe.length; };
            if (starts.size() == effort.climbs || std::any_of(starts.begin(), starts.end(), is_close)) continue;
            starts.push_back(probe.end());
            const Probe<W> peak = climb(hull, probe.end(), effort.steps);
            if (peak.length > sorted[0].length) sorted[0] = peak;
        }
        if (sorted[0].length == W(0)) sorted.clear();
        else error.distance = sorted[0].length;
        error.probes.swap(sorted);
        return error;
    }

    /// The center, and about `count` points on the hull: vertices if there are enough to go round, then the midpoints
    /// of the longest edges and of the spokes of their faces. Long edges are those that bridge a concavity.
    [[nodiscard]] static Array<V> samples_on(const Polytope<3, W>& hull, std::size_t count) {
        Array<V> samples(1, hull.moments.center, hull.vertices.memory());
        if (hull.vertices.size() * 4 <= count) samples.append(hull.vertices);
        Array<std::pair<W, std::size_t>> order(samples.memory());
        for (std::size_t i = 0; i < hull.edges.size(); ++i) {
            const V edge = hull.vertices[hull.edges[i].to] - hull.vertices[hull.edges[i].from];
            order.push_back({-math::dot(edge, edge), i});
        }
        std::sort(order.begin(), order.end());
        for (std::size_t i = 0; i < order.size() && samples.size() < count; ++i) {
            const PolytopeEdge& edge = hull.edges[order[i].second];
            const V midpoint = samples.push_back(math::midpoint(hull.vertices[edge.from], hull.vertices[edge.to]));
            for (const std::uint32_t face : {edge.left, edge.right}) {
                V centroid(W(0));
                for (const std::uint32_t corner : hull.corners(face)) centroid += hull.vertices[corner];
                samples.push_back(math::midpoint(midpoint, centroid / W(hull.corners(face).size())));
            }
        }
        return samples;
    }

    /// From the nearest point of the solid to `point`; of no length if that is in the solid.
    [[nodiscard]] Probe<W> probe_to(const V& point) {
        if (solid_->holds(point)) return {};
        const V foot = solid_->nearest(point, work_width<W> * W(4)).value_or(point);
        const W length = math::distance(foot, point);
        return length > work_slack<W> ? Probe<W>{foot, (point - foot) / length, length} : Probe<W>{};
    }

    /// Each step heads for a vertex, and so stays in the hull. It takes the one that gains most on the tangent planes
    /// at the last few feet, which lets it follow the ridge between two walls.
    [[nodiscard]] Probe<W> climb(const Polytope<3, W>& hull, V point, int steps) {
        Probe<W> best = probe_to(point);
        std::array<Probe<W>, 3> walls{best, best, best};
        std::size_t oldest = 0;
        W stride = best.length;
        for (int step = 0; step < steps && stride > work_slack<W>; ++step) {
            V target = point;
            W promise = best.length;
            for (const V& vertex : hull.vertices) {
                const W span = math::max_abs(vertex - point);
                const V next = span <= stride ? vertex : point + (vertex - point) * (stride / span);
                W clearance = unbounded<W>;
                for (const Probe<W>& wall : walls)
                    clearance = math::min(clearance, math::dot(next - wall.foot, wall.direction));
                if (clearance > promise) target = next;
                promise = math::max(promise, clearance);
            }
            const Probe<W> probe = target == point ? Probe<W>{} : probe_to(target);
            if (probe.length > W(0)) walls[oldest++ % walls.size()] = probe;
            if (probe.length > best.length) {
                best = probe;
                point = target;
            } else {
                stride *= half<W>;
                if (probe.length == W(0)) walls.fill(best);
            }
        }
        return best;
    }

    MeshSolid<W>* solid_;
    SurfaceProbes<W> probes_;
};

}  // namespace GRAZE_NAMESPACE::detail
