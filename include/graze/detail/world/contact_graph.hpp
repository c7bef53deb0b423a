#pragma once

// The contact graph: colliders are its nodes, and the pairs that touch are its edges. As in Box2D, each edge is a
// member of a doubly linked list at both of its nodes. A hash table finds an edge by its nodes. Manifolds lie in one
// array, in blocks whose sizes are powers of two.

#include <algorithm>
#include <array>
#include <bit>
#include <graze/detail/core/prefetch.hpp>
#include <graze/detail/world/collider_table.hpp>
#include <graze/world/reports.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
void translate_points(Manifold<N, T>& manifold, const VecArg<N, T>& offset) {
    for (ManifoldPoint<N, T>& p : manifold.points)
        p = {p.point + offset, p.point_a + offset, p.point_b + offset, p.depth, p.id};
}

/// Keeps a manifold and its frame true when one of its colliders is taken through `crossing`.
template <int N, Scalar T>
GRAZE_OWN_COPY void carry_manifold(Manifold<N, T>& manifold, Pose<N, T>& frame, const Pose<N, T>& crossing, bool is_a) {
    if (is_a) manifold = carried(crossing, manifold);
    frame = is_a ? carried(crossing, frame) : carried(frame, crossing.inverse());
}

/// Two colliders that touch or soon may, whether or not they are reported. Each is in the list of both its colliders.
template <Scalar T>
struct ContactPair {
    std::array<std::uint32_t, 2> ends{no_index, no_index};  ///< The colliders, the lower index first.
    std::array<std::uint32_t, 2> next{no_index, no_index};
    std::array<std::uint32_t, 2> previous{no_index, no_index};
    std::uint32_t next_in_bucket = no_index;
    std::uint32_t confirmed = 0;  ///< The number of the update that last found it.
    std::uint32_t first_manifold = 0;
    std::uint32_t manifold_count = 0;
    std::uint32_t contact = no_index;
    T time_of_impact{1};
    T widest_gap = unbounded<T>;   ///< Manifolds beyond this only look ahead, and are not shown.
    std::uint8_t block_class = 0;  ///< Its block holds 2^(class - 1) manifolds, or none.
    bool touches = false;          ///< If not, it only looks ahead for a solver.
    bool allowed = true;           ///< By the predicate of the last update.
    bool begun = false;
    bool filtered = false;  ///< Its manifolds are what the internal edges between static colliders left of its own.
    bool is_glued = false;  ///< A seam or a portal has a part in it, and each of its manifolds has a frame.

    [[nodiscard]] bool is_free() const { return ends[0] == no_index; }
    [[nodiscard]] std::size_t side_of(std::uint32_t collider) const { return ends[1] == collider ? 1 : 0; }
    [[nodiscard]] std::uint32_t partner_of(std::uint32_t collider) const { return ends[1 - side_of(collider)]; }
};

/// The pairs that touch, their manifolds, and the dense list of those that are reported as contacts.
/// Each change costs the same however many there are.
template <int N, Scalar T>
class ContactGraph {
public:
    explicit ContactGraph(std::pmr::memory_resource* memory) : state_(memory) {}

    // The contacts point into the manifolds, so a copy must point them at its own.
    ContactGraph(const ContactGraph& other) : state_(other.state_) { relink(); }
    ContactGraph(ContactGraph&& other) noexcept = default;
    ContactGraph& operator=(const ContactGraph& other) {
        if (this != &other) state_ = other.state_;
        relink();
        return *this;
    }
    ContactGraph& operator=(ContactGraph&& other) noexcept {
        state_ = std::move(other.state_);
        relink();
        return *this;
    }
    ~ContactGraph() = default;

    [[nodiscard]] std::span<const WorldContact<N, T>> contacts() const { return state_.contacts; }
    [[nodiscard]] std::size_t slot_count() const { return state_.pairs.size(); }
    [[nodiscard]] std::size_t place_count() const { return state_.manifolds.size(); }

    GRAZE_INLINE ContactPair<T>& operator[](std::size_t slot) { return state_.pairs[slot]; }
    GRAZE_INLINE const ContactPair<T>& operator[](std::size_t slot) const { return state_.pairs[slot]; }

    [[nodiscard]] GRAZE_INLINE Manifold<N, T>* manifolds_of(const ContactPair<T>& contact_pair) {
        return state_.manifolds.data() + contact_pair.first_manifold;
    }

    [[nodiscard]] GRAZE_INLINE std::span<const Manifold<N, T>> manifolds_in(const ContactPair<T>& contact_pair) const {
        return {state_.manifolds.data() + contact_pair.first_manifold, contact_pair.manifold_count};
    }

