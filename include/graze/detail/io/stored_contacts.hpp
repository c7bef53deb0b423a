#pragma once

// A world's contacts as bytes. The numbers of slots and places, and the order of every list, are kept, since the order
// of later events and constraints follows from them. Links that can be derived are not stored, so they cannot be wrong.

#include <graze/detail/io/stored_colliders.hpp>
#include <graze/detail/world/contact_tracker.hpp>

namespace GRAZE_NAMESPACE::detail {

template <>
struct Stored<PartInfo> {
    static void transfer(Bytes auto& bytes, auto& info) {
        bytes(info.part, info.material, info.part_a, info.material_a, info.part_b, info.material_b, info.inner_part,
              info.inner_part_a, info.inner_part_b);
    }
};

template <int N, Scalar T>
struct Stored<Manifold<N, T>> {
    static void transfer(Bytes auto& bytes, auto& manifold) {
        Stored<PartInfo>::transfer(bytes, manifold);
        bytes(manifold.normal);
        transfer_list(bytes, manifold.points,
                      [&](auto& point) { bytes(point.point, point.point_a, point.point_b, point.depth, point.id); });
    }
};

template <>
struct Stored<ContactEvent> {
    static void transfer(Bytes auto& bytes, auto& event) {
        bytes(event.kind, event.sensor, event.a, event.b, event.user_a, event.user_b);
        bytes.require(event.kind <= EventKind::End, "the bytes are damaged: an event is of no known kind");
    }
};

template <Scalar T>
struct Stored<ContactPair<T>> {
    /// Of a free pair only the link to the next free one counts.
    static void transfer(Bytes auto& bytes, auto& pair) {
        bytes(pair.ends, pair.next);
        if (pair.is_free()) return;
        bytes(pair.confirmed, pair.first_manifold, pair.manifold_count, pair.block_class, pair.time_of_impact,
              pair.widest_gap, pair.touches, pair.allowed, pair.begun, pair.filtered);
    }
};

template <int N, Scalar T>
struct Stored<ContactGraph<N, T>> {
    using Graph = ContactGraph<N, T>;

    template <Bytes Stream>
    static void transfer(Stream& bytes, auto& graph, std::size_t collider_count) {
        auto& state = graph.state_;
        bytes(state.first_free, state.free_blocks, state.pairs);
        if constexpr (Stream::is_reading) bytes(state.manifolds);
        else write_manifolds(bytes, graph);
        bytes(state.contact_slots);
        transfer_list(bytes, state.contacts,
                      [&](auto& contact) { bytes(contact.a, contact.b, contact.user_a, contact.user_b); });
        if constexpr (Stream::is_reading) {
            bytes.verify_that(
                [&] {
                    return hash_pairs(graph, collider_count) && link_pairs(graph) && has_sound_blocks(graph) &&
                           list_contacts(graph);
                },
                "the bytes are damaged: the contacts make no sense");
        }
    }

private:
    static constexpr std::uint8_t max_block_class = 31;

    [[nodiscard]] static std::size_t block_size(std::size_t block_class) {
        return block_class == 0 ? 0 : std::size_t{1} << (block_class - 1);
    }

    /// What a place that is not in use holds depends on the threads, so it is written blank.
    static void write_manifolds(ByteWriter& bytes, const Graph& graph) {
        const auto& state = graph.state_;
        Array<Manifold<N, T>> places(state.manifolds.size(), {}, state.manifolds.memory());
        for (const ContactPair<T>& pair : state.pairs)
            std::copy_n(state.manifolds.data() + pair.first_manifold, pair.manifold_count,
                        places.data() + pair.first_manifold);
        for (std::uint32_t first : state.free_blocks) {
            for (; first != no_index; first = state.manifolds[first].part)
                places[first].part = state.manifolds[first].part;
        }
        bytes(places);
    }

    /// Fills the hash table, and finds that each slot is in use or in the free list.
    [[nodiscard]] static bool hash_pairs(Graph& graph, std::size_t collider_count) {
        auto& state = graph.state_;
        state.buckets.resize(4 * state.pairs.size() + 16, no_index);
        std::size_t left = state.pairs.size();
        for (std::uint32_t slot = 0; slot < state.pairs.size(); ++slot) {
            ContactPair<T>& pair = state.pairs[slot];
            if (pair.is_free()) continue;
            if (pair.ends[0] >= pair.ends[1] || pair.ends[1] >= collider_count ||
                graph.find(pair.ends[0], pair.ends[1]) != no_index)
                return false;
            pair.next_in_bucket = std::exchange(state.buckets[graph.bucket_of(pair.ends)], slot);
            --left;
        }
        for (std::uint32_t slot = state.first_free; slot != no_index; slot = state.pairs[slot].next[0]) {
            if (slot >= state.pairs.size() || !state.pairs[slot].is_free() || left-- == 0) return false;
        }
        return left == 0;
    }

    /// Derives the back links and the heads, and finds that each collider's pairs form one list.
    [[nodiscard]] static bool link_pairs(Graph& graph) {
        auto& pairs = graph.state_.pairs;
        const auto for_all_ends = [&](const auto& holds) {
            for (std::uint32_t slot = 0; slot < pairs.size(); ++slot) {
                if (!pairs[slot].is_free() && !(holds(slot, std::size_t{0}) && holds(slot, std::size_t{1})))
                    return false;
            }
            return true;
        };
        std::size_t unreached = 0;
        const auto link_back = [&](std::uint32_t slot, std::size_t side) {
            ++unreached;
            const std::uint32_t collider = pairs[slot].ends[side];
            const std::uint32_t next = pairs[slot].next[side];
            if (next == no_index) return true;
            if (next >= pairs.size() || pairs[next].is_free() ||
                pairs[next].ends[pairs[next].side_of(collider)] != collider)
                return false;
            return std::exchange(pairs[next].previous[pairs[next].side_of(collider)], slot) == no_index;
        };
        const auto find_head = [&](std::uint32_t slot, std::size_t side) {
            if (pairs[slot].previous[side] != no_index) return true;
            if (std::exchange(graph.state_.heads.writable(pairs[slot].ends[side]), slot) != no_index) return false;
            graph.for_each_of(pairs[slot].ends[side], [&](std::uint32_t /*reached*/) { --unreached; });
            return true;
        };
        return for_all_ends(link_back) && for_all_ends(find_head) && unreached == 0;
    }

