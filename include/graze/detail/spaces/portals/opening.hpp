#pragma once

#include <graze/detail/proxy/placement.hpp>
#include <graze/spaces/portals/portal.hpp>
#include <span>

namespace GRAZE_NAMESPACE::detail {

/// One of the two openings of a portal in a list.
template <int N, Scalar T>
struct Opening {
    const Portal<N, T>* portal = nullptr;
    std::size_t index = 0;
    PortalSide side = PortalSide::A;

    explicit operator bool() const { return portal != nullptr; }

    /// Its place among the openings of the list.
    [[nodiscard]] std::size_t number() const { return index * 2 + (side == PortalSide::A ? 0 : 1); }

    [[nodiscard]] const Pose<N, T>& pose() const { return portal->opening(side); }
    [[nodiscard]] Vec<N, T> normal() const { return at(pose().rotation.matrix(), N - 1); }
    [[nodiscard]] T half_size(int axis) const {
        return axis == 0 ? portal->size().half_width : portal->size().half_height;
    }

    [[nodiscard]] Opening other() const {
        return {portal, index, side == PortalSide::A ? PortalSide::B : PortalSide::A};
    }

    [[nodiscard]] T height_of(const Vec<N, T>& point) const { return math::dot(point - pose().position, normal()); }

    /// They hold all that touches the plane within the rim.
    [[nodiscard]] Aabb<N, T> bounds() const {
        const auto half_sizes = generate<Vec<N, T>>([&](int axis) { return axis < N - 1 ? half_size(axis) : T(0); });
        return mapped_bounds(Aabb<N, T>::around({}, half_sizes + portal->tolerance() * T(2)), pose().rotation.matrix(),
                             pose().position);
    }

    /// Whether a point in its frame lies no more than `slack` beyond the rim, seen from the front.
    [[nodiscard]] bool holds(const Vec<N, T>& point, T slack) const {
        for (int axis = 0; axis < N - 1; ++axis) {
            if (!(math::abs(at(point, axis)) <= half_size(axis) + slack)) return false;
        }
        return true;
    }

    /// Whether a box in its frame lies within the rim, seen from the front.
    [[nodiscard]] bool fits(const Aabb<N, T>& box) const {
        return holds(box.min, portal->tolerance()) && holds(box.max, portal->tolerance());
    }

    /// Takes the path through, at `entry`, and returns the portal's transform.
    Pose<N, T> cross(PortalPath<N, T>& path, const Vec<N, T>& entry) const {
        const Pose<N, T> through = portal->transform(side);
        path.crossings.push_back({path.t, index, side, entry, through.to_world(entry)});
        path.transform = through * path.transform;
        return through;
    }

    friend bool operator==(const Opening&, const Opening&) = default;
};

template <int N, Scalar T>
void for_each_opening(std::span<const Portal<N, T>> portals, const auto& visit) {
    for (std::size_t index = 0; index < portals.size(); ++index) {
        for (const PortalSide side : {PortalSide::A, PortalSide::B}) visit(Opening<N, T>{&portals[index], index, side});
    }
}

[[nodiscard]] inline Error too_many_crossings() {
    return {ErrorCode::TooLarge, "max_crossings is beyond PortalPath::max_crossings"};
}

}  // namespace GRAZE_NAMESPACE::detail