    /// Hints for a slot that may be `no_index`. That is taken for slot 0, which spares a branch.
    GRAZE_INLINE void prefetch(std::uint32_t slot) const { prefetch_item(state_.pairs.data(), or_first(slot)); }
    GRAZE_INLINE void prefetch_manifolds(std::uint32_t slot) const {
        if (state_.pairs.empty()) return;
        prefetch_item(state_.manifolds.data(), state_.pairs[or_first(slot)].first_manifold);
    }

    [[nodiscard]] std::uint32_t first_of(std::uint32_t collider) const { return state_.heads.get(collider); }

    /// Calls `visit(slot)`, which may remove that pair.
    void for_each_of(std::uint32_t collider, const auto& visit) const {
        for (std::uint32_t slot = first_of(collider); slot != no_index;) {
            const ContactPair<T>& contact_pair = state_.pairs[slot];
            visit(std::exchange(slot, contact_pair.next[contact_pair.side_of(collider)]));
        }
    }

    /// In either order.
    [[nodiscard]] GRAZE_INLINE std::uint32_t find(std::uint32_t a, std::uint32_t b) const {
        const std::array ends{std::min(a, b), std::max(a, b)};
        std::uint32_t slot = state_.buckets.empty() ? no_index : state_.buckets[bucket_of(ends)];
        while (slot != no_index &&
               ((state_.pairs[slot].ends[0] ^ ends[0]) | (state_.pairs[slot].ends[1] ^ ends[1])) != 0)
            slot = state_.pairs[slot].next_in_bucket;
        return slot;
    }

    void reserve_colliders(std::size_t collider_count) { state_.heads.extend(collider_count); }

    std::uint32_t add(std::uint32_t a, std::uint32_t b) {
        const std::array heads{&state_.heads.writable(a), &state_.heads.writable(b)};
        std::uint32_t slot = state_.first_free;
        if (slot == no_index) {
            slot = static_cast<std::uint32_t>(state_.pairs.size());
            if (2 * std::size_t{slot} >= state_.buckets.size()) rehash();
            state_.pairs.push_back({});
        }
        ContactPair<T>& contact_pair = state_.pairs[slot];
        state_.first_free = contact_pair.next[0];
        contact_pair = {.ends = {a, b}};
        contact_pair.next_in_bucket = std::exchange(state_.buckets[bucket_of(contact_pair.ends)], slot);
        for (std::size_t side = 0; side < 2; ++side) {
            const std::uint32_t head = std::exchange(*heads[side], slot);
            contact_pair.next[side] = head;
            if (head != no_index) link(&ContactPair<T>::previous, head, contact_pair.ends[side]) = slot;
        }
        return slot;
    }

    /// It must not be listed as a contact.
    void remove(std::uint32_t slot) {
        ContactPair<T>& contact_pair = state_.pairs[slot];
        const std::array heads{&state_.heads.writable(contact_pair.ends[0]),
                               &state_.heads.writable(contact_pair.ends[1])};
        for (std::size_t side = 0; side < 2; ++side) {
            const std::uint32_t collider = contact_pair.ends[side];
            const std::uint32_t before = contact_pair.previous[side];
            const std::uint32_t after = contact_pair.next[side];
            (before == no_index ? *heads[side] : link(&ContactPair<T>::next, before, collider)) = after;
            if (after != no_index) link(&ContactPair<T>::previous, after, collider) = before;
        }
        std::uint32_t* in_bucket = &state_.buckets[bucket_of(contact_pair.ends)];
        while (*in_bucket != slot) in_bucket = &state_.pairs[*in_bucket].next_in_bucket;
        *in_bucket = contact_pair.next_in_bucket;
        free_block(contact_pair);
        contact_pair = {.next = {std::exchange(state_.first_free, slot), no_index}};
    }

    void set_manifolds(ContactPair<T>& contact_pair, std::span<const Manifold<N, T>> manifolds, T time_of_impact) {
        const auto count = static_cast<std::uint32_t>(manifolds.size());
        const auto block_class = static_cast<std::uint8_t>(count == 0 ? 0 : std::bit_width(count - 1) + 1);
        if (block_class > contact_pair.block_class) {
            const std::uint32_t first = take_block(block_class);
            free_block(contact_pair);
            contact_pair.first_manifold = first;
            contact_pair.block_class = block_class;
        }
        Manifold<N, T>* target = manifolds_of(contact_pair);
        for (const Manifold<N, T>& manifold : manifolds) *target++ = manifold;
        contact_pair.manifold_count = count;
        contact_pair.time_of_impact = time_of_impact;
        contact_pair.filtered = contact_pair.is_glued = false;
        show(contact_pair);
    }

