#pragma once

// What a `HapticProxy` is told, and what it reports.

#include <graze/core/error.hpp>
#include <graze/world/collider.hpp>
#include <graze/world/reports.hpp>
#include <optional>
#include <utility>

namespace GRAZE_NAMESPACE {

/// The defaults suit a desktop device, in metres, newtons and seconds.
template <Scalar T>
struct HapticOptions {
    T radius{};           ///< With 0 the haptic proxy is a point.
    T stiffness{500};     ///< Force for each unit of length between the device and the proxy.
    T damping{};          ///< Force for each unit of the speed at which they part.
    T static_friction{};  ///< Where it is less than the kinetic friction, that counts.
    T kinetic_friction{};
    T max_force{3};  ///< The device's limit.

    /// The gap that it keeps to every surface. If left out, 1/32 of the depth at which the force reaches its limit.
    std::optional<T> skin{};

    /// In a world of your own, which does not tell how its colliders have moved: the furthest that one comes towards
    /// the proxy from one scene to the next.
    T max_jump{};

    QueryFilter filter{};  ///< In a world: the colliders that can be felt. Sensors never can.

    /// Normals of triangles, and in 2D of segments, are averaged within this distance, which should span a few of them.
    /// Sharp edges stay sharp. With 0 each facet is felt.
    T smoothing{};
};

template <int N, Scalar T>
struct HapticStep {
    Vec<N, T> force{};     ///< For the device.
    Vec<N, T> position{};  ///< Of the proxy. Draw the tool there.
    bool touching = false;
    bool sliding = false;           ///< It touches, and friction did not hold it still.
    bool refused = false;           ///< The position or the time step made no sense, and the force is zero.
    WorldHit<N, T> hit{};           ///< What it presses on, if it touches. Only a world sets `collider` and `user`.
    const char* refusal = nullptr;  ///< If it was refused, why.

    // For a `HapticCoupling`.
    Vec<N, T> local_point{};  ///< The hit's point, in the frame of its collider.
    Vec<N, T> velocity{};     ///< Of the device, over the last few steps.
    T stiffness{};            ///< As in the options.
    T max_force{};
};

GRAZE_ALIASES(HapticStep);

namespace detail {

template <Scalar T>
[[nodiscard]] std::optional<Error> find_bad_option(const HapticOptions<T>& options) {
    const std::initializer_list<std::pair<T, const char*>> numbers{
        {options.radius, "radius must be from 0 to max_coordinate"},
        {options.stiffness, "stiffness must be from 0 to max_coordinate"},
        {options.damping, "damping must be from 0 to max_coordinate"},
        {options.static_friction, "static_friction must be from 0 to max_coordinate"},
        {options.kinetic_friction, "kinetic_friction must be from 0 to max_coordinate"},
        {options.max_force, "max_force must be from 0 to max_coordinate"},
        {options.skin.value_or(T(0)), "skin must be from 0 to max_coordinate"},
        {options.max_jump, "max_jump must be from 0 to max_coordinate"},
        {options.smoothing, "smoothing must be from 0 to max_coordinate"}};
    for (const auto& [number, complaint] : numbers) {
        if (!math::is_finite(number)) return Error(ErrorCode::NotFinite, complaint);
        if (number < T(0) || number > max_coordinate<T>) return Error(ErrorCode::OutOfRange, complaint);
    }
    if (options.stiffness == T(0)) return Error(ErrorCode::BadArgument, "stiffness must not be 0");
    if (options.max_force == T(0)) return Error(ErrorCode::BadArgument, "max_force must not be 0");
    return {};
}

}  // namespace detail
}  // namespace GRAZE_NAMESPACE
