#pragma once

// A solver as bytes: its options, its bodies with their sleep, and the loads that their contacts remember.

#include <graze/detail/io/stored_contacts.hpp>
#include <graze/detail/solver/solver_step.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
struct Stored<ContactMaterial<T>> {
    static void transfer(Bytes auto& bytes, auto& material) {
        bytes(material.restitution, material.static_friction, material.kinetic_friction, material.rolling_resistance);
    }
};

template <int N, Scalar T>
struct Stored<SolverOptions<N, T>> {
    static void transfer(Bytes auto& bytes, auto& options) {
        bytes(options.gravity, options.material, options.rules.restitution, options.rules.friction,
              options.max_iterations, options.slop, options.depenetration_speed, options.bounce_speed,
              options.sleep_speed, options.time_to_sleep);
        bytes.require(std::max(options.rules.restitution, options.rules.friction) <= CombineRule::Product,
                      "the bytes are damaged: a rule for materials is of no known kind");
    }
};

template <Scalar T>
struct Stored<MaterialTable<T>> {
    static void transfer(Bytes auto& bytes, auto& table) {
        std::int64_t last = -1;
        transfer_list(bytes, table.entries_, [&](auto& entry) {
            bytes(entry.number, entry.surface);
            bytes.require(std::exchange(last, entry.number) < entry.number && entry.surface.is_valid(),
                          "the bytes are damaged: a material makes no sense");
        });
    }
};

template <int N, Scalar T>
struct Stored<WorldImpact<N, T>> {
    static void transfer(Bytes auto& bytes, auto& impact) {
        bytes(impact.a, impact.b, impact.user_a, impact.user_b, impact.impulse, impact.normal_impulse,
              impact.approach_speed, impact.slip, impact.point, impact.normal, impact.sliding);
        Stored<PartInfo>::transfer(bytes, impact);
    }
};

template <int N, Scalar T>
struct Stored<ContactRecord<N, T>> {
    static void transfer(Bytes auto& bytes, auto& record) {
        auto& fields = record.fields;
        bytes(record.colliders, record.ids, record.place, record.step, fields.loads, fields.normal, fields.moment,
              fields.force, fields.torque, fields.rest_depth, fields.withheld, fields.sliding);
    }
};

template <int N, Scalar T>
struct Stored<SolverBody<N, T>> {
    /// All but its colliders and its records.
    static void transfer(Bytes auto& bytes, auto& own) {
        auto& body = own.body;
        bytes(body.pose, body.velocity, body.angular_velocity, body.inverse_mass, body.local_inverse_inertia,
              body.local_center, body.force, body.torque, body.linear_damping, body.angular_damping,
              body.gravity_scale);
        bytes(own.start, own.size.width, own.size.reach, own.size.thickness, own.size.swing, own.size.axle);
        if constexpr (N == 3) bytes(own.tumbler.axes_, own.tumbler.rates_);
        bytes(own.time_at_rest, own.wander.linear, own.wander.angular, own.burden, own.records.step, own.records.pruned,
              own.next_asleep, own.level, own.is_enabled, own.is_continuous, own.has_fixed_rotation,
              own.has_given_inertia, own.is_undone, own.needs_refit);
        bytes.verify_that([&] { return is_sound(own); }, "the bytes are damaged: a body makes no sense");
    }

private:
    [[nodiscard]] static bool is_sound(const SolverBody<N, T>& own) {
        const BodySize<N, T>& size = own.size;
        return own.body.is_valid() && is_sound_pose(own.body.pose) && is_sound_pose(own.start) &&
               own.level <= max_level &&
               math::min(math::min(size.width, size.reach), math::min(size.thickness, size.swing)) >= T(0) &&
               own.burden >= T(0);
    }
};

template <int N, Scalar T>
struct Stored<SolverBodies<N, T>> {
    using Bodies = SolverBodies<N, T>;

    /// A body's records follow it, in the order of its chain, and that numbers them for the hints.
    static void transfer(ByteWriter& bytes, const Bodies& bodies, const ColliderTable<N, T>& colliders) {
        const ContactMemory<N, T>& memory = bodies.contacts;
        Array<std::uint32_t> numbers(memory.records_.size(), no_index, colliders.memory());
        std::uint32_t record_count = 0;
        transfer_list(bytes, bodies.bodies_, [&](const SolverBody<N, T>& body) {
            std::size_t count = 0;
            bodies.for_each_collider(body, [&](std::uint32_t /*index*/) { ++count; });
            if (bytes.count(count) == 0) return;
            bodies.for_each_collider(body, [&](std::uint32_t index) {
                if (!is_known(colliders, bodies.id_at(index)))
                    bytes.refuse({ErrorCode::BadArgument, "the solver has bodies of another world"});
                bytes(bodies.links_[index].id);
                if (index != body.first_collider) bytes(bodies.offsets_[index]);
            });
            bytes(body);
            bytes.count(memory.length_of(body.records));
            for (std::uint32_t index = body.records.first; index != no_index; index = memory.records_[index].next) {
                bytes(memory.records_[index]);
                numbers[index] = record_count++;
            }
        });
        for (std::uint32_t place = 0, end = bytes.count(memory.hints_.size()); place < end; ++place) {
            const std::uint32_t index = memory.hints_[place];
            const std::uint32_t number =
                index != no_index && memory.records_[index].place == place ? numbers[index] : no_index;
            bytes(number);
        }
        transfer_rest(bytes, bodies);
    }

