#pragma once

// A solver's bodies, their colliders, and which of them are awake.

#include <graze/detail/core/paged_array.hpp>
#include <graze/detail/solver/body_size.hpp>
#include <graze/detail/solver/contact_memory.hpp>
#include <graze/detail/solver/integration.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct SolverBody {
    RigidBody<N, T> body{};  ///< Its pose is that of its first collider.
    Pose<N, T> start{};      ///< Where its last step began.
    BodySize<N, T> size{};
    Tumbler<N, T> tumbler{};
    T time_at_rest{};
    Twist<N, T> wander{};                     ///< How far it has moved in that time.
    T burden{};                               ///< The mass that lies on it.
    std::uint32_t first_collider = no_index;  ///< `no_index` in a free slot.
    RecordChain records{};
    std::uint32_t next_asleep = no_index;  ///< An island that sleeps is a ring.
    std::uint8_t level = 0;                ///< Its island took this many doublings of the substeps.
    bool is_listed = false;                ///< Among those that are awake.
    bool is_enabled = true;
    bool is_continuous = false;
    bool has_fixed_rotation = false;
    bool has_given_inertia = false;
    bool is_undone = false;    ///< Its last step was undone, and its colliders may be where that ended: at `start`.
    bool needs_refit = false;  ///< Its colliders may have changed.

    [[nodiscard]] bool is_dynamic() const { return body.inverse_mass > T(0); }
    [[nodiscard]] bool is_asleep() const { return next_asleep != no_index; }
    [[nodiscard]] Twist<N, T> velocity() const { return {body.velocity, body.angular_velocity}; }
};

/// An impulse or a force at a point, since the last step.
template <int N, Scalar T>
struct Blow {
    ColliderId id;
    Vec<N, T> point;
    Vec<N, T> amount;
    bool is_force;
};

/// Two colliders that do not slip on each other, whatever their materials: a character and what it stands on.
struct Grip {
    std::uint32_t low;
    std::uint32_t high;

    [[nodiscard]] GRAZE_INLINE static Grip of(std::uint32_t a, std::uint32_t b) {
        return {std::min(a, b), std::max(a, b)};
    }

    [[nodiscard]] GRAZE_INLINE bool operator<(const Grip& other) const {
        return low != other.low ? low < other.low : high < other.high;
    }
};

/// What the solver knows of a collider.
struct ColliderLink {
    ColliderId id{};
    std::uint32_t body = no_index;
    std::uint32_t next = no_index;  ///< The body's next collider.
};

template <int N, Scalar T>
class SolverBodies {
public:
    using Body = SolverBody<N, T>;

    explicit SolverBodies(std::pmr::memory_resource* memory)
        : contacts(memory),
          blows(memory),
          grips(memory),
          bodies_(memory),
          links_(memory),
          offsets_(memory),
          free_slots_(memory),
          awake_(memory) {}

    ContactMemory<N, T> contacts;
    Array<Blow<N, T>> blows;
    Array<Grip> grips;        ///< For the next step.
    bool has_undone = false;  ///< Some body `is_undone`.

    [[nodiscard]] std::size_t size() const { return bodies_.size() - free_slots_.size(); }
    [[nodiscard]] std::uint32_t slot_count() const { return static_cast<std::uint32_t>(bodies_.size()); }
    GRAZE_INLINE Body& operator[](std::size_t slot) { return bodies_[slot]; }
    GRAZE_INLINE const Body& operator[](std::size_t slot) const { return bodies_[slot]; }

    /// `no_index` for a collider without a body.
    [[nodiscard]] GRAZE_INLINE std::uint32_t slot_at(std::uint32_t collider) const { return links_.get(collider).body; }
    [[nodiscard]] GRAZE_INLINE std::uint32_t slot_of(ColliderId id) const {
        const ColliderLink link = links_.get(id.index);
        return link.id == id ? link.body : no_index;
    }
    [[nodiscard]] ColliderId id_at(std::uint32_t collider) const { return links_[collider].id; }

    /// It may also hold bodies that have since been removed, or have fallen asleep.
    [[nodiscard]] const Array<std::uint32_t>& awake() const { return awake_; }

    /// Calls `visit(index)`.
    GRAZE_INLINE void for_each_collider(const Body& body, std::invocable<std::uint32_t> auto&& visit) const {
        for (std::uint32_t index = body.first_collider; index != no_index; index = links_[index].next) visit(index);
    }

    /// Of a collider, if its body had this pose.
    [[nodiscard]] GRAZE_INLINE Pose<N, T> collider_pose(const Body& body, std::uint32_t collider,
                                                        const Pose<N, T>& pose) const {
        return collider == body.first_collider ? pose : pose * offsets_[collider];
    }

    /// Of a body, if one of its colliders had this pose.
    [[nodiscard]] Pose<N, T> body_pose(const Body& body, std::uint32_t collider, const Pose<N, T>& pose) const {
        return collider == body.first_collider ? pose : pose * offsets_[collider].inverse();
    }

    /// After this, adding a body with these colliders allocates nothing.
    void reserve_for(std::span<const ColliderId> ids) {
        for (const ColliderId id : ids) {
            links_.writable(id.index);
            if (id != ids[0]) offsets_.writable(id.index);
        }
        bodies_.reserve_more(1);
        awake_.reserve_more(bodies_.size() + 1 - awake_.size());
    }

