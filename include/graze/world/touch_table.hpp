#pragma once

#include <array>
#include <bit>
#include <graze/core/prefetch.hpp>
#include <graze/world/collider_table.hpp>
#include <graze/world/reports.hpp>

namespace graze::detail {

/// Two colliders that touch, whether or not they are reported. Each is in the list of both its colliders.
template <Scalar T>
struct Touch {
    std::array<std::uint32_t, 2> ends{no_index, no_index};  ///< The colliders, the lower index first.
    std::array<std::uint32_t, 2> next{no_index, no_index};
    std::array<std::uint32_t, 2> previous{no_index, no_index};
    std::uint32_t confirmed = 0;  ///< The number of the update that last found it.
    std::uint32_t first_manifold = 0;
    std::uint32_t manifold_count = 0;
    std::uint32_t contact = no_index;
    T time_of_impact{1};
    std::uint8_t block_class = 0;  ///< Its manifolds have room for 2^(class - 1), or for none.
    bool begun = false;
    bool sifted = false;  ///< Its manifolds are not its own, but what the seams between static colliders left of them.

    [[nodiscard]] bool is_free() const { return ends[0] == no_index; }
    [[nodiscard]] std::size_t side_of(std::uint32_t collider) const { return ends[1] == collider ? 1 : 0; }
    [[nodiscard]] std::uint32_t partner_of(std::uint32_t collider) const { return ends[1 - side_of(collider)]; }
};

/// The pairs that touch, their manifolds, and the dense list of those that are reported as contacts.
/// Each change costs the same however many there are.
template <int N, Scalar T>
class TouchTable {
public:
    explicit TouchTable(std::pmr::memory_resource* memory) : state_(memory) {}

    // The contacts point into the manifolds, so a copy must point them at its own.
    TouchTable(const TouchTable& other) : state_(other.state_) { relink(); }
    TouchTable(TouchTable&& other) noexcept = default;
    TouchTable& operator=(const TouchTable& other) {
        if (this != &other) state_ = other.state_;
        relink();
        return *this;
    }
    TouchTable& operator=(TouchTable&& other) noexcept {
        state_ = std::move(other.state_);
        relink();
        return *this;
    }
    ~TouchTable() = default;

    [[nodiscard]] std::span<const WorldContact<N, T>> contacts() const { return state_.contacts; }
    [[nodiscard]] std::size_t slot_count() const { return state_.touches.size(); }

    GRAZE_INLINE Touch<T>& operator[](std::size_t slot) { return state_.touches[slot]; }
    GRAZE_INLINE const Touch<T>& operator[](std::size_t slot) const { return state_.touches[slot]; }

    [[nodiscard]] GRAZE_INLINE Manifold<N, T>* manifolds_of(const Touch<T>& touch) {
        return state_.manifolds.data() + touch.first_manifold;
    }

    /// Hints for a slot that may be `no_index`. That is taken for slot 0, which spares a branch.
    GRAZE_INLINE void prefetch(std::uint32_t slot) const {
        prefetch_item(state_.touches.data(), slot == no_index ? 0 : slot);
    }
    GRAZE_INLINE void prefetch_manifolds(std::uint32_t slot) const {
        if (state_.touches.empty()) return;
        const std::uint32_t valid = slot & (0U - static_cast<std::uint32_t>(slot != no_index));
        prefetch_item(state_.manifolds.data(), state_.touches[valid].first_manifold);
    }

    [[nodiscard]] std::uint32_t first_of(std::uint32_t collider) const {
        return collider < state_.heads.size() ? state_.heads[collider] : no_index;
    }

    /// Calls `visit(slot)`, which may remove that touch.
    void for_each_of(std::uint32_t collider, const auto& visit) const {
        for (std::uint32_t slot = first_of(collider); slot != no_index;) {
            const Touch<T>& touch = state_.touches[slot];
            visit(std::exchange(slot, touch.next[touch.side_of(collider)]));
        }
    }

    /// Walks both lists at once, so a floor that touches everything costs nothing.
    [[nodiscard]] std::uint32_t find(std::uint32_t a, std::uint32_t b) const {
        std::uint32_t of_a = first_of(a);
        std::uint32_t of_b = first_of(b);
        while (of_a != no_index && of_b != no_index) {
            const Touch<T>& first = state_.touches[of_a];
            const Touch<T>& second = state_.touches[of_b];
            if (first.partner_of(a) == b) return of_a;
            if (second.partner_of(b) == a) return of_b;
            of_a = first.next[first.side_of(a)];
            of_b = second.next[second.side_of(b)];
        }
        return no_index;
    }

    void make_room_for(std::size_t collider_count) {
        state_.heads.reserve(collider_count);
        if (collider_count > state_.heads.size()) state_.heads.resize(collider_count, no_index);
    }