    static void transfer(ByteReader& bytes, Bodies& bodies, const ColliderTable<N, T>& colliders) {
        ContactMemory<N, T>& memory = bodies.contacts;
        transfer_list(bytes, bodies.bodies_, [&](SolverBody<N, T>& body) {
            if (!read_colliders(bytes, bodies, colliders)) return;
            bytes(body);
            for (std::uint32_t i = 0, count = bytes.count(); i < count && bytes.is_good(); ++i) {
                (i == 0 ? body.records.first : memory.records_.back().next) =
                    static_cast<std::uint32_t>(memory.records_.size());
                bytes(memory.records_.push_back({}));
            }
        });
        transfer_list(bytes, memory.hints_, [&](std::uint32_t& index) {
            bytes(index);
            bytes.require(index == no_index || index < memory.records_.size(), damaged);
        });
        transfer_rest(bytes, bodies);
        bytes.verify_that([&] { return has_sound_lists(bodies); }, damaged);
    }

private:
    static constexpr const char* damaged = "the bytes are damaged: the list of bodies makes no sense";

    static void transfer_rest(Bytes auto& bytes, auto& bodies) {
        bytes(bodies.contacts.step_, bodies.has_undone, bodies.free_slots_, bodies.awake_);
        transfer_list(bytes, bodies.blows, [&](auto& blow) { bytes(blow.id, blow.point, blow.amount, blow.is_force); });
    }

    /// A collider that has been removed is known until the next step has seen that.
    [[nodiscard]] static bool is_known(const ColliderTable<N, T>& colliders, ColliderId id) {
        const Journal<N, T>& journal = colliders.journal();
        return id.index < colliders.slot_count() &&
               (colliders.has(id) || !journal.is_kept() || journal.find(id.index) != nullptr);
    }

    /// Of the last body. False if its slot is free.
    static bool read_colliders(ByteReader& bytes, Bodies& bodies, const ColliderTable<N, T>& colliders) {
        const std::uint32_t slot = bodies.slot_count() - 1;
        std::uint32_t last = no_index;
        for (std::uint32_t left = bytes.count(); left > 0; --left) {
            ColliderId id;
            bytes(id);
            bytes.require(is_known(colliders, id) && bodies.slot_at(id.index) == no_index, damaged);
            if (!bytes.is_good()) return false;
            bodies.links_.writable(id.index) = {id, slot};
            (last == no_index ? bodies[slot].first_collider : bodies.links_.writable(last).next) = id.index;
            if (std::exchange(last, id.index) == no_index) continue;
            bytes(bodies.offsets_.writable(id.index));
            bytes.require(is_sound_pose(bodies.offsets_[id.index]), damaged);
        }
        return last != no_index;
    }

    /// Each slot without a body is free once, each body is listed at most once, and the sleepers form rings.
    [[nodiscard]] static bool has_sound_lists(Bodies& bodies) {
        if (!are_below(bodies.free_slots_, bodies.slot_count()) || !are_below(bodies.awake_, bodies.slot_count()))
            return false;
        for (const std::uint32_t slot : bodies.awake_) {
            if (std::exchange(bodies[slot].is_listed, true)) return false;
        }
        Array<bool> is_named(bodies.slot_count(), false, bodies.bodies_.memory());
        for (const std::uint32_t slot : bodies.free_slots_) {
            if (bodies[slot].first_collider != no_index || std::exchange(is_named[slot], true)) return false;
        }
        for (std::uint32_t slot = 0; slot < bodies.slot_count(); ++slot) {
            const std::uint32_t next = bodies[slot].next_asleep;
            if (bodies[slot].first_collider == no_index && !is_named[slot]) return false;
            if (next != no_index &&
                (next >= bodies.slot_count() || !bodies[next].is_asleep() || std::exchange(is_named[next], true)))
                return false;
        }
        return true;
    }
};

template <int N, Scalar T>
struct Stored<SolverState<N, T>> {
    static void transfer(Bytes auto& bytes, auto& state, const ColliderTable<N, T>& colliders) {
        bytes(state.options, state.materials);
        Stored<SolverBodies<N, T>>::transfer(bytes, state.bodies, colliders);
        bytes(state.impacts);
    }
};

}  // namespace GRAZE_NAMESPACE::detail