    /// Whether the blocks, in use or free, lie apart.
    [[nodiscard]] static bool has_sound_blocks(const Graph& graph) {
        const auto& state = graph.state_;
        Array<bool> is_taken(state.manifolds.size(), false, state.manifolds.memory());
        const auto take = [&](std::size_t first, std::size_t block_class) {
            if (block_class > max_block_class || first > is_taken.size() ||
                block_size(block_class) > is_taken.size() - first)
                return false;
            return std::none_of(is_taken.begin() + first, is_taken.begin() + first + block_size(block_class),
                                [](bool& place) { return std::exchange(place, true); });
        };
        for (std::size_t block_class = 0; block_class < state.free_blocks.size(); ++block_class) {
            for (std::uint32_t first = state.free_blocks[block_class]; first != no_index;
                 first = state.manifolds[first].part) {
                if (block_class == 0 || !take(first, block_class)) return false;
            }
        }
        return std::all_of(state.pairs.begin(), state.pairs.end(), [&](const ContactPair<T>& pair) {
            if (!take(pair.first_manifold, pair.block_class) || pair.manifold_count > block_size(pair.block_class))
                return false;
            const std::span<const Manifold<N, T>> manifolds = graph.manifolds_in(pair);
            return std::none_of(manifolds.begin(), manifolds.end(),
                                [](const Manifold<N, T>& each) { return each.empty(); });
        });
    }

    [[nodiscard]] static bool list_contacts(Graph& graph) {
        auto& state = graph.state_;
        if (state.contacts.size() != state.contact_slots.size() || !are_below(state.contact_slots, state.pairs.size()))
            return false;
        for (std::uint32_t place = 0; place < state.contacts.size(); ++place) {
            ContactPair<T>& pair = state.pairs[state.contact_slots[place]];
            if (!pair.begun || std::exchange(pair.contact, place) != no_index ||
                pair.ends != std::array{state.contacts[place].a.index, state.contacts[place].b.index})
                return false;
        }
        graph.relink();
        return true;
    }
};

template <int N, Scalar T>
struct Stored<Candidates<N, T>> {
    /// They are written in the order of their colliders, which does not depend on the broadphase.
    static void transfer(ByteWriter& bytes, const Candidates<N, T>& candidates, const ContactGraph<N, T>& /*graph*/) {
        Array<Candidate<N, T>> pairs = candidates.before_;
        std::sort(pairs.begin(), pairs.end(),
                  [](const auto& x, const auto& y) { return std::pair(x.a, x.b) < std::pair(y.a, y.b); });
        transfer_list(bytes, pairs, [&](const Candidate<N, T>& pair) {
            const bool has_slot = pair.slot != no_index;
            bytes(pair.a, pair.b, has_slot, pair.clearance, pair.axis);
        });
    }

    static void transfer(ByteReader& bytes, Candidates<N, T>& candidates, const ContactGraph<N, T>& graph) {
        transfer_list(bytes, candidates.now_, [&](Candidate<N, T>& pair) {
            bool has_slot = false;
            bytes(pair.a, pair.b, has_slot, pair.clearance, pair.axis);
            bytes.require(pair.a < pair.b, "the bytes are damaged: a pair of colliders makes no sense");
            if (has_slot && bytes.is_good()) pair.slot = graph.find(pair.a, pair.b);
            candidates.found_.push_back({pair.a, pair.b});
        });
        candidates.index_now_.next.resize(candidates.size());
        candidates.index_now_.heads.resize(4 * candidates.size());
        candidates.index_pairs();
        candidates.finish_update();
    }
};

template <int N, Scalar T>
struct Stored<ContactTracker<N, T>> {
    template <Bytes Stream>
    static void transfer(Stream& bytes, auto& tracker, auto& colliders) {
        bytes(tracker.update_, tracker.was_filtered_, tracker.is_unfinished_);
        Stored<ContactGraph<N, T>>::transfer(bytes, tracker.graph_, colliders.slot_count());
        Stored<Candidates<N, T>>::transfer(bytes, tracker.candidates_, tracker.graph_);
        bytes(tracker.events_, tracker.passed_, tracker.relabelled_, tracker.changed_, tracker.ghost_filter_.movers_);
        transfer_list(bytes, tracker.touches_, [&](auto& touch) {
            bytes(touch.a, touch.b, touch.manifold, touch.time);
            bytes.require(touch.a.index < touch.b.index, damaged);
        });
        if constexpr (Stream::is_reading) {
            const Array<std::uint32_t>& movers = tracker.ghost_filter_.movers_;
            bytes.require(
                are_below(tracker.changed_, tracker.graph_.slot_count()) && are_below(movers, colliders.slot_count()),
                damaged);
            if (!bytes.is_good()) return;
            for (const std::uint32_t index : movers) colliders.writable(index).needs_ghost_filter = true;
        }
    }

private:
    static constexpr const char* damaged = "the bytes are damaged: the contacts for the next update make no sense";
};

}  // namespace GRAZE_NAMESPACE::detail
