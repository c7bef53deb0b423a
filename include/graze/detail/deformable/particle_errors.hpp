#pragma once

#include <graze/deformable/particle_options.hpp>
#include <optional>
#include <span>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
[[nodiscard]] std::optional<Error> find_bad_step(T time_step, const ParticleOptions<N, T>& options) {
    for (const T value : {time_step, options.radius, options.restitution, options.friction}) {
        if (!math::is_finite(value)) {
            return Error(ErrorCode::NotFinite, "the time step, radius, restitution or friction is NaN or infinite");
        }
    }
    if (time_step < T(0)) return Error(ErrorCode::BadArgument, "the time step is negative");
    if (options.radius < T(0)) return Error(ErrorCode::BadArgument, "the radius is negative");
    if (options.radius > max_coordinate<T>) return Error(ErrorCode::OutOfRange, "the radius is beyond max_coordinate");
    if (options.friction < T(0)) return Error(ErrorCode::BadArgument, "the friction is negative");
    if (options.restitution < T(0) || options.restitution > T(1)) {
        return Error(ErrorCode::BadArgument, "the restitution is not from 0 to 1");
    }
    if (!(options.mass > T(0) && options.mass <= max_coordinate<T>)) {
        return Error(ErrorCode::BadArgument, "the mass is not positive, or beyond max_coordinate");
    }
    if (options.substep < 0 || options.substep >= options.substep_count) {
        return Error(ErrorCode::BadArgument, "substep is not from 0 to below substep_count");
    }
    // Bounds the time that one particle can take.
    constexpr int bounce_limit = 64;
    if (options.max_bounces < 1 || options.max_bounces > bounce_limit) {
        return Error(ErrorCode::BadArgument, "max_bounces is not from 1 to 64");
    }
    return std::nullopt;
}

template <int N, Scalar T>
[[nodiscard]] std::optional<Error> find_bad_particle(std::span<const Vec<N, T>> positions,
                                                     std::span<const Vec<N, T>> velocities, T time_step) {
    if (velocities.size() != positions.size()) {
        return Error(ErrorCode::BadCount, "there are {} velocities for {} particles", velocities.size(),
                     positions.size());
    }
    for (std::size_t i = 0; i < positions.size(); ++i) {
        if (!math::is_finite(positions[i]) || !math::is_finite(velocities[i])) {
            return Error(ErrorCode::NotFinite, "particle {} has a NaN or an infinity", i);
        }
        for (const Vec<N, T>& v : {positions[i], velocities[i], positions[i] + velocities[i] * time_step}) {
            if (!math::is_within(v, max_coordinate<T>)) {
                return Error(ErrorCode::OutOfRange, "particle {} reaches beyond max_coordinate", i);
            }
        }
    }
    return std::nullopt;
}

}  // namespace GRAZE_NAMESPACE::detail
