#pragma once

#include <graze/core/result.hpp>
#include <graze/detail/haptics/felt_scene.hpp>
#include <graze/detail/haptics/force_shading.hpp>
#include <graze/detail/world/collide_pair.hpp>
#include <graze/haptics/options.hpp>
#include <graze/response/integrate.hpp>
#include <graze/response/move_character.hpp>
#include <graze/shapes/sphere.hpp>

namespace GRAZE_NAMESPACE {

/// The two calls that a device's driver must supply. Both are in the frame and the units of the scene.
template <class D, int N, class T>
concept HapticDevice = requires(D& device, const Vec<N, T>& force) {
    { device.read_position() } -> std::convertible_to<Vec<N, T>>;
    device.write_force(force);
};

/// What a `HapticProxy` asks of a world.
template <class W, int N, class T>
concept HapticWorld = CharacterWorld<W, N, T>;

/// A shape, or a world.
template <class S, int N, class T>
concept HapticScene = ShapeIn<S, N, T> || HapticWorld<S, N, T>;

/// The haptic proxy, or god object: a point or sphere that follows a device, but stays on the surface of whatever the
/// device sinks into. The spring between the two is the force that the hand feels. A step takes no lock and allocates
/// nothing.
template <int N, Scalar T>
class HapticProxy {
public:
    /// The moving colliders near the proxy that it can follow at one time. It takes the nearest.
    static constexpr std::size_t max_watched = detail::FeltScene<N, T>::capacity;

    HapticProxy() = default;

    /// Fails on a NaN, a negative number, one beyond `max_coordinate`, and without stiffness or force.
    static Result<HapticProxy> from_options(const HapticOptions<T>& options) {
        if (const std::optional<Error> error = detail::find_bad_option(options)) return *error;
        HapticProxy proxy;
        proxy.options_ = options;
        return proxy;
    }

    /// False, with nothing changed, where `from_options` fails.
    bool set_options(const HapticOptions<T>& options) {
        if (detail::find_bad_option(options)) return false;
        options_ = options;
        return true;
    }

    [[nodiscard]] const HapticOptions<T>& options() const { return options_; }

    /// Lets go. As at first, there is no force until the device has been clear of every solid.
    void reset() { state_ = {}; }

    /// Follows the device, which is now at `position`. It is `refused` for a NaN, beyond `max_coordinate`, and for a
    /// time step outside 1e-6 to 1e6; the proxy then stays where it was.
    template <HapticScene<N, T> Scene>
    HapticStep<N, T> step(const Scene& scene, const Vec<N, T>& position, T time_step) {
        if (!math::is_within(position, max_coordinate<T>) || !detail::is_time_step(time_step)) {
            state_.stretch.reset();
            state_.device.reset();
            return {.position = state_.position,
                    .refused = true,
                    .refusal = detail::is_time_step(time_step) ? "the position is NaN or beyond max_coordinate"
                                                               : "time_step must be from 1e-6 to 1e6"};
        }
        Path path = start_path(state_.engaged ? state_.position : position);
        if constexpr (Shape<Scene>) {
            const auto whole = [&](const V& /*center*/, T /*radius*/, detail::ShapeVisitor<N, T> visit) {
                const detail::ShapeProxy<N, T> shape = detail::proxy_of(scene);
                if (detail::is_finite(shape)) visit(shape, {}, 0);
            };
            return follow(whole, path, position, time_step);
        } else {
            HapticStep<N, T> result;
            detail::CharacterAccess::with_scene<N, T>(
                scene, std::as_const(options_.filter),
                [&](const WorldView& world) { result = follow_in(world, path, position, time_step); });
            return result;
        }
    }

    /// Reads the device's position, steps, and writes the force.
    template <HapticScene<N, T> Scene, HapticDevice<N, T> Device>
    HapticStep<N, T> drive(const Scene& scene, Device& device, T time_step) {
        const HapticStep<N, T> result = step(scene, device.read_position(), time_step);
        device.write_force(result.force);
        return result;
    }

private:
    using V = Vec<N, T>;
    using Path = detail::ProxyPath<N, T>;
    using WorldView = detail::CharacterScene<N, T>;

    /// The default skin is this much thinner than the depth at which the force saturates, and so too thin to feel.
    static constexpr T depth_per_skin = T(32);

    /// The path's tolerances are fractions of the skin, and must stay above rounding.
    static constexpr T min_roundings_per_skin = T(64);

    /// What is left of a long path round a shape waits for the next step, which keeps each one short.
    static constexpr int max_slides_per_step = 3;

    /// A coefficient of friction at which nothing slides.
    static constexpr T no_slip = T(1000);

    /// Moving colliders are followed from so many times the depth at which the force saturates. By default that is 10
    /// cm, in which one that comes at a metre a second has shown its speed.
    static constexpr T depths_per_zone = T(16);

    /// The device's velocity is averaged over about so many steps, since its encoders are coarse.
    static constexpr T steps_per_velocity = T(8);

    struct State {
        V position{};
        V lag{};                     ///< From the device to the proxy.
        std::optional<V> stretch{};  ///< The same after force shading, in the last step.
        std::optional<V> device{};
        V velocity{};
        bool engaged = false;
        bool sliding = false;
        ColliderId touched{};
        detail::FeltScene<N, T> felt{};
    };

