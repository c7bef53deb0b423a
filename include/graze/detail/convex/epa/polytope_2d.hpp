#pragma once

// EPA's polytope in 2D: a polygon, as a linked ring of sides. Adding a vertex splits one side in two.

#include <graze/detail/convex/gjk/simplex.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T, std::size_t MaxVertices>
class EpaPolytope;

/// The polygon that EPA grows inside a Minkowski difference. Side i runs counterclockwise from vertex i.
template <Scalar T, std::size_t MaxVertices>
class EpaPolytope<2, T, MaxVertices> {
public:
    explicit EpaPolytope(const Simplex<2, T>& triangle, T /*precision*/) {
        const auto& [a, b, c] = triangle.vertices;
        const bool counterclockwise =
            math::cross(math::rescaled(b.point - a.point), math::rescaled(c.point - a.point)) > T(0);
        sides_.push_back({.start = a, .next = 1});
        sides_.push_back({.start = counterclockwise ? b : c, .next = 2});
        sides_.push_back({.start = counterclockwise ? c : b, .next = 0});
        for (Side& side : sides_) measure(side);
    }

    [[nodiscard]] std::size_t nearest_facet() const {
        std::size_t nearest = 0;
        for (std::size_t i = 1; i < sides_.size(); ++i)
            nearest = sides_[i].distance < sides_[nearest].distance ? i : nearest;
        return nearest;
    }

    [[nodiscard]] const Vec<2, T>& normal(std::size_t side) const { return sides_[side].normal; }
    [[nodiscard]] T distance(std::size_t side) const { return sides_[side].distance; }
    [[nodiscard]] std::size_t facet_count() const { return sides_.size(); }

    [[nodiscard]] MinkowskiPoint<2, T> nearest_on_facet(std::size_t side, const Vec<2, T>& target) const {
        return nearest_on_segment(sides_[side].start, sides_[sides_[side].next].start, target);
    }

    /// Takes in a vertex that lies beyond `side`. False when the polygon is full.
    bool expand(std::size_t side, const MinkowskiPoint<2, T>& vertex) {
        if (sides_.full()) return false;
        const std::size_t added = sides_.size();
        sides_.push_back({.start = vertex, .next = sides_[side].next});
        sides_[side].next = added;
        measure(sides_[side]);
        measure(sides_[added]);
        return true;
    }

private:
    struct Side {
        MinkowskiPoint<2, T> start;
        std::size_t next = 0;
        Vec<2, T> normal{};
        T distance{};
    };

    void measure(Side& side) {
        side.normal = math::normalize_or(math::perpendicular(side.start.point - sides_[side.next].start.point),
                                         math::unit_axis<Vec<2, T>>(1));
        side.distance = math::dot(side.normal, side.start.point);
    }

    InlineVector<Side, MaxVertices> sides_;
};

}  // namespace GRAZE_NAMESPACE::detail
