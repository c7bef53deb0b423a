#pragma once

// Cuts edges where they cross, so that `BoundarySweep` can take them.
//
// A crossing is seldom a value of the scalar, and rounding it bends both edges, which may then cross others. Snap
// rounding (Hobby, "Practical Segment Intersection with Finite Precision Output", 1999) avoids that. Each pixel with a
// vertex or a crossing is hot, and each edge is led through the center of every hot pixel that it passes. The
// fragments may touch or lie on each other, but never cross.
//
//     +---+---+---+---+           +---+---+---+---+
//     | o-_   |   |   |           | o |   |   |   |        o: the center of a hot pixel
//     +---+-_-+---+---+           +--\+---+---+---+
//     |   | o `-_ |   |    ->     |   |\o-_   |   |
//     +---+---+--`-_--+           +---+---+-`-_---+
//     |   |   |   | o |           |   |   |   |`o |
//     +---+---+---+---+           +---+---+---+---+
//
// That would move every floating-point vertex to the grid. So a hot pixel is represented by a vertex of the input that
// lies in it, and only falls back to its center where fragments would cross otherwise.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <graze/core/result.hpp>
#include <graze/detail/builders/grid_tree.hpp>
#include <graze/detail/builders/polygon_sweep.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// The most vertices that snap rounding may add, whatever its input: as many as a polygon can have.
inline constexpr std::size_t max_added_vertices = std::size_t{1} << 22U;

/// Replaces edges that lie between the same two points by one with the sum of their steps, or by none if they cancel.
template <Scalar T>
void merge_equal_edges(Array<SweepEdge<T>>& edges) {
    std::sort(edges.begin(), edges.end(), [](const SweepEdge<T>& a, const SweepEdge<T>& b) {
        if (a.first != b.first) return sweeps_before(a.first, b.first);
        return a.last != b.last ? sweeps_before(a.last, b.last) : a.part < b.part;
    });
    std::size_t count = 0;
    for (std::size_t i = 0; i < edges.size();) {
        SweepEdge<T> sum = edges[i];
        for (++i; i < edges.size() && edges[i].first == sum.first && edges[i].last == sum.last; ++i) {
            sum.step = sum.step + edges[i].step;
        }
        if (sum.step.outline != 0 || sum.step.holes != 0) edges[count++] = sum;
    }
    edges.truncate(count);
}

template <Scalar T>
class SnapRounder {
public:
    /// Fragments of `edges`, with their parts and steps. None cross, if `edges` are closed rings within the focus of
    /// the grid. A chain that is not closed still ends at the same points. The result does not depend on the order of
    /// the edges. Fails if more than `max_added` vertices are needed, or if the search for them takes too long.
    [[nodiscard]] static Result<Array<SweepEdge<T>>> run(const Array<SweepEdge<T>>& edges, const SnapGrid<T>& grid,
                                                         std::size_t max_added) {
        SnapRounder rounder(edges, grid, max_added);
        if (!rounder.find_hot_pixels() || !rounder.route_edges()) {
            return Error(ErrorCode::TooLarge, "too many edges cross or crowd each other to be resolved");
        }
        rounder.uncross_fragments();
        return rounder.collect();
    }

private:
    using V = Vec<2, T>;

    /// Of the points in one pixel, the one whose origin comes first here stands for all.
    enum class Origin : std::uint8_t { Outline, Hole, Crossing };

    struct HotPixel {
        IntVec2 pixel{};
        V position{};
        Origin origin = Origin::Crossing;
    };

    /// A piece of an edge between two hot pixels.
    struct Fragment {
        std::uint32_t from = 0;
        std::uint32_t to = 0;
        std::uint32_t edge = 0;
    };

    struct GridEdge {
        IntVec2 first{};
        IntVec2 last{};
    };

    /// Pairs that may be tested: several seconds' worth, and more for a large input. Only many thousands of long edges
    /// that lie side by side come near it.
    static constexpr std::uint64_t base_tests = std::uint64_t{1} << 27U;
    static constexpr std::uint64_t tests_per_edge = 256;

