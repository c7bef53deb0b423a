#pragma once

#include <graze/deformable/particle_impulses.hpp>
#include <graze/world/reports.hpp>
#include <optional>
#include <span>

namespace GRAZE_NAMESPACE {

template <int N, Scalar T>
struct ParticleOptions {
    /// Particles are spheres. One that is smaller than the rounding of its position, of its move or of what it meets is
    /// made that large, since it could not tell which side of a wall it is on.
    T radius{};
    T restitution{};  ///< The fraction of its speed into a surface that a particle leaves with, from 0 to 1.
    T friction{};     ///< Coulomb's coefficient.

    /// In one step, from 1 to 64. After the last one a particle stays on the collider that it met.
    int max_bounces = 4;

    /// Empty, or one for each particle. Each gets its particle's first hit, if it has one, as for a splash.
    std::span<std::optional<WorldHit<N, T>>> hits{};

    T mass{1};                                   ///< Of each particle. Only the impulses depend on it.
    ParticleImpulses<N, T>* impulses = nullptr;  ///< If given, it receives what the particles did to the colliders.

    /// For several steps in one frame of the world: which of them this is, from 0. Each covers an equal part of the
    /// colliders' moves.
    int substep = 0;
    int substep_count = 1;
};

GRAZE_ALIASES(ParticleOptions);

}  // namespace GRAZE_NAMESPACE
