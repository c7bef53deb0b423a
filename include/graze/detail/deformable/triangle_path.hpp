#pragma once

// How a triangle of a deformable mesh moves, as a rigid shape sees it.
//
// In the world each corner moves in a straight line, and the shape follows a `Trajectory`. So in the shape's frame a
// corner moves in a straight line that is also rotated backwards about the origin, at a constant rate.

#include <graze/detail/convex/cast/rotational_toi.hpp>
#include <graze/detail/geometry/barycentric.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
[[nodiscard]] GRAZE_INLINE Aabb<3, T> bounds_of_corners(const TriangleCorners<T>& corners) {
    return Aabb<3, T>{corners[0], corners[0]}.merged(corners[1]).merged(corners[2]);
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE Vec<3, T> centroid_of(const TriangleCorners<T>& corners) {
    return corners[0] + ((corners[1] - corners[0]) + (corners[2] - corners[0])) / T(3);
}

template <Scalar T>
[[nodiscard]] GRAZE_INLINE TriangleCorners<T> shifted_corners(const TriangleCorners<T>& corners,
                                                              const Vec<3, T>& offset) {
    return {corners[0] + offset, corners[1] + offset, corners[2] + offset};
}

/// A vertex goes through the same code as a triangle, as one whose corners coincide.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE ConvexProxy<3, T> proxy_of_corners(const TriangleCorners<T>& corners) {
    const auto& [a, b, c] = corners;
    return a == b && a == c ? ConvexProxy<3, T>::point(a) : ConvexProxy<3, T>::triangle(a, b, c);
}

/// A triangle of a surface, as opposed to a solid. It has no inside from which to tell the way out.
template <Scalar T>
[[nodiscard]] GRAZE_INLINE bool is_surface_part(const Part<3, T>& part) {
    return part.proxy.kind == CoreKind::Triangle && part.label.index != no_part;
}

/// A rigid shape's move from time 0 to time 1.
template <Scalar T>
struct RigidMove {
    RigidMove() = default;

    RigidMove(const Pose<3, T>& start, const Pose<3, T>& end)
        : from(start), to(end), spin(start.rotation.unrotate(Trajectory<3, T>(start, end).angular_velocity)) {}

    Pose<3, T> from{};
    Pose<3, T> to{};
    Vec<3, T> spin{};  ///< The angular velocity, in the shape's frame.

    [[nodiscard]] Pose<3, T> at(T t) const {
        if (t == T(1)) return to;
        const Vec<3, T> position = from.position + (to.position - from.position) * t;
        if (spin == Vec<3, T>{} || t == T(0)) return {position, from.rotation};
        return {position, from.rotation * Rotation<3, T>::from_angular(spin * t)};
    }

    /// In the world, all along the move. `shape` is in its own frame.
    [[nodiscard]] Aabb<3, T> path_bounds(const ShapeProxy<3, T>& shape) const {
        const Aabb<3, T> last = bounds_of(moved(shape, to));
        if (from == to) return with_tolerance(last);
        const Aabb<3, T> ends = last.merged(bounds_of(moved(shape, from)));
        if (spin == Vec<3, T>{}) return with_tolerance(ends);
        const Aabb<3, T> own = bounds_of(shape);
        if (!is_bounded(own)) return Aabb<3, T>::everything();
        // An arc strays from its chord by an eighth of its acceleration at most.
        return with_tolerance(ends, math::length(math::max(-own.min, own.max)) * (math::dot(spin, spin) / T(8)));
    }
};

/// All of it is in the shape's frame.
template <Scalar T>
class TrianglePath {
public:
    using V = Vec<3, T>;
    using Corners = TriangleCorners<T>;

