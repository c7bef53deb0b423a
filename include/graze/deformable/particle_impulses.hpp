#pragma once

#include <algorithm>
#include <graze/detail/core/array.hpp>
#include <graze/detail/core/internals.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/deformable/particle_load.hpp>
#include <graze/detail/world/periods.hpp>
#include <graze/response/solver.hpp>

namespace GRAZE_NAMESPACE {

/// What one particle gave to one collider.
template <int N, Scalar T>
struct ParticleImpulse {
    ColliderId collider{};
    Vec<N, T> impulse{};
    Vec<N, T> point{};              ///< The particle's center, since it has no spin that could take up a torque.
    Vec<N, T> collider_velocity{};  ///< At that point, as the particle met it.
};

namespace detail {

/// As many as the bounces of a step, by default.
template <int N, Scalar T>
using ImpulseRow = InlineVector<ParticleImpulse<N, T>, 4>;

/// In a full row the impulse joins one on the same collider, or else takes the place of a weaker one.
template <int N, Scalar T>
void add_impulse(ImpulseRow<N, T>& row, const ParticleImpulse<N, T>& added) {
    if (!row.full()) return row.push_back(added);
    const auto strength = [](const ParticleImpulse<N, T>& one) { return math::max_abs(one.impulse); };
    const auto join = [&](ParticleImpulse<N, T>& kept, const ParticleImpulse<N, T>& other) {
        kept.point = math::lerp(kept.point, other.point, strength(other) / (strength(kept) + strength(other)));
        kept.impulse += other.impulse;
    };
    ParticleImpulse<N, T>* weakest = row.begin();
    for (ParticleImpulse<N, T>& kept : row) {
        if (kept.collider == added.collider) return join(kept, added);
        if (strength(kept) < strength(*weakest)) weakest = &kept;
    }
    for (ParticleImpulse<N, T>& kept : row) {
        for (ParticleImpulse<N, T>* other = &kept + 1; other != row.end(); ++other) {
            if (other->collider == kept.collider) return join(kept, std::exchange(*other, added));
        }
    }
    if (strength(added) > strength(*weakest)) *weakest = added;
}

template <int N, Scalar T>
struct ImpulseRecord {
    Array<ImpulseRow<N, T>> rows;  ///< One for each particle.
    T mass{};
    Vec<N, T> periods{};  ///< Of a world that wraps.
};

}  // namespace detail

/// The impulses of the last `move_particles` that was given this object. Keep it from frame to frame: it allocates only
/// for more particles, or more bodies, than ever before.
template <int N, Scalar T>
class ParticleImpulses {
public:
    ParticleImpulses() : ParticleImpulses(detail::default_memory()) {}
    explicit ParticleImpulses(std::pmr::memory_resource* memory)
        : data_{detail::Array<detail::ImpulseRow<N, T>>(memory)}, loads_(memory) {}

    /// The number of particles.
    [[nodiscard]] std::size_t size() const { return data_.rows.size(); }

    /// Those of one particle. They add up to the momentum that it lost, unless it met more than four colliders.
    [[nodiscard]] std::span<const ParticleImpulse<N, T>> operator[](std::size_t particle) const {
        return data_.rows[particle];
    }

    /// Gives the solver's dynamic bodies their impulses, and returns how many bodies that was. Call it once, before
    /// the velocities change again. Fails, and changes nothing, unless there is one velocity for each particle.
    ///
    /// The particles bounced as if off something immovable. So those that met a body share in its change of velocity,
    /// which conserves momentum, and keeps a heavy stream from launching a light body.
    Result<std::size_t> push(Solver<N, T>& solver, std::span<Vec<N, T>> velocities) {
        if (velocities.size() != size()) {
            return Error(ErrorCode::BadCount, "there are {} velocities for the impulses of {} particles",
                         velocities.size(), size());
        }
        loads_.clear();
        for_each_on_body(solver, [&](std::size_t /*particle*/, const ParticleImpulse<N, T>& given, bool is_first) {
            load_of(solver, given.collider)
                .add(given.impulse, given.point, given.collider_velocity, is_first ? data_.mass : T(0));
        });
        for (Load& load : loads_) load.solve();
        for_each_on_body(solver, [&](std::size_t particle, const ParticleImpulse<N, T>& given, bool is_first) {
            if (is_first)
                velocities[particle] +=
                    load_of(solver, given.collider).change_for(given.impulse, given.point, given.collider_velocity);
        });
        for (const Load& load : loads_) {
            solver.set_velocity(load.id, load.body->velocity + load.velocity_change());
            solver.set_angular_velocity(load.id, load.body->angular_velocity + load.spin_change());
        }
        return loads_.size();
    }

private:
    friend struct detail::Internals;
    using Load = detail::ParticleLoad<N, T>;

    /// `visit` is also told whether this is the particle's first impulse on that body.
    void for_each_on_body(const Solver<N, T>& solver,
                          const std::invocable<std::size_t, const ParticleImpulse<N, T>&, bool> auto& visit) const {
        for (std::size_t particle = 0; particle < size(); ++particle) {
            InlineVector<const RigidBody<N, T>*, detail::ImpulseRow<N, T>::capacity()> met;
            for (const ParticleImpulse<N, T>& given : data_.rows[particle]) {
                if (!solver.contains(given.collider)) continue;
                const RigidBody<N, T>* const body = &solver.body(given.collider);
                if (body->inverse_mass > T(0))
                    visit(particle, beside(*body, given), std::ranges::find(met, body) == met.end());
                met.push_back(body);
            }
        }
    }

    /// Each collider of a body is wrapped by itself, so the one that was met may lie across the seam from the center.
    [[nodiscard]] ParticleImpulse<N, T> beside(const RigidBody<N, T>& body, ParticleImpulse<N, T> given) const {
        if (data_.periods != Vec<N, T>{}) given.point = detail::nearest_copy(given.point, body.center(), data_.periods);
        return given;
    }

    /// The colliders of one body share a load. Bodies lie in one array, so the order of their addresses is that of
    /// their slots, and the same in every run.
    Load& load_of(const Solver<N, T>& solver, ColliderId id) {
        const RigidBody<N, T>* const body = &solver.body(id);
        const auto found = std::ranges::lower_bound(loads_, body, {}, &Load::body) - loads_.begin();
        const auto place = static_cast<std::size_t>(found);
        if (place == loads_.size() || loads_[place].body != body) {
            loads_.push_back({id, *body});
            std::rotate(loads_.begin() + found, loads_.end() - 1, loads_.end());
        }
        return loads_[place];
    }

    detail::ImpulseRecord<N, T> data_;
    detail::Array<Load> loads_;
};

GRAZE_ALIASES(ParticleImpulse);
GRAZE_ALIASES(ParticleImpulses);

}  // namespace GRAZE_NAMESPACE
