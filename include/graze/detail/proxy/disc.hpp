#pragma once

#include <graze/detail/proxy/convex_proxy.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A flat disc in 3D: the end of a cylinder or cone.
template <Scalar T>
struct Disc {
    Vec<3, T> center{};
    Vec<3, T> normal{};  ///< Unit length.
    T radius{};

    /// The disc at `end` that faces away from `other_end`; upright if the two coincide.
    [[nodiscard]] static Disc capping(const Vec<3, T>& end, const Vec<3, T>& other_end, T radius) {
        return {end, math::normalize_or(end - other_end, math::unit_axis<Vec<3, T>>(1)), radius};
    }

    /// The unit vector in the disc's plane that is nearest to `direction`; zero for one along the normal.
    [[nodiscard]] Vec<3, T> spoke(const Vec<3, T>& direction) const {
        // Crossing twice leaves nothing along the normal, however little there is across it.
        return math::normalize(math::cross(math::rescaled(math::cross(normal, direction)), normal));
    }

    [[nodiscard]] Vec<3, T> support(const Vec<3, T>& direction) const { return center + spoke(direction) * radius; }

    [[nodiscard]] std::optional<ShapeError> find_shape_error() const {
        if (!math::is_finite(center) || !math::is_finite(radius)) return ShapeError::NotFinite;
        if (radius < T(0)) return ShapeError::Negative;
        if (!math::is_within(center, max_coordinate<T> * T(2)) || radius > max_coordinate<T>)
            return ShapeError::OutOfRange;
        return {};
    }

    /// An octagon on the rim. Its corners stay put as the direction changes, so that their ids mean something.
    void outline(std::uint32_t first_id, Face<3, T>& face) const {
        const Vec<3, T> u = math::normalize(math::perpendicular(normal)) * radius;
        const Vec<3, T> v = math::cross(normal, u);
        constexpr T diagonal = constant<T>(0.70710678118654752);
        const std::array<Vec<3, T>, 4> spokes{u, (u + v) * diagonal, v, (v - u) * diagonal};
        for (std::uint32_t i = 0; i < 8; ++i) {
            face.corners.push_back({i < 4 ? center + spokes[i] : center - spokes[i - 4], first_id + i});
        }
        face.normal = normal;
    }
};

}  // namespace GRAZE_NAMESPACE::detail