    /// After any change to the manifolds or the widest gap: gives the contact those that are within that gap.
    void show(const ContactPair<T>& contact_pair) {
        if (contact_pair.contact == no_index) return;
        WorldContact<N, T>& contact = state_.contacts[contact_pair.contact];
        contact.manifolds = {manifolds_of(contact_pair), contact_pair.manifold_count};
        // The deepest come first.
        while (contact.manifolds.size() > 1 && -contact.manifolds.back().deepest().depth > contact_pair.widest_gap)
            contact.manifolds = contact.manifolds.first(contact.manifolds.size() - 1);
        contact.time_of_impact = contact_pair.time_of_impact;
    }

    /// A manifold is where the first collider touches at its own pose. Its frame takes the second there.
    [[nodiscard]] GRAZE_INLINE Pose<N, T> frame_of(const ContactPair<T>& contact_pair, std::size_t number) const {
        return contact_pair.is_glued ? frame_at(contact_pair.first_manifold + number) : Pose<N, T>{};
    }

    /// Of the manifold in this place, whose pair is glued.
    [[nodiscard]] GRAZE_INLINE Pose<N, T> frame_at(std::size_t place) const { return state_.frames.get(place); }

    /// After `set_manifolds`, with one frame for each.
    GRAZE_OWN_COPY void set_frames(ContactPair<T>& contact_pair, std::span<const Pose<N, T>> frames) {
        for (std::size_t i = 0; i < frames.size(); ++i)
            state_.frames.writable(contact_pair.first_manifold + i) = frames[i];
        contact_pair.is_glued = true;
    }

    /// After this, and until the next copy, `carry` allocates nothing.
    GRAZE_OWN_COPY void claim_frames(std::uint32_t collider) {
        for_each_of(collider, [&](std::uint32_t slot) {
            for (std::uint32_t i = 0; i < state_.pairs[slot].manifold_count; ++i)
                state_.frames.writable(state_.pairs[slot].first_manifold + i);
        });
    }

    /// The collider has been taken through a seam or a portal, and its manifolds still hold.
    GRAZE_OWN_COPY void carry(std::uint32_t collider, const Pose<N, T>& frame) {
        for_each_of(collider, [&](std::uint32_t slot) {
            ContactPair<T>& contact_pair = state_.pairs[slot];
            for (std::uint32_t i = 0; i < contact_pair.manifold_count; ++i) {
                Pose<N, T> own = frame_of(contact_pair, i);
                carry_manifold(manifolds_of(contact_pair)[i], own, frame, contact_pair.ends[0] == collider);
                state_.frames.writable(contact_pair.first_manifold + i) = own;
            }
            contact_pair.is_glued = true;
        });
    }

    void list(std::uint32_t slot, const ContactEvent& pair) {
        ContactPair<T>& contact_pair = state_.pairs[slot];
        state_.contact_slots.reserve_more(1);
        state_.contacts.push_back({pair.a, pair.b, pair.user_a, pair.user_b});
        state_.contact_slots.push_back(slot);
        contact_pair.contact = static_cast<std::uint32_t>(state_.contacts.size() - 1);
        show(contact_pair);
    }

    void set_users(const ContactPair<T>& contact_pair, const ContactEvent& pair) {
        state_.contacts[contact_pair.contact].user_a = pair.user_a;
        state_.contacts[contact_pair.contact].user_b = pair.user_b;
    }

    void unlist(ContactPair<T>& contact_pair) {
        if (contact_pair.contact == no_index) return;
        state_.contacts[contact_pair.contact] = state_.contacts.back();
        state_.contact_slots[contact_pair.contact] = state_.contact_slots.back();
        state_.pairs[state_.contact_slots.back()].contact = contact_pair.contact;
        state_.contacts.pop_back();
        state_.contact_slots.pop_back();
        contact_pair.contact = no_index;
    }

    void translate(const Vec<N, T>& offset) {
        for (Manifold<N, T>& manifold : state_.manifolds) translate_points(manifold, offset);
    }

    /// A worker empties the manifold of a pair that has parted. An update that is cut short must not leave it so.
    void drop_empty_manifolds() {
        for (ContactPair<T>& contact_pair : state_.pairs) {
            if (contact_pair.manifold_count == 1 && manifolds_of(contact_pair)->empty())
                contact_pair.manifold_count = 0;
        }
        relink();
    }