    /// Each round moves only the ends of fragments that cross. It is rare that a second one finds any.
    static constexpr int max_uncrossing_rounds = 16;

    SnapRounder(const Array<SweepEdge<T>>& edges, const SnapGrid<T>& grid, std::size_t max_added)
        : edges_(edges),
          grid_(grid),
          max_added_(max_added),
          max_tests_(base_tests + tests_per_edge * edges.size()),
          snapped_(edges.memory()),
          hot_(edges.memory()),
          fragments_(edges.memory()) {
        snapped_.reserve(edges.size());
        for (const SweepEdge<T>& edge : edges)
            snapped_.push_back({grid.pixel_of(edge.first), grid.pixel_of(edge.last)});
    }

    [[nodiscard]] GridTree tree_of(std::size_t count, const std::invocable<std::size_t> auto& box_of) const {
        Array<GridBox> boxes(hot_.memory());
        boxes.reserve(count);
        for (std::size_t i = 0; i < count; ++i) boxes.push_back(box_of(i));
        return {boxes, hot_.memory()};
    }

    bool find_hot_pixels() {
        for (std::size_t i = 0; i < edges_.size(); ++i) {
            const Origin origin = edges_[i].step.outline != 0 ? Origin::Outline : Origin::Hole;
            hot_.push_back({snapped_[i].first, edges_[i].first, origin});
            hot_.push_back({snapped_[i].last, edges_[i].last, origin});
        }
        const GridTree tree =
            tree_of(edges_.size(), [&](std::size_t i) { return GridBox::of(snapped_[i].first, snapped_[i].last); });
        for (std::size_t i = 0; i < edges_.size(); ++i) {
            tree.search(snapped_[i].first, snapped_[i].last, [&](std::uint32_t other) {
                if (other > i) add_crossing(i, other);
            });
            if (hot_.size() > 2 * edges_.size() + max_added_ || tests_ > max_tests_) return false;
        }
        std::sort(hot_.begin(), hot_.end(), [](const HotPixel& a, const HotPixel& b) {
            if (a.pixel != b.pixel) return sweeps_before(a.pixel, b.pixel);
            return a.origin != b.origin ? a.origin < b.origin : sweeps_before(a.position, b.position);
        });
        const auto same_pixel = [](const HotPixel& a, const HotPixel& b) { return a.pixel == b.pixel; };
        hot_.truncate(static_cast<std::size_t>(std::unique(hot_.begin(), hot_.end(), same_pixel) - hot_.begin()));
        return true;
    }

    void add_crossing(std::size_t i, std::size_t j) {
        ++tests_;
        const GridEdge& a = snapped_[i];
        const GridEdge& b = snapped_[j];
        if (!segments_cross(a.first, a.last, b.first, b.last)) return;
        const IntVec2 pixel = crossing_pixel(a.first, a.last, b.first, b.last);
        V position = grid_.center_of(pixel);
        // A level floor or an upright wall stays exactly so, even between the lines of the grid.
        for (const SweepEdge<T>& edge : {edges_[i], edges_[j]}) {
            if (edge.first.x == edge.last.x) position.x = edge.first.x;
            if (edge.first.y == edge.last.y) position.y = edge.first.y;
        }
        hot_.push_back({pixel, position, Origin::Crossing});
    }

    bool route_edges() {
        const GridTree tree =
            tree_of(hot_.size(), [&](std::size_t i) { return GridBox{hot_[i].pixel, hot_[i].pixel}; });
        Array<std::uint32_t> path(hot_.memory());
        for (std::uint32_t edge = 0; edge < edges_.size(); ++edge) {
            const GridEdge& snapped = snapped_[edge];
            path.clear();
            tree.search(snapped.first, snapped.last, [&](std::uint32_t hot) {
                if (passes_through(snapped.first, snapped.last, hot_[hot].pixel)) path.push_back(hot);
            });
            // The pixels form a staircase, so each is more steps from the start than the one before.
            const auto steps = [&](std::uint32_t hot) {
                const IntVec2 offset = hot_[hot].pixel - snapped.first;
                return magnitude_of(offset.x) + magnitude_of(offset.y);
            };
            std::sort(path.begin(), path.end(), [&](std::uint32_t a, std::uint32_t b) { return steps(a) < steps(b); });
            for (std::size_t i = 1; i < path.size(); ++i) fragments_.push_back({path[i - 1], path[i], edge});
            if (fragments_.size() > edges_.size() + 2 * max_added_) return false;
        }
        return true;
    }

