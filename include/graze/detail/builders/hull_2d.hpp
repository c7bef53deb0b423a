#pragma once

// The 2D convex hull, used for polygons and for the faces of 3D hulls.
//
// Andrew's monotone chain ("Another Efficient Algorithm for Convex Hulls in Two Dimensions", 1979) finds the exact
// hull: it sorts the points, and builds the lower and the upper chain by dropping each point that makes no left turn.
// Douglas and Peucker's line simplification (1973) then removes the vertices that are within a tolerance of an edge.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <graze/detail/builders/hull_grid.hpp>
#include <graze/detail/core/array.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// The convex hull of points in a plane of the grid. One object serves many hulls without allocating again.
class PlanarHull {
public:
    explicit PlanarHull(std::pmr::memory_resource* memory)
        : sorted_(memory), exact_hull_(memory), kept_(memory), corners_(memory) {}

    /// The corners among `members`, which index `points`, counterclockwise seen from above `plane`. In projection, the
    /// other members are at most `slack` outside along each axis. The result is valid until the next call.
    std::span<const std::uint32_t> corners(std::span<const IntVec3> points, std::span<const std::uint32_t> members,
                                           const GridPlane& plane, std::int64_t slack) {
        slack_ = slack;
        sort(points, members, GridProjection(plane));
        corners_.clear();
        if (sorted_[0].position == sorted_.back().position) {
            corners_.push_back(sorted_[0].index);
            return corners_;
        }

        const std::size_t lower_end = monotone_chain();
        kept_.clear();
        simplify(0, lower_end);
        simplify(lower_end, exact_hull_.size());
        drop_collinear();
        for (const std::size_t slot : kept_) corners_.push_back(exact_hull_[slot].index);
        return corners_;
    }

private:
    struct Point {
        IntVec2 position{};
        std::uint32_t index = 0;
    };

    /// Sorts along the longer side of the bounds, so that the first and last points are the ends of a thin hull.
    void sort(std::span<const IntVec3> points, std::span<const std::uint32_t> members, const GridProjection& project) {
        sorted_.clear();
        sorted_.reserve_more(members.size());
        IntVec2 low = project(points[members[0]]);
        IntVec2 high = low;
        for (const std::uint32_t index : members) {
            const IntVec2 position = sorted_.push_back({project(points[index]), index}).position;
            low = (glm::min)(low, position);
            high = (glm::max)(high, position);
        }
        if (high.y - low.y > high.x - low.x) {
            // A rotation, unlike a swap of the axes, keeps the winding.
            for (Point& point : sorted_) point.position = {point.position.y, -point.position.x};
        }
        std::sort(sorted_.begin(), sorted_.end(), [](const Point& a, const Point& b) {
            if (a.position.x != b.position.x) return a.position.x < b.position.x;
            return a.position.y != b.position.y ? a.position.y < b.position.y : a.index < b.index;
        });
    }

    /// Finds the exact hull, and returns the index in it at which the lower chain ends.
    std::size_t monotone_chain() {
        exact_hull_.clear();
        std::size_t start = 0;
        const auto extend = [&](const Point& point) {
            while (exact_hull_.size() >= start + 2 && orientation(exact_hull_[exact_hull_.size() - 2].position,
                                                                  exact_hull_.back().position, point.position) <= 0) {
                exact_hull_.pop_back();
            }
            exact_hull_.push_back(point);
        };
        for (const Point& point : sorted_) extend(point);
        start = exact_hull_.size() - 1;
        for (std::size_t i = sorted_.size() - 1; i-- > 0;) extend(sorted_[i]);
        // The upper chain has ended on the first point again.
        exact_hull_.pop_back();
        return start;
    }

    [[nodiscard]] const IntVec2& position(std::size_t slot) const {
        return exact_hull_[slot < exact_hull_.size() ? slot : slot - exact_hull_.size()].position;
    }

    /// The vertex between `first` and `last` that is furthest from their chord, or `first` if all are within the slack.
    [[nodiscard]] std::size_t furthest_between(std::size_t first, std::size_t last) const {
        const IntVec2 chord = position(last) - position(first);
        const int axis = magnitude_of(chord.y) > magnitude_of(chord.x) ? 1 : 0;
        // Comparing areas instead of distances needs no division, and so stays exact.
        const Uint128 slack_area = signed_product(slack_, largest_magnitude(chord));
        std::size_t furthest = first;
        Uint128 largest_area = 0;
        for (std::size_t slot = first + 1; slot < last; ++slot) {
            const IntVec2 from_first = position(slot) - position(first);
            const IntVec2 from_last = position(slot) - position(last);
            if (largest_magnitude(from_first) <= slack_ || largest_magnitude(from_last) <= slack_) continue;
            const Uint128 area = magnitude_of(wide_cross(chord, from_first));
            // A point beyond an end of the chord is needed however near it is to the chord's line.
            const bool beside = (at(from_first, axis) < 0) != (at(from_last, axis) < 0);
            if ((!beside || area > slack_area) && area >= largest_area) {
                largest_area = area;
                furthest = slot;
            }
        }
        return furthest;
    }

    /// Douglas and Peucker's simplification. On a convex chain areas shrink fast, which bounds the recursion.
    void simplify(std::size_t first, std::size_t last) {
        const std::size_t split = furthest_between(first, last);
        if (split == first) {
            kept_.push_back(first);
            return;
        }
        simplify(first, split);
        simplify(split, last);
    }

    /// The furthest point from a chord may lie partway along an edge that is parallel to it, and is then no corner.
    void drop_collinear() {
        const auto is_redundant = [&](std::size_t before, std::size_t after) {
            return furthest_between(before, after > before ? after : after + exact_hull_.size()) == before;
        };
        std::size_t count = 0;
        for (std::size_t i = 0; i < kept_.size(); ++i) {
            const std::size_t before = count > 0 ? kept_[count - 1] : kept_.back();
            const std::size_t after = kept_[i + 1 < kept_.size() ? i + 1 : 0];
            if (before == after || !is_redundant(before, after)) kept_[count++] = kept_[i];
        }
        kept_.truncate(count);
    }

    Array<Point> sorted_;
    Array<Point> exact_hull_;
    Array<std::size_t> kept_;  ///< Indices into the exact hull.
    Array<std::uint32_t> corners_;
    std::int64_t slack_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