    std::uint32_t add(std::uint32_t a, std::uint32_t b) {
        std::uint32_t slot = state_.first_free;
        if (slot == no_index) {
            slot = static_cast<std::uint32_t>(state_.touches.size());
            state_.touches.push_back({});
        }
        Touch<T>& touch = state_.touches[slot];
        state_.first_free = touch.next[0];
        touch = {.ends = {a, b}};
        for (std::size_t side = 0; side < 2; ++side) {
            const std::uint32_t head = std::exchange(state_.heads[touch.ends[side]], slot);
            touch.next[side] = head;
            if (head != no_index) link(&Touch<T>::previous, head, touch.ends[side]) = slot;
        }
        return slot;
    }

    /// It must not be listed as a contact.
    void remove(std::uint32_t slot) {
        Touch<T>& touch = state_.touches[slot];
        for (std::size_t side = 0; side < 2; ++side) {
            const std::uint32_t collider = touch.ends[side];
            const std::uint32_t before = touch.previous[side];
            const std::uint32_t after = touch.next[side];
            (before == no_index ? state_.heads[collider] : link(&Touch<T>::next, before, collider)) = after;
            if (after != no_index) link(&Touch<T>::previous, after, collider) = before;
        }
        free_block(touch);
        touch = {.next = {std::exchange(state_.first_free, slot), no_index}};
    }

    void set_manifolds(Touch<T>& touch, std::span<const Manifold<N, T>> manifolds, T time_of_impact) {
        const auto count = static_cast<std::uint32_t>(manifolds.size());
        const auto block_class = static_cast<std::uint8_t>(count == 0 ? 0 : std::bit_width(count - 1) + 1);
        if (block_class > touch.block_class) {
            free_block(touch);
            take_block(touch, block_class);
        }
        Manifold<N, T>* target = manifolds_of(touch);
        for (const Manifold<N, T>& manifold : manifolds) *target++ = manifold;
        touch.manifold_count = count;
        touch.time_of_impact = time_of_impact;
        touch.sifted = false;
        show(touch);
    }

    void list(std::uint32_t slot, const ContactEvent& pair) {
        Touch<T>& touch = state_.touches[slot];
        touch.contact = static_cast<std::uint32_t>(state_.contacts.size());
        state_.contacts.push_back({pair.a, pair.b, pair.user_a, pair.user_b});
        state_.contact_slots.push_back(slot);
        show(touch);
    }

    void unlist(Touch<T>& touch) {
        if (touch.contact == no_index) return;
        state_.contacts[touch.contact] = state_.contacts.back();
        state_.contact_slots[touch.contact] = state_.contact_slots.back();
        state_.touches[state_.contact_slots.back()].contact = touch.contact;
        state_.contacts.pop_back();
        state_.contact_slots.pop_back();
        touch.contact = no_index;
    }

    void translate(const Vec<N, T>& offset) {
        for (Manifold<N, T>& manifold : state_.manifolds) {
            for (ManifoldPoint<N, T>& p : manifold.points)
                p = {p.point + offset, p.point_a + offset, p.point_b + offset, p.depth, p.id};
        }
    }

private:
    struct State {
        explicit State(std::pmr::memory_resource* memory)
            : touches(memory), heads(memory), manifolds(memory), contacts(memory), contact_slots(memory) {
            free_blocks.fill(no_index);
        }

        Array<Touch<T>> touches;
        Array<std::uint32_t> heads;  // By collider.
        Array<Manifold<N, T>> manifolds;
        Array<WorldContact<N, T>> contacts;
        Array<std::uint32_t> contact_slots;
        std::uint32_t first_free = no_index;
        std::array<std::uint32_t, 33> free_blocks{};  // By class. A free block's first `part` names the next.
    };

    using Links = std::array<std::uint32_t, 2> Touch<T>::*;

    std::uint32_t& link(Links links, std::uint32_t slot, std::uint32_t collider) {
        Touch<T>& touch = state_.touches[slot];
        return (touch.*links)[touch.side_of(collider)];
    }

    void free_block(const Touch<T>& touch) {
        if (touch.block_class == 0) return;
        manifolds_of(touch)->part = std::exchange(state_.free_blocks[touch.block_class], touch.first_manifold);
    }

    void take_block(Touch<T>& touch, std::uint8_t block_class) {
        touch.block_class = block_class;
        std::uint32_t& first_free = state_.free_blocks[block_class];
        if (first_free != no_index) {
            touch.first_manifold = std::exchange(first_free, state_.manifolds[first_free].part);
            return;
        }
        const std::size_t capacity = state_.manifolds.capacity();
        touch.first_manifold = static_cast<std::uint32_t>(state_.manifolds.size());
        state_.manifolds.resize(state_.manifolds.size() + (std::size_t{1} << (block_class - 1U)));
        if (state_.manifolds.capacity() != capacity) relink();
    }

    void show(const Touch<T>& touch) {
        if (touch.contact == no_index) return;
        WorldContact<N, T>& contact = state_.contacts[touch.contact];
        contact.manifolds = {manifolds_of(touch), touch.manifold_count};
        contact.time_of_impact = touch.time_of_impact;
    }

    void relink() {
        for (const std::uint32_t slot : state_.contact_slots) show(state_.touches[slot]);
    }

    State state_;
};

}  // namespace graze::detail
