#pragma once

// Removes the vertices and slivers that a cut leaves and that nobody could see. Without this, a drill that moves a
// little each frame would add vertices each frame.
//
// Only vertices that this cut made are smoothed away. An old one goes only where a straight side of the cutter runs
// along it, so errors do not add up from cut to cut. A vertex goes only if the triangle with its neighbors
// holds no other vertex, and so the rings neither cross nor touch anew.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <graze/detail/builders/grid_tree.hpp>
#include <graze/detail/builders/point_order.hpp>
#include <graze/detail/builders/polygon_islands.hpp>
#include <graze/detail/builders/snap_grid.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// Where a cut went, and how much of it may be smoothed away.
template <Scalar T>
struct CutTrace {
    std::span<const SweepEdge<T>> edges;  ///< The cutter's.
    Array<Vec<2, T>> old_points;          ///< The polygon's own vertices near the cutter, after `sort_distinct`.
    Aabb<2, T> region;                    ///< Holds the cutter.
    T tolerance{};                        ///< How far an edge within `region` may move.
    T rounding{};                         ///< How far any other may.
};

template <Scalar T>
class CutThinner {
public:
    static void run(IslandRings<T>& islands, const CutTrace<T>& cut, const SnapGrid<T>& grid) {
        CutThinner thinner(islands, cut, grid);
        thinner.find_candidates();
        thinner.find_obstacles();
        // The first passes take only the slightest bends, so that the vertices which stay are the true corners.
        for (const T limit : {cut.rounding, cut.tolerance / T(4), cut.tolerance, cut.tolerance}) {
            for (const Candidate& candidate : thinner.candidates_) thinner.try_removing(candidate, limit);
        }
        for (const std::uint32_t ring : thinner.cut_rings_) thinner.finish(islands.rings[ring]);
    }

private:
    using V = Vec<2, T>;

    /// The most vertices that one edge replaces. Each is measured against it, so more could take quadratic time.
    static constexpr std::uint32_t max_run = 64;

    struct Candidate {
        std::uint32_t vertex = 0;
        std::uint32_t ring = 0;
        bool is_new = false;
    };

    CutThinner(IslandRings<T>& islands, const CutTrace<T>& cut, const SnapGrid<T>& grid)
        : islands_(&islands),
          points_(islands.points),
          cut_(&cut),
          grid_(grid),
          sides_(tree_of_sides()),
          is_removed_(points_.size(), false, islands.points.memory()),
          candidates_(islands.points.memory()),
          cut_rings_(islands.points.memory()),
          obstacles_(islands.points.memory()) {}

    static std::uint32_t after(const IslandRing& ring, std::uint32_t i) {
        return i + 1 < ring.end ? i + 1 : ring.begin;
    }
    static std::uint32_t before(const IslandRing& ring, std::uint32_t i) { return (i > ring.begin ? i : ring.end) - 1; }

    [[nodiscard]] bool is_in_region(const V& point) const { return cut_->region.encloses({point, point}); }

    [[nodiscard]] GridTree tree_of_sides() const {
        Array<GridBox> boxes(islands_->points.memory());
        boxes.reserve(cut_->edges.size());
        const std::int64_t padding = grid_.to_pixels(cut_->rounding);
        for (const SweepEdge<T>& edge : cut_->edges)
            boxes.push_back(GridBox::of(grid_.pixel_of(edge.first), grid_.pixel_of(edge.last)).padded(padding));
        return {boxes, boxes.memory()};
    }

    /// Whether one edge of the cutter passes all three points, but for rounding.
    [[nodiscard]] bool are_on_one_side(const V& a, const V& b, const V& c) const {
        bool is_found = false;
        const IntVec2 pixel = grid_.pixel_of(b);
        sides_.search(pixel, pixel, [&](std::uint32_t index) {
            const SweepEdge<T>& side = cut_->edges[index];
            const auto passes = [&](const V& point) { return is_beside(point, side.first, side.last, cut_->rounding); };
            is_found = is_found || (passes(a) && passes(b) && passes(c));
        });
        return is_found;
    }

    void find_candidates() {
        const Array<V>& old_points = cut_->old_points;
        for (std::uint32_t ring = 0; ring < islands_->rings.size(); ++ring) {
            const std::size_t count = candidates_.size();
            for (std::uint32_t i = islands_->rings[ring].begin; i < islands_->rings[ring].end; ++i) {
                const V& point = points_[i];
                if (!is_in_region(point)) continue;
                const bool is_new = !std::binary_search(old_points.begin(), old_points.end(), point, PointOrder{});
                if (is_new || are_on_one_side(point, point, point)) candidates_.push_back({i, ring, is_new});
            }
            if (candidates_.size() > count) cut_rings_.push_back(ring);
        }
    }

