#pragma once

// A small fluid in 2D. Its pressure is the double density relaxation of Clavet, Beaudoin and Poulin, "Particle-based
// Viscoelastic Fluid Simulation" (2005), applied to velocities, so that every change of position is left to graze.

#include <graze/deformable/move_particles.hpp>
#include <graze/deformable/particle_grid.hpp>
#include <graze/graze.hpp>
#include <vector>

namespace water {

using graze::Vec2f;

// Metres, seconds and kilograms, in a slice that is a metre deep.
inline constexpr float spacing = 0.03F;
inline constexpr float drop_radius = spacing / 2;
inline constexpr float drop_mass = 1000 * spacing * spacing;

class Water {
public:
    std::vector<Vec2f> positions;
    std::vector<Vec2f> velocities;

    /// One frame, after the world's update and the solver's step.
    void flow(const graze::World2f& world, graze::Solver2f& solver, float frame_time) {
        const float time_step = frame_time / substeps;
        for (int substep = 0; substep < substeps; ++substep) {
            for (Vec2f& velocity : velocities) velocity += solver.options().gravity * time_step;
            press(time_step);
            *graze::move_particles(world, positions, velocities, time_step,
                                   {.radius = drop_radius,
                                    .mass = drop_mass,
                                    .impulses = &impulses_,
                                    .substep = substep,
                                    .substep_count = substeps});
            *impulses_.push(solver, velocities);
        }
    }

private:
    static constexpr int substeps = 3;
    static constexpr float reach = 2 * spacing;
    static constexpr float rest_density = 1.3F;
    static constexpr float stiffness = 70;
    static constexpr float near_stiffness = 70;
    static constexpr float viscosity = 12;

    struct Link {
        std::uint32_t a;
        std::uint32_t b;
        Vec2f direction;
        float weight;
    };

    void press(float time_step) {
        *grid_.build(positions, reach);
        links_.clear();
        densities_.assign(positions.size(), Vec2f(0));
        grid_.for_each_pair([&](std::uint32_t a, std::uint32_t b) {
            const Vec2f offset = positions[b] - positions[a];
            const float weight = 1 - graze::math::length(offset) / reach;
            links_.push_back({a, b, graze::math::normalize(offset), weight});
            for (const std::uint32_t drop : {a, b}) densities_[drop] += Vec2f(1, weight) * (weight * weight);
        });
        for (const auto& [a, b, direction, weight] : links_) {
            const Vec2f density = (densities_[a] + densities_[b]) / 2.0F;
            const float pressure =
                stiffness * std::max(density.x - rest_density, 0.0F) + near_stiffness * density.y * weight;
            const Vec2f gain = direction * pressure - (velocities[b] - velocities[a]) * viscosity;
            velocities[a] -= gain * (weight * time_step);
            velocities[b] += gain * (weight * time_step);
        }
    }

    graze::ParticleGrid2f grid_;
    graze::ParticleImpulses2f impulses_;
    std::vector<Link> links_;
    std::vector<Vec2f> densities_;  // The density, and the near density.
};

}  // namespace water
