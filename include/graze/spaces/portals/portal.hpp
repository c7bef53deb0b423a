#pragma once

#include <array>
#include <graze/core/result.hpp>
#include <graze/detail/proxy/validation.hpp>
#include <graze/world/reports.hpp>
#include <span>

namespace GRAZE_NAMESPACE {

enum class PortalSide : std::uint8_t { A, B };

/// Half the size of an opening, along its own x and, in 3D, its own y.
template <Scalar T>
struct PortalSize {
    T half_width{1};
    T half_height{1};
};

/// Two linked openings of one size. What goes into the front of either comes out of the front of the other, as through
/// a door: rotated and moved, but never mirrored. From behind, an opening is not there.
///
/// An opening is centered on its pose and faces along the pose's last axis: y in 2D, z in 3D.
template <int N, Scalar T>
class Portal {
public:
    /// Fails on a NaN, a position beyond `max_coordinate`, and a size that is not well above the rounding there.
    static Result<Portal> from_openings(const Pose<N, T>& a, const Pose<N, T>& b, const PortalSize<T>& size = {}) {
        std::size_t index = 0;
        for (const Pose<N, T>* pose : {&a, &b}) {
            if (!math::is_finite(pose->position) || !detail::is_finite(pose->rotation.matrix()))
                return Error(ErrorCode::NotFinite, "the pose of opening {} is NaN or infinite", index);
            if (!detail::is_usable(*pose))
                return Error(ErrorCode::OutOfRange, "the pose of opening {} is beyond max_coordinate", index);
            ++index;
        }
        const Vec<2, T> sides(size.half_width, N == 2 ? size.half_width : size.half_height);
        if (!math::is_within(sides, max_coordinate<T>) || math::min_component(sides) <= T(0))
            return Error(ErrorCode::BadArgument, "the size of a portal is not between 0 and max_coordinate");
        const T max_offset = math::max(math::max_abs(a.position), math::max_abs(b.position));
        const T rounding = T(2) * detail::tolerance::placement(math::max_component(sides), max_offset);
        // The tolerance includes the rounding, and must stay a small fraction of the opening.
        constexpr T min_roundings_across = T(64);
        // Lets an opening be placed on a wall by eye.
        constexpr T tolerances_across = T(1024);
        if (math::min_component(sides) < rounding * min_roundings_across)
            return Error(ErrorCode::OutOfRange, "the portal is too narrow for the rounding at its place");
        return Portal(a, b, size, math::min_component(sides) / tolerances_across + rounding);
    }

    [[nodiscard]] const Pose<N, T>& opening(PortalSide side) const { return openings_[side == PortalSide::A ? 0 : 1]; }
    [[nodiscard]] const PortalSize<T>& size() const { return size_; }

    /// A surface this near an opening's plane is the wall that it is set in: a thousandth of its smaller half size.
    [[nodiscard]] T tolerance() const { return tolerance_; }

    /// Takes what has gone into that opening to where it comes out.
    [[nodiscard]] Pose<N, T> transform(PortalSide entered) const {
        // What enters a front must leave a front, so the frame is rotated by 180 degrees between the two openings.
        const Vec<N, T> flip(Vec<3, T>(T(-1), T(N == 2 ? -1 : 1), T(-1)));
        const Pose<N, T> half_rotation{.rotation = Rotation<N, T>::from_matrix(math::diagonal(flip))};
        return openings_[entered == PortalSide::A ? 1 : 0] * half_rotation * opening(entered).inverse();
    }

private:
    Portal(const Pose<N, T>& a, const Pose<N, T>& b, const PortalSize<T>& size, T tolerance)
        : openings_{a, b}, size_(size), tolerance_(tolerance) {}

    std::array<Pose<N, T>, 2> openings_;
    PortalSize<T> size_;
    T tolerance_;
};

/// A ray, or the center of a shape, goes through a portal.
template <int N, Scalar T>
struct PortalCrossing {
    T t{};
    std::size_t portal = 0;  ///< Its index in the caller's list.
    PortalSide entered = PortalSide::A;
    Vec<N, T> entry{};
    Vec<N, T> exit{};
};

/// The path of a ray or a shape through portals.
template <int N, Scalar T>
struct PortalPath {
    static constexpr std::size_t max_crossings = 64;

    /// Its `t` counts the whole path. Its point and normal are as seen from where the path ends.
    std::optional<WorldHit<N, T>> hit{};

    T t{};                   ///< How far it got.
    Pose<N, T> transform{};  ///< Takes where it would be at `t` without portals to where it is, and its velocity too.
    bool capped = false;     ///< It stopped at an opening, because it may cross no more.
    InlineVector<PortalCrossing<N, T>, max_crossings> crossings{};
};

GRAZE_ALIASES(Portal);
GRAZE_ALIASES(PortalCrossing);
GRAZE_ALIASES(PortalPath);

}  // namespace GRAZE_NAMESPACE