    /// Every triangle that is tested has its corners among the candidates and their neighbors.
    void find_obstacles() {
        Aabb<2, T> reach = Aabb<2, T>::nothing();
        for (const Candidate& candidate : candidates_) {
            const IslandRing& ring = islands_->rings[candidate.ring];
            const std::uint32_t i = candidate.vertex;
            reach = reach.merged(points_[before(ring, i)]).merged(points_[i]).merged(points_[after(ring, i)]);
        }
        for (std::uint32_t i = 0; i < points_.size(); ++i) {
            if (reach.encloses({points_[i], points_[i]})) obstacles_.push_back(i);
        }
        std::sort(obstacles_.begin(), obstacles_.end(),
                  [&](std::uint32_t a, std::uint32_t b) { return points_[a].x < points_[b].x; });
    }

    /// Whether `point` is within `limit` of the segment from `a` to `b`. It may say no from 0.7 times that on.
    [[nodiscard]] bool is_beside(const V& point, const V& a, const V& b, T limit) const {
        const IntVec2 start = grid_.pixel_of(a);
        const IntVec2 along = grid_.pixel_of(b) - start;
        const IntVec2 offset = grid_.pixel_of(point) - start;
        const std::int64_t pixels = grid_.to_pixels(limit);
        const std::int64_t extent = (glm::max)(magnitude_of(along.x), magnitude_of(along.y));
        return GridBox::of({0, 0}, along).padded(pixels / 2).holds(offset) &&
               magnitude_of(wide_cross(along, offset)) <= signed_product(pixels, extent);
    }

    [[nodiscard]] bool holds_other_vertex(std::uint32_t first, std::uint32_t middle, std::uint32_t last) const {
        const V& a = points_[first];
        const V& b = points_[middle];
        const V& c = points_[last];
        const Aabb<2, T> box = Aabb<2, T>{a, a}.merged(b).merged(c);
        const int turn = orientation(a, b, c);
        const auto* other = std::partition_point(obstacles_.begin(), obstacles_.end(),
                                                 [&](std::uint32_t i) { return points_[i].x < box.min.x; });
        for (; other != obstacles_.end() && points_[*other].x <= box.max.x; ++other) {
            const V& p = points_[*other];
            if (*other == first || *other == middle || *other == last || is_removed_[*other]) continue;
            if (!box.encloses({p, p})) continue;
            const auto is_within = [&](int side) { return side == 0 || side == turn; };
            if (is_within(orientation(a, b, p)) && is_within(orientation(b, c, p)) && is_within(orientation(c, a, p)))
                return true;
        }
        return false;
    }

    void try_removing(const Candidate& candidate, T limit) {
        const IslandRing& ring = islands_->rings[candidate.ring];
        const std::uint32_t vertex = candidate.vertex;
        if (is_removed_[vertex]) return;
        std::uint32_t run = 1;
        std::uint32_t first = before(ring, vertex);
        std::uint32_t last = after(ring, vertex);
        for (; is_removed_[first]; ++run) first = before(ring, first);
        for (; is_removed_[last]; ++run) last = after(ring, last);
        if (run > max_run || ring.end - ring.begin < run + 3) return;

        const V& a = points_[first];
        const V& b = points_[last];
        // An edge that leaves the region is one of the polygon's own, which must not tilt.
        if (!is_in_region(a) || !is_in_region(b) || limit < cut_->rounding) limit = cut_->rounding;
        if (!candidate.is_new && orientation(a, points_[vertex], b) != 0 && !are_on_one_side(a, points_[vertex], b))
            return;
        for (std::uint32_t i = after(ring, first); i != last; i = after(ring, i)) {
            if (!is_beside(points_[i], a, b, limit)) return;
        }
        is_removed_[vertex] = !holds_other_vertex(first, vertex, last);
    }

    [[nodiscard]] bool is_sliver(std::span<const V> ring) const {
        Aabb<2, T> box = Aabb<2, T>::nothing();
        for (const V& point : ring) box = box.merged(point);
        const int axis = math::largest_axis(box.max - box.min);
        const auto [low, high] = std::minmax_element(ring.begin(), ring.end(),
                                                     [&](const V& a, const V& b) { return at(a, axis) < at(b, axis); });
        const V a = *low;
        const V b = *high;
        const T limit = cut_->region.encloses(box) ? cut_->tolerance : cut_->rounding;
        return std::all_of(ring.begin(), ring.end(), [&](const V& point) { return is_beside(point, a, b, limit); });
    }

    /// Closes the gaps that the removed vertices leave, and drops the ring if it is a sliver.
    void finish(IslandRing& ring) {
        std::uint32_t end = ring.begin;
        for (std::uint32_t i = ring.begin; i < ring.end; ++i) {
            if (!is_removed_[i]) points_[end++] = points_[i];
        }
        ring.end = end;
        if (is_sliver(islands_->points_of(ring))) ring.end = ring.begin;
    }

    IslandRings<T>* islands_;
    std::span<V> points_;
    const CutTrace<T>* cut_;
    SnapGrid<T> grid_;
    GridTree sides_;  ///< Of the cutter's edges.
    Array<bool> is_removed_;
    Array<Candidate> candidates_;
    Array<std::uint32_t> cut_rings_;
    Array<std::uint32_t> obstacles_;  ///< The vertices that a triangle could hold, from left to right.
};

}  // namespace GRAZE_NAMESPACE::detail
