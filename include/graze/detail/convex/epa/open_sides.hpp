#pragma once

// EPA's polygon in 2D. Splitting a side changes no other, so it is only a list of the sides that may yet be the
// nearest.

#include <algorithm>
#include <graze/detail/convex/gjk/simplex.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A side of a counterclockwise polygon inside a Minkowski difference.
template <Scalar T>
struct EpaSide {
    EpaSide(const MinkowskiPoint<2, T>& from, const MinkowskiPoint<2, T>& to)
        : start(from),
          end(to),
          normal(math::normalize_or(math::perpendicular(from.point - to.point), math::unit_axis<Vec<2, T>>(1))),
          distance(math::dot(normal, from.point)) {}

    MinkowskiPoint<2, T> start;
    MinkowskiPoint<2, T> end;
    Vec<2, T> normal;
    T distance;
};

/// The nearest side is taken first. Round shapes with one center keep too many open for that, so a long list is taken
/// depth first, which finds the same answer in little room.
template <Scalar T>
class OpenSides {
public:
    explicit OpenSides(const Simplex<2, T>& triangle) {
        const auto& [a, b, c] = triangle.vertices;
        const bool counterclockwise =
            math::cross(math::rescaled(b.point - a.point), math::rescaled(c.point - a.point)) > T(0);
        sides_.emplace_back(a, counterclockwise ? b : c);
        sides_.emplace_back(counterclockwise ? b : c, counterclockwise ? c : b);
        sides_.emplace_back(counterclockwise ? c : b, a);
    }

    [[nodiscard]] const auto& sides() const { return sides_; }

    [[nodiscard]] bool has_nearer_than(T distance) const {
        return std::any_of(sides_.begin(), sides_.end(),
                           [&](const EpaSide<T>& side) { return side.distance < distance; });
    }

    /// Removes the next side, of which there must be one. To make room, it may forget others that are beyond `limit`.
    [[nodiscard]] EpaSide<T> take(T limit) {
        if (sides_.size() >= breadth) {
            const auto is_beyond = [&](const EpaSide<T>& side) { return side.distance > limit; };
            const auto kept = std::remove_if(sides_.begin() + 1, sides_.end(), is_beyond) - sides_.begin();
            sides_.truncate(static_cast<std::size_t>(kept));
        }
        if (sides_.size() < breadth) {
            const auto is_nearer = [](const EpaSide<T>& a, const EpaSide<T>& b) { return a.distance < b.distance; };
            std::swap(*std::min_element(sides_.begin(), sides_.end(), is_nearer), sides_.back());
        }
        const EpaSide<T> next = sides_.back();
        sides_.pop_back();
        return next;
    }

    /// Opens the two sides that a vertex beyond `side` makes of it. False if there is no room.
    bool split(const EpaSide<T>& side, const MinkowskiPoint<2, T>& vertex) {
        if (sides_.size() + 2 > sides_.capacity()) return false;
        sides_.emplace_back(side.start, vertex);
        sides_.emplace_back(vertex, side.end);
        EpaSide<T>& first = sides_[sides_.size() - 2];
        if (first.distance < sides_.back().distance) std::swap(first, sides_.back());
        return true;
    }

private:
    static constexpr std::size_t breadth = 8;
    static constexpr std::size_t depth = 10;  // Enough for a thousand sides within each open one.

    InlineVector<EpaSide<T>, breadth + depth> sides_;
};

}  // namespace GRAZE_NAMESPACE::detail
