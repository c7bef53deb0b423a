#pragma once

// Splits a polygon into convex parts by the algorithm of Hertel and Mehlhorn ("Fast Triangulation of Simple Polygons",
// 1983): triangulate it, and remove each diagonal whose two ends stay convex without it. A reflex vertex keeps at most
// two diagonals, which bounds the number of parts.

#include <graze/detail/builders/triangulation.hpp>
#include <graze/detail/core/memory.hpp>
#include <vector>

namespace GRAZE_NAMESPACE::detail {

/// Keeps the triangles as half-edges. Half-edge i starts at their corner i.
template <Scalar T>
class TriangleJoiner {
public:
    using Parts = ResourceVector<ResourceVector<Vec<2, T>>>;

    explicit TriangleJoiner(Triangulation<T> triangles)
        : triangles_(std::move(triangles)), edges_(triangles_.corners.memory()) {
        for (std::uint32_t edge = 0; edge < triangles_.corners.size(); ++edge) {
            const std::uint32_t first = edge - edge % 3;
            edges_.push_back({.before = first + (edge + 2) % 3, .after = first + (edge + 1) % 3});
        }
        for (const auto& [edge, twin] : diagonals()) {
            if (turn(edges_[edge].before, edges_[twin].after) < 0) continue;
            if (turn(edges_[twin].before, edges_[edge].after) < 0) continue;
            unlink(edge, twin);
            unlink(twin, edge);
        }
    }

    [[nodiscard]] Parts parts() && {
        Parts parts(edges_.memory());
        for (std::uint32_t first = 0; first < edges_.size(); ++first) {
            if (edges_[first].removed) continue;
            ResourceVector<Vec<2, T>>& part = parts.emplace_back();
            for (std::uint32_t edge = first; !edges_[edge].removed; edge = edges_[edge].after) {
                edges_[edge].removed = true;
                // A vertex between collinear edges is left out, so that the part is strictly convex.
                if (turn(edges_[edge].before, edge) != 0) part.push_back(start(edge));
            }
        }
        return parts;
    }

private:
    using Twins = std::pair<std::uint32_t, std::uint32_t>;

    struct HalfEdge {
        std::uint32_t before = 0;
        std::uint32_t after = 0;
        bool removed = false;
    };

    [[nodiscard]] const Vec<2, T>& start(std::uint32_t edge) const {
        return triangles_.vertices[triangles_.corners[edge]];
    }

    [[nodiscard]] int turn(std::uint32_t arriving, std::uint32_t leaving) const {
        return orientation(start(arriving), start(leaving), start(edges_[leaving].after));
    }

    /// The longest first, since short ones make the more compact parts.
    [[nodiscard]] Array<Twins> diagonals() const {
        Array<std::pair<Twins, std::uint32_t>> by_ends(edges_.memory());
        for (std::uint32_t edge = 0; edge < edges_.size(); ++edge) {
            by_ends.push_back({std::minmax(triangles_.corners[edge], triangles_.corners[edges_[edge].after]), edge});
        }
        std::sort(by_ends.begin(), by_ends.end());
        // Two half-edges with the same ends are the two sides of a diagonal.
        Array<Twins> found(edges_.memory());
        for (std::size_t i = 1; i < by_ends.size(); ++i) {
            if (by_ends[i - 1].first == by_ends[i].first) found.push_back({by_ends[i - 1].second, by_ends[i].second});
        }
        const auto length = [&](const Twins& twins) { return math::max_abs(start(twins.first) - start(twins.second)); };
        std::sort(found.begin(), found.end(), [&](const Twins& a, const Twins& b) {
            return length(a) != length(b) ? length(a) > length(b) : a < b;
        });
        return found;
    }

    void unlink(std::uint32_t edge, std::uint32_t twin) {
        edges_[edges_[edge].before].after = edges_[twin].after;
        edges_[edges_[twin].after].before = edges_[edge].before;
        edges_[edge].removed = true;
    }

    Triangulation<T> triangles_;
    Array<HalfEdge> edges_;
};

}  // namespace GRAZE_NAMESPACE::detail
