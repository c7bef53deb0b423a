#pragma once

#include <graze/world/pair_tester.hpp>
#include <graze/world/seam_sieve.hpp>

namespace graze::detail {

using PairFilter = FunctionRef<bool(ColliderId, ColliderId)>;

/// Keeps a world's contacts from update to update, and raises its events. Only pairs with an edited collider are
/// looked at; the rest keep their results.
template <int N, Scalar T>
class ContactTracker {
public:
    explicit ContactTracker(std::pmr::memory_resource* memory)
        : candidates_(memory),
          tester_(memory),
          touches_(memory),
          seams_(memory),
          events_(memory),
          fresh_(memory),
          lost_(memory) {}

    [[nodiscard]] std::span<const WorldContact<N, T>> contacts() const { return touches_.contacts(); }
    [[nodiscard]] std::span<const ContactEvent> events() const { return events_; }
    [[nodiscard]] std::uint32_t update_count() const { return update_; }
    [[nodiscard]] Candidates<N, T>& candidates() { return candidates_; }

    /// How many updates ago the collider was edited, or touched by something that was.
    [[nodiscard]] std::uint32_t updates_at_rest(const ColliderTable<N, T>& colliders, std::uint32_t index) const {
        std::uint32_t count = update_ - colliders.last_active(index);
        touches_.for_each_of(index, [&](std::uint32_t slot) {
            if (touches_[slot].contact != no_index) count = std::min(count, update_ - touches_[slot].confirmed);
        });
        return count;
    }

    void translate(const Vec<N, T>& offset) { touches_.translate(offset); }

    /// The candidates must have been collected.
    void update(ColliderTable<N, T>& colliders, ExecutorRef executor, PairFilter filter) {
        ++update_;
        events_.clear();
        touches_.make_room_for(colliders.capacity());
        PairWork<N, T> work{colliders, candidates_, touches_, update_};
        tester_.run(work, executor, [&](const Finding<N, T>& finding, std::span<const Manifold<N, T>> manifolds) {
            confirm(colliders, finding, manifolds);
        });
        end_unconfirmed(colliders, executor);
        if (filter || was_filtered_) apply_filter(colliders, filter);
        else
            for (const std::uint32_t slot : fresh_) begin(colliders, slot);
        was_filtered_ = static_cast<bool>(filter);
        fresh_.clear();
        seams_.sift(colliders, touches_);
        candidates_.finish_update();
    }

private:
    static ContactEvent event_of(const ColliderTable<N, T>& colliders, const Touch<T>& touch, EventKind kind) {
        const Collider<N, T>& a = colliders[touch.ends[0]];
        const Collider<N, T>& b = colliders[touch.ends[1]];
        return {kind,  a.sensor || b.sensor, colliders.id_of(touch.ends[0]), colliders.id_of(touch.ends[1]), a.user,
                b.user};
    }

    void confirm(ColliderTable<N, T>& colliders, const Finding<N, T>& finding,
                 std::span<const Manifold<N, T>> manifolds) {
        Candidate<N, T>& pair = *finding.pair;
        if (pair.touch == no_index) pair.touch = touches_.find(pair.a, pair.b);
        if (pair.touch == no_index) {
            pair.touch = touches_.add(pair.a, pair.b);
            fresh_.push_back(pair.touch);
        }
        Touch<T>& touch = touches_[pair.touch];
        touch.confirmed = update_;
        if (finding.kind != Finding<N, T>::Kind::Refreshed)
            touches_.set_manifolds(touch, manifolds, finding.time_of_impact);
        seams_.note(colliders, touch);
    }

    void begin(ColliderTable<N, T>& colliders, std::uint32_t slot) {
        touches_[slot].begun = true;
        const ContactEvent& event = events_.push_back(event_of(colliders, touches_[slot], EventKind::Begin));
        if (!event.sensor) touches_.list(slot, event);
        seams_.note(colliders, touches_[slot]);
    }

    void end(ColliderTable<N, T>& colliders, Touch<T>& touch) {
        if (!std::exchange(touch.begun, false)) return;
        if (!events_.push_back(event_of(colliders, touch, EventKind::End)).sensor) {
            for (const std::uint32_t index : touch.ends) colliders.note_active(index, update_);
        }
        touches_.unlist(touch);
        seams_.note(colliders, touch);
    }

    void end_unconfirmed(ColliderTable<N, T>& colliders, ExecutorRef executor) {
        const auto is_lost = [&](std::size_t slot) {
            const Touch<T>& touch = touches_[slot];
            return touch.confirmed != update_ && !touch.is_free() &&
                   (colliders.is_edited(touch.ends[0]) || colliders.is_edited(touch.ends[1]));
        };
        const auto lose = [&](std::uint32_t slot) {
            end(colliders, touches_[slot]);
            touches_.remove(slot);
        };
        // When much was edited, one pass over all touches beats following each collider's list.
        if (colliders.edited().size() * 8 <= touches_.slot_count()) {
            for (const std::uint32_t index : colliders.edited())
                touches_.for_each_of(index, [&](std::uint32_t slot) {
                    if (is_lost(slot)) lose(slot);
                });
            return;
        }
        lost_.resize((touches_.slot_count() + 63) / 64, 0);
        executor.parallel_for(lost_.size(), 32, [&](std::size_t first, std::size_t last, std::size_t /*worker*/) {
            for (std::size_t slot = first * 64; slot < std::min(last * 64, touches_.slot_count()); ++slot) {
                if (is_lost(slot)) lost_[slot / 64] |= std::uint64_t{1} << slot % 64;
            }
        });
        for (std::uint32_t word = 0; word < lost_.size(); ++word) {
            while (lost_[word] != 0) lose(word * 64 + pop_lane(lost_[word]));
        }
    }

    /// Its answer may change while nothing moves, so it is asked about every touch.
    void apply_filter(ColliderTable<N, T>& colliders, PairFilter filter) {
        for (std::uint32_t slot = 0; slot < touches_.slot_count(); ++slot) {
            Touch<T>& touch = touches_[slot];
            if (touch.is_free()) continue;
            const bool allowed = !filter || filter(colliders.id_of(touch.ends[0]), colliders.id_of(touch.ends[1]));
            if (!allowed) end(colliders, touch);
            else if (!touch.begun) begin(colliders, slot);
        }
    }

    Candidates<N, T> candidates_;
    PairTester<N, T> tester_;
    TouchTable<N, T> touches_;
    SeamSieve<N, T> seams_;
    Array<ContactEvent> events_;
    Array<std::uint32_t> fresh_;
    Array<std::uint64_t> lost_;  // A bit for each touch; all clear between updates.
    std::uint32_t update_ = 0;
    bool was_filtered_ = false;
};

}  // namespace graze::detail