    /// Moves hot pixels to their centers until no fragments cross. With all of them there, none can.
    void uncross_fragments() {
        const auto is_centered = [&](const HotPixel& hot) { return hot.position == grid_.center_of(hot.pixel); };
        if (std::all_of(hot_.begin(), hot_.end(), is_centered)) return;
        const GridTree tree = tree_of(fragments_.size(), [&](std::size_t i) {
            return GridBox::of(hot_[fragments_[i].from].pixel, hot_[fragments_[i].to].pixel);
        });
        for (int round = 0; round < max_uncrossing_rounds && tests_ <= 2 * max_tests_; ++round) {
            const Array<std::uint32_t> ends = ends_of_crossing_fragments(tree);
            if (ends.empty() && tests_ <= 2 * max_tests_) return;
            for (const std::uint32_t end : ends) hot_[end].position = grid_.center_of(hot_[end].pixel);
        }
        for (HotPixel& hot : hot_) hot.position = grid_.center_of(hot.pixel);
    }

    Array<std::uint32_t> ends_of_crossing_fragments(const GridTree& tree) {
        Array<std::uint32_t> ends(hot_.memory());
        for (std::size_t i = 0; i < fragments_.size() && tests_ <= 2 * max_tests_; ++i) {
            const HotPixel& from = hot_[fragments_[i].from];
            const HotPixel& to = hot_[fragments_[i].to];
            tree.search(from.pixel, to.pixel, [&](std::uint32_t index) {
                if (index <= i) return;
                ++tests_;
                const Fragment& other = fragments_[index];
                if (segments_cross(from.position, to.position, hot_[other.from].position, hot_[other.to].position))
                    ends.append(std::array{fragments_[i].from, fragments_[i].to, other.from, other.to});
            });
        }
        return ends;
    }

    [[nodiscard]] const V& position_of(const IntVec2& pixel) const {
        const auto is_before = [&](const HotPixel& hot) { return sweeps_before(hot.pixel, pixel); };
        return std::partition_point(hot_.begin(), hot_.end(), is_before)->position;
    }

    [[nodiscard]] Array<SweepEdge<T>> collect() const {
        Array<SweepEdge<T>> result(hot_.memory());
        result.reserve(fragments_.size());
        const auto add = [&](const V& a, const V& b, const SweepEdge<T>& edge) {
            if (a != b) result.push_back(directed_edge<T>(a, b, edge.part, edge.step));
        };
        for (const Fragment& fragment : fragments_) {
            add(hot_[fragment.from].position, hot_[fragment.to].position, edges_[fragment.edge]);
        }
        // Each edge is tied to the ends that it had. Where a chain goes on, the ties of its two edges cancel.
        for (std::size_t i = 0; i < edges_.size(); ++i) {
            add(edges_[i].first, position_of(snapped_[i].first), edges_[i]);
            add(position_of(snapped_[i].last), edges_[i].last, edges_[i]);
        }
        merge_equal_edges(result);
        return result;
    }

    std::span<const SweepEdge<T>> edges_;
    SnapGrid<T> grid_;
    std::size_t max_added_;
    std::uint64_t max_tests_;
    std::uint64_t tests_ = 0;
    Array<GridEdge> snapped_;  ///< The pixels of each edge's ends.
    Array<HotPixel> hot_;      ///< In the order of the sweep, once all are found.
    Array<Fragment> fragments_;
};

}  // namespace GRAZE_NAMESPACE::detail