    /// `reach` is the size of the coordinates that the corners were computed from, if that is more than their own.
    TrianglePath(const Corners& from, const Corners& to, const V& spin, T reach) : from_(from), to_(to), spin_(spin) {
        const Rotation<3, T> turn = rotates() ? Rotation<3, T>::from_angular(spin) : Rotation<3, T>{};
        T speed(0);
        T radius(0);
        for (std::size_t i = 0; i < 3; ++i) {
            travel_[i] = (rotates() ? turn * to[i] : to[i]) - from[i];
            speed = math::max(speed, math::max_abs(travel_[i]));
            radius = math::max(radius, math::max(math::max_abs(from[i]), math::max_abs(to[i])));
        }
        reach_ = math::max(reach, radius);
        // A rotation rounds in proportion to its arm.
        rounding_ = tolerance::placement(rotates() ? speed + radius * T(2) : speed, reach_);
        constexpr T root_3 = constant<T>(1.7321);  // Rounded up. It takes the largest component to a length.
        sweep_ = rotates() ? (math::length(spin) * radius + T(2) * speed) * root_3 : T(0);
    }

    [[nodiscard]] const Corners& from() const { return from_; }
    [[nodiscard]] const Corners& to() const { return to_; }
    [[nodiscard]] const V& spin() const { return spin_; }
    [[nodiscard]] GRAZE_INLINE bool rotates() const { return spin_ != V{}; }
    [[nodiscard]] bool moves() const { return from_ != to_ || rotates(); }

    /// The most by which a computed corner is wrong.
    [[nodiscard]] T rounding() const { return rounding_; }

    /// Other corners in the same frame, with the same spin or none.
    [[nodiscard]] TrianglePath between(const Corners& from, const Corners& to, bool keeps_spin) const {
        return {from, to, keeps_spin ? spin_ : V{}, reach_};
    }

    [[nodiscard]] Corners at(T t) const {
        if (t == T(0) || t == T(1)) return t == T(0) ? from_ : to_;
        return rotated_back({from_[0] + travel_[0] * t, from_[1] + travel_[1] * t, from_[2] + travel_[2] * t}, t);
    }

    /// `corners` are those of that time.
    [[nodiscard]] Corners velocities_at(T t, const Corners& corners) const {
        Corners velocities = rotated_back(travel_, t);
        for (std::size_t i = 0; i < 3 && rotates(); ++i) velocities[i] -= math::cross(spin_, corners[i]);
        return velocities;
    }

    /// The most that a corner accelerates. That is centripetal and Coriolis acceleration, so none is along the spin.
    [[nodiscard]] T curvature() const { return rotates() ? math::length(spin_) * sweep_ : T(0); }

    [[nodiscard]] T curvature_along(const V& unit_axis) const {
        return rotates() ? math::length(math::cross(spin_, unit_axis)) * sweep_ : T(0);
    }

    /// No point is ever further than this from where it ends.
    [[nodiscard]] T travel() const {
        T longest(0);
        for (std::size_t i = 0; i < 3; ++i) longest = math::max(longest, math::distance(from_[i], to_[i]));
        return longest + curvature() / T(8) + rounding_;
    }

private:
    [[nodiscard]] Corners rotated_back(const Corners& vectors, T t) const {
        if (!rotates()) return vectors;
        const Rotation<3, T> turn = Rotation<3, T>::from_angular(spin_ * -t);
        return {turn * vectors[0], turn * vectors[1], turn * vectors[2]};
    }

    Corners from_;
    Corners to_;
    V spin_;
    Corners travel_{};  ///< In the frame that the shape starts with.
    T reach_{};
    T rounding_{};
    T sweep_{};  ///< The curvature over the rate of rotation.
};

/// The path of corners that are given in the world.
template <Scalar T>
[[nodiscard]] TrianglePath<T> path_seen_by(const RigidMove<T>& move, const TriangleCorners<T>& from,
                                           const TriangleCorners<T>& to) {
    const auto seen = [](const Pose<3, T>& pose, const TriangleCorners<T>& corners) {
        return TriangleCorners<T>{pose.to_local(corners[0]), pose.to_local(corners[1]), pose.to_local(corners[2])};
    };
    return {seen(move.from, from), seen(move.to, to), move.spin, math::max_abs(move.to.position)};
}

}  // namespace GRAZE_NAMESPACE::detail