    /// It has no colliders yet.
    std::uint32_t add(const Body& body) {
        std::uint32_t slot = slot_count();
        if (free_slots_.empty()) {
            bodies_.push_back({});
        } else {
            slot = free_slots_.back();
            free_slots_.pop_back();
        }
        const bool is_listed = bodies_[slot].is_listed;
        bodies_[slot] = body;
        bodies_[slot].is_listed = is_listed;
        bodies_[slot].records.step = contacts.step() + 1;
        wake(slot);
        return slot;
    }

    /// `offset` is its pose relative to the body's first collider.
    void attach(std::uint32_t slot, ColliderId id, const Pose<N, T>& offset) {
        links_.writable(id.index) = {id, slot};
        std::uint32_t* link = &bodies_[slot].first_collider;
        if (*link != no_index) offsets_.writable(id.index) = offset;
        while (*link != no_index) link = &links_.writable(*link).next;
        *link = id.index;
    }

    /// Without its last collider the body is removed. Without its first, it takes the frame of the next.
    void detach(std::uint32_t collider) {
        const std::uint32_t slot = links_[collider].body;
        Body& body = bodies_[slot];
        const std::uint32_t next = links_[collider].next;
        if (collider == body.first_collider && next == no_index) return remove(slot);
        claim(slot);
        if (collider == body.first_collider) {
            const Pose<N, T> frame = offsets_[next];
            for (std::uint32_t i = next; i != no_index; i = links_[i].next) {
                Pose<N, T>& offset = offsets_.writable(i);
                offset = frame.inverse() * offset;
            }
            body.body.pose = body.body.pose * frame;
            body.start = body.start * frame;
            body.body.local_center = frame.to_local(body.body.local_center);
            body.body.local_inverse_inertia =
                angular::to_world(body.body.local_inverse_inertia, frame.rotation.inverse());
        }
        std::uint32_t* link = &body.first_collider;
        while (*link != collider) link = &links_.writable(*link).next;
        *link = next;
        links_.writable(collider) = {};
        body.needs_refit = true;
    }

    GRAZE_OWN_COPY void remove(std::uint32_t slot) {
        claim(slot);
        free_slots_.push_back(slot);
        Body& body = bodies_[slot];
        contacts.clear(body.records);
        while (body.first_collider != no_index)
            body.first_collider = std::exchange(links_.writable(body.first_collider), {}).next;
    }

    /// Wakes its island. It will stay awake for a while.
    GRAZE_OWN_COPY void wake(std::uint32_t slot) {
        rouse(slot);
        bodies_[slot].time_at_rest = T(0);
    }

    /// Wakes its island, which may fall asleep again at once.
    GRAZE_OWN_COPY void rouse(std::uint32_t slot) {
        if (!bodies_[slot].is_listed) awake_.reserve_more(bodies_.size() - awake_.size());
        for (std::uint32_t next = slot; next != no_index; next = std::exchange(bodies_[next].next_asleep, no_index)) {
            if (!std::exchange(bodies_[next].is_listed, true)) awake_.push_back(next);
        }
    }

    /// Joins the ring of `sleeper`, which may be the body itself.
    void put_to_sleep(std::uint32_t slot, std::uint32_t sleeper) {
        if (!bodies_[sleeper].is_asleep()) bodies_[sleeper].next_asleep = sleeper;
        if (slot != sleeper) bodies_[slot].next_asleep = std::exchange(bodies_[sleeper].next_asleep, slot);
    }

    /// Leaves only those awake that have something to do.
    void tidy_awake() {
        std::size_t kept = 0;
        for (const std::uint32_t slot : awake_) {
            Body& body = bodies_[slot];
            body.is_listed = body.first_collider != no_index && body.is_enabled && !body.is_asleep() &&
                             (body.is_dynamic() || body.velocity() != Twist<N, T>{} || body.start != body.body.pose);
            if (body.is_listed) awake_[kept++] = slot;
        }
        awake_.truncate(kept);
    }

    void shrink_to_fit() {
        std::size_t record_count = 0;
        for (Body& body : bodies_) {
            contacts.prune(body.records);
            record_count += contacts.length_of(body.records);
        }
        ContactMemory<N, T> kept(bodies_.memory());
        kept.reserve(record_count);
        for (Body& body : bodies_) kept.adopt(contacts, body.records);
        contacts = std::move(kept);
        bodies_.shrink_to_fit();
        links_.shrink_to_fit();
        offsets_.shrink_to_fit();
        free_slots_.shrink_to_fit();
        awake_.shrink_to_fit();
        blows.shrink_to_fit();
        grips.shrink_to_fit();
    }

private:
    template <class>
    friend struct Stored;

    /// Wakes a body, and does the allocating for a change of its colliders.
    GRAZE_OWN_COPY void claim(std::uint32_t slot) {
        for_each_collider(bodies_[slot], [&](std::uint32_t index) {
            links_.writable(index);
            if (index != bodies_[slot].first_collider) offsets_.writable(index);
        });
        wake(slot);
    }

    Array<Body> bodies_;
    PagedArray<ColliderLink> links_;  // By collider.
    PagedArray<Pose<N, T>> offsets_;  // By collider, for those that are not the first of its body.
    Array<std::uint32_t> free_slots_;
    Array<std::uint32_t> awake_;
};

}  // namespace GRAZE_NAMESPACE::detail