    /// The same pairs and contacts, in other slots, and with no room to spare.
    [[nodiscard]] ContactGraph compacted() const {
        ContactGraph result(state_.pairs.memory());
        for (const ContactPair<T>& old : state_.pairs) {
            if (old.is_free()) continue;
            ContactPair<T>& fresh = result[result.add(old.ends[0], old.ends[1])];
            result.set_manifolds(fresh, manifolds_in(old), old.time_of_impact);
            fresh.confirmed = old.confirmed;
            fresh.contact = old.contact;
            fresh.widest_gap = old.widest_gap;
            fresh.touches = old.touches;
            fresh.allowed = old.allowed;
            fresh.begun = old.begun;
            fresh.filtered = old.filtered;
            fresh.is_glued = old.is_glued;
            for (std::uint32_t i = 0; old.is_glued && i < old.manifold_count; ++i)
                result.state_.frames.writable(fresh.first_manifold + i) = frame_of(old, i);
        }
        State& state = result.state_;
        state.pairs.shrink_to_fit();
        state.manifolds.shrink_to_fit();
        state.contacts.assign(state_.contacts);
        state.contact_slots.assign(state_.contact_slots);
        for (std::uint32_t& slot : state.contact_slots)
            slot = result.find(state_.pairs[slot].ends[0], state_.pairs[slot].ends[1]);
        result.relink();
        return result;
    }

private:
    template <class>
    friend struct Stored;

    struct State {
        explicit State(std::pmr::memory_resource* memory)
            : pairs(memory),
              heads(memory),
              buckets(memory),
              manifolds(memory),
              frames(memory),
              contacts(memory),
              contact_slots(memory) {
            free_blocks.fill(no_index);
        }

        Array<ContactPair<T>> pairs;
        PagedArray<std::uint32_t, no_index> heads;  // By collider.
        Array<std::uint32_t> buckets;               // At least two for each slot.
        Array<Manifold<N, T>> manifolds;
        PagedArray<Pose<N, T>> frames;  // By manifold, for the pairs that are glued.
        Array<WorldContact<N, T>> contacts;
        Array<std::uint32_t> contact_slots;
        std::uint32_t first_free = no_index;
        std::array<std::uint32_t, 33> free_blocks{};  // By class. A free block's first `part` names the next.
    };

    using Links = std::array<std::uint32_t, 2> ContactPair<T>::*;

    std::uint32_t& link(Links links, std::uint32_t slot, std::uint32_t collider) {
        ContactPair<T>& contact_pair = state_.pairs[slot];
        return (contact_pair.*links)[contact_pair.side_of(collider)];
    }

    void free_block(const ContactPair<T>& contact_pair) {
        if (contact_pair.block_class == 0) return;
        manifolds_of(contact_pair)->part =
            std::exchange(state_.free_blocks[contact_pair.block_class], contact_pair.first_manifold);
    }

    std::uint32_t take_block(std::uint8_t block_class) {
        std::uint32_t& first_free = state_.free_blocks[block_class];
        if (first_free != no_index) return std::exchange(first_free, state_.manifolds[first_free].part);
        const std::size_t capacity = state_.manifolds.capacity();
        const auto first = static_cast<std::uint32_t>(state_.manifolds.size());
        state_.manifolds.resize(state_.manifolds.size() + (std::size_t{1} << (block_class - 1U)));
        if (state_.manifolds.capacity() != capacity) relink();
        return first;
    }

    /// Fibonacci hashing, and a multiplication that takes it to the table's size.
    [[nodiscard]] GRAZE_INLINE std::size_t bucket_of(const std::array<std::uint32_t, 2>& ends) const {
        const std::uint64_t key = std::uint64_t{ends[0]} << 32U | (ends[0] + ends[1]);
        return static_cast<std::size_t>((key * 0x9E3779B97F4A7C15U >> 32U) * state_.buckets.size() >> 32U);
    }

    /// No slot may be free.
    GRAZE_NOINLINE void rehash() {
        // A table that a rollback has made smaller still has its capacity.
        const std::size_t size = 4 * state_.pairs.size() + 16;
        state_.buckets.reserve(size);
        state_.buckets.clear();
        state_.buckets.resize(size, no_index);
        for (std::uint32_t slot = 0; slot < state_.pairs.size(); ++slot) {
            ContactPair<T>& contact_pair = state_.pairs[slot];
            contact_pair.next_in_bucket = std::exchange(state_.buckets[bucket_of(contact_pair.ends)], slot);
        }
    }

    GRAZE_OWN_COPY void relink() {
        for (const std::uint32_t slot : state_.contact_slots) show(state_.pairs[slot]);
    }

    State state_;
};

}  // namespace GRAZE_NAMESPACE::detail