    [[nodiscard]] Path start_path(const V& position) const {
        const T skin = options_.skin.value_or(
            math::min(options_.max_force / options_.stiffness / depth_per_skin, max_coordinate<T>));
        const T rounding = detail::tolerance::placement(options_.radius + skin, math::max_abs(position));
        return {position, options_.radius, math::max(skin, rounding * min_roundings_per_skin)};
    }

    GRAZE_NOINLINE HapticStep<N, T> follow(detail::ShapeSource<N, T> scene, Path& path, const V& device, T time_step) {
        if (state_.device)
            state_.velocity += ((device - *state_.device) / time_step - state_.velocity) / steps_per_velocity;
        state_.device = device;

        // To be thrown out of a solid at the start would jerk the hand.
        state_.engaged = state_.engaged || path.is_clear(scene);
        if (!state_.engaged) return {.position = state_.position = device};

        const T carried = math::distance(path.position, state_.position);
        const T holding = math::max(state_.sliding ? T(0) : options_.static_friction, options_.kinetic_friction);
        const T hand_moved = math::distance(state_.position - state_.lag, device);
        path.approach(scene, device, {holding, options_.kinetic_friction}, hand_moved, max_slides_per_step);
        state_.sliding = path.slid && path.touched;
        state_.position = path.position;

        state_.lag = path.position - device;
        const V stretch =
            options_.smoothing > T(0) && path.touched ? shaded(scene, path, hand_moved + carried) : state_.lag;
        const V rate = state_.stretch ? (stretch - *state_.stretch) / time_step : V{};
        state_.stretch = stretch;
        return {.force = force_of(stretch, rate),
                .position = path.position,
                .touching = path.touched.has_value(),
                .sliding = state_.sliding,
                .hit = path.touched.value_or(WorldHit<N, T>{}),
                .velocity = state_.velocity,
                .stiffness = options_.stiffness,
                .max_force = options_.max_force};
    }

    /// The stretch of a proxy that touches, after force shading. Hand and surface have moved by `moved` in all.
    [[nodiscard]] V shaded(detail::ShapeSource<N, T> scene, const Path& path, T moved) const {
        V stretch = state_.lag;
        // In a sharp corner the force is shared between surfaces, and no one normal stands for them.
        if (path.least_cosine >= detail::cos_sharp<T>) {
            const V point = path.position - path.reaction * path.radius;
            const V normal = detail::shaded_normal<N, T>(scene, point, path.reaction, options_.smoothing);
            stretch = detail::rotated_along(stretch, path.reaction, normal);
        }
        return state_.stretch ? detail::without_jump(*state_.stretch, stretch, moved) : stretch;
    }

    [[nodiscard]] V force_of(const V& stretch, const V& rate) const {
        if (stretch == V{}) return {};
        V force = stretch * options_.stiffness + rate * options_.damping;
        // Damping must not hold back a hand that is leaving the surface.
        if (math::dot(force, math::normalize(stretch)) < T(0)) force = math::reject(force, stretch);

        const T largest = math::max_abs(force);
        if (largest == T(0)) return force;
        // Dividing first keeps the length from overflowing. The limit is lowered by rounding, so it is never exceeded.
        const V heading = force / largest;
        const T allowed = (options_.max_force - detail::tolerance::length(options_.max_force)) / math::length(heading);
        return largest > allowed ? heading * allowed : force;
    }

    HapticStep<N, T> follow_in(const WorldView& world, Path& path, const V& device, T time_step) {
        const T foresight = math::min(options_.max_force / options_.stiffness, max_coordinate<T> / depths_per_zone);
        const T zone = world.moves != nullptr ? foresight * depths_per_zone : options_.max_jump;
        state_.felt.advance(world, path.position, path.radius + path.skin * T(2) + zone, time_step);
        if (state_.engaged) follow_movers(world, path);
        HapticStep<N, T> result =
            follow(shapes_of(world, [](ColliderId /*any*/) { return true; }), path, device, time_step);
        state_.touched = result.hit.collider;
        if (const auto collider = result.touching ? world.find(result.hit.collider) : std::nullopt) {
            detail::fill_materials(result.hit, 0, collider->material);
            result.local_point = state_.felt.to_local(world, *collider, result.hit.point);
        }
        return result;
    }

    [[nodiscard]] auto shapes_of(const WorldView& world, std::predicate<ColliderId> auto is_chosen) const {
        return [this, &world, is_chosen](const V& center, T radius, detail::ShapeVisitor<N, T> visit) {
            state_.felt.search(world, center, radius, is_chosen, visit);
        };
    }

    /// A collider that has moved carries a haptic proxy that touched it, and pushes one that was in its path.
    void follow_movers(const WorldView& world, Path& path) const {
        state_.felt.for_each_mover(world, state_.position, [&](ColliderId mover, const V& shift) {
            // Where the proxy would be if it had moved with the collider. From there back to where it is, is its motion
            // relative to the collider.
            Path relative_path = start_path(state_.position + shift);
            if (mover != state_.touched) {
                relative_path.approach(shapes_of(world, [&](ColliderId id) { return id == mover; }), path.position,
                                       {no_slip, no_slip}, max_coordinate<T>);
                if (!relative_path.touched) return;
            }
            // The push is itself a move among the other colliders, so it cannot force the proxy through a wall.
            Path pushed = path;
            pushed.approach(shapes_of(world, [&](ColliderId id) { return id != mover; }), relative_path.position, {},
                            max_coordinate<T>);
            path.position = pushed.position;
        });
    }

    HapticOptions<T> options_{};
    State state_{};
};

GRAZE_ALIASES(HapticProxy);

}  // namespace GRAZE_NAMESPACE
