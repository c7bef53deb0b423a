#pragma once

#include <graze/detail/core/undo_guard.hpp>
#include <graze/detail/world/glued_pass.hpp>
#include <graze/detail/world/narrowphase_pass.hpp>
#include <graze/detail/world/static_ghost_filter.hpp>

namespace GRAZE_NAMESPACE::detail {

using PairFilter = FunctionRef<bool(ColliderId, ColliderId)>;

/// A solver saw two colliders meet during its step. They may be apart again by the next update.
template <int N, Scalar T>
struct PassingTouch {
    ColliderId a;  ///< The lower index.
    ColliderId b;
    Manifold<N, T> manifold;  ///< Empty for a sensor.
    T time;                   ///< From 0 to below 1.
    Pose<N, T> frame{};       ///< Of the manifold.
};

/// Keeps a world's contacts from update to update, and raises its events. Only pairs with an edited collider are
/// looked at; the rest keep their results.
///
/// Each change allocates before it changes anything. If the memory resource or the predicate throws, the edits stay
/// pending, and the next update does them again and adds to the events so far.
template <int N, Scalar T>
class ContactTracker {
public:
    explicit ContactTracker(std::pmr::memory_resource* memory)
        : candidates_(memory),
          narrowphase_(memory),
          glued_pass_(memory),
          graph_(memory),
          ghost_filter_(memory),
          events_(memory),
          changed_(memory),
          touches_(memory),
          passed_(memory),
          relabelled_(memory),
          lost_(memory) {}

    [[nodiscard]] std::span<const WorldContact<N, T>> contacts() const { return graph_.contacts(); }
    [[nodiscard]] std::span<const ContactEvent> events() const {
        return is_unfinished_ ? std::span<const ContactEvent>() : events_;
    }
    [[nodiscard]] std::uint32_t update_count() const { return update_; }
    [[nodiscard]] const ContactGraph<N, T>& graph() const { return graph_; }
    [[nodiscard]] bool was_filtered() const { return was_filtered_; }
    [[nodiscard]] Candidates<N, T>& candidates() { return candidates_; }

    /// How many updates ago the collider was edited, or touched by something that was.
    [[nodiscard]] std::uint32_t updates_at_rest(const ColliderTable<N, T>& colliders, std::uint32_t index) const {
        std::uint32_t count = update_ - colliders.last_active(index);
        graph_.for_each_of(index, [&](std::uint32_t slot) {
            if (graph_[slot].contact != no_index) count = std::min(count, update_ - graph_[slot].confirmed);
        });
        return count;
    }

    void translate(const Vec<N, T>& offset) {
        graph_.translate(offset);
        for (PassingTouch<N, T>& touch : touches_) translate_points(touch.manifold, offset);
    }

    /// Takes a collider through a seam or a portal, with its path so far and its contacts.
    GRAZE_OWN_COPY void carry(ColliderTable<N, T>& colliders, std::uint32_t index, const Pose<N, T>& frame) {
        graph_.claim_frames(index);
        colliders.carry(index, frame);
        graph_.carry(index, frame);
        for (PassingTouch<N, T>& touch : touches_) {
            if (touch.a.index == index || touch.b.index == index)
                carry_manifold(touch.manifold, touch.frame, frame, touch.a.index == index);
        }
    }

    /// The next update reports it as a contact.
    void add_touch(const PassingTouch<N, T>& touch) { touches_.push_back(touch); }

    /// For a step that is undone.
    [[nodiscard]] std::size_t touch_count() const { return touches_.size(); }
    void keep_touches(std::size_t count) { touches_.truncate(count); }

    /// The collider is about to get another user value, or to become or cease to be a sensor.
    void note_relabelled(std::uint32_t index) { relabelled_.push_back(index); }

    /// Before an update: has it end the contacts of the touches before, even if their colliders have stopped.
    void expire_touches(ColliderTable<N, T>& colliders) {
        for (const ColliderId id : passed_) {
            if (colliders.has(id)) colliders.retest(id.index);
        }
        passed_.clear();
    }

    /// The candidates must have been collected.
    void update(ColliderTable<N, T>& colliders, ExecutorRef executor, PairFilter filter,
                const GluedScene<N, T>& glued) {
        ++update_;
        if (!std::exchange(is_unfinished_, true)) events_.clear();
        UndoGuard guard([&] {
            graph_.drop_empty_manifolds();
            candidates_.forget();
            lost_.clear();
        });
        graph_.reserve_colliders(colliders.slot_count());
        NarrowphaseJob<N, T> work{colliders, candidates_, graph_, update_};
        narrowphase_.run(work, executor,
                         [&](const PairResult<N, T>& result, std::span<const Manifold<N, T>> manifolds) {
                             confirm(colliders, result, manifolds);
                         });
        if (glued.gluing)
            glued_pass_.run(colliders, graph_, glued, [&](const GluedPair<N, T>& pair) { confirm(colliders, pair); });
        for (const PassingTouch<N, T>& touch : touches_) confirm(colliders, touch);
        end_unconfirmed(colliders, executor);
        follow_labels(colliders);
        if (filter || was_filtered_) {
            was_filtered_ = true;
            apply_filter(colliders, filter);
        } else {
            const auto is_before = [&](std::uint32_t a, std::uint32_t b) { return graph_[a].ends < graph_[b].ends; };
            if (!std::is_sorted(changed_.begin(), changed_.end(), is_before))
                std::sort(changed_.begin(), changed_.end(), is_before);
            for (const std::uint32_t slot : changed_) begin_or_end(colliders, slot);
        }
        was_filtered_ = static_cast<bool>(filter);
        changed_.clear();
        ghost_filter_.filter(colliders, graph_, glued.gluing);
        candidates_.finish_update();
        touches_.clear();
        is_unfinished_ = false;
        guard.dismiss();
    }

    /// The candidates must have forgotten their slots.
    void shrink_to_fit() {
        if (is_unfinished_) return;
        std::pmr::memory_resource* const memory = events_.memory();
        graph_ = graph_.compacted();
        narrowphase_ = NarrowphasePass<N, T>(memory);
        glued_pass_ = GluedPass<N, T>(memory);
        ghost_filter_ = StaticGhostFilter<N, T>(memory);
        lost_ = Array<std::uint64_t>(memory);
        events_.shrink_to_fit();
        changed_.shrink_to_fit();
        touches_.shrink_to_fit();
        passed_.shrink_to_fit();
        relabelled_.shrink_to_fit();
    }

private:
    template <class>
    friend struct Stored;

    static ContactEvent event_of(const ColliderTable<N, T>& colliders, const ContactPair<T>& contact_pair,
                                 EventKind kind) {
        const Collider<N, T>& a = colliders[contact_pair.ends[0]];
        const Collider<N, T>& b = colliders[contact_pair.ends[1]];
        return {kind,
                a.sensor || b.sensor,
                colliders.id_of(contact_pair.ends[0]),
                colliders.id_of(contact_pair.ends[1]),
                a.user,
                b.user};
    }

    void confirm(ColliderTable<N, T>& colliders, const PairResult<N, T>& result,
                 std::span<const Manifold<N, T>> manifolds) {
        Candidate<N, T>& pair = *result.pair;
        if (pair.slot == no_index) pair.slot = graph_.find(pair.a, pair.b);
        if (pair.slot == no_index) pair.slot = graph_.add(pair.a, pair.b);
        ContactPair<T>& contact_pair = graph_[pair.slot];
        contact_pair.confirmed = update_;
        contact_pair.widest_gap = widest_gap(colliders[pair.a], colliders[pair.b]);
        if (result.kind != PairResult<N, T>::Kind::Refreshed)
            graph_.set_manifolds(contact_pair, manifolds, result.time_of_impact);
        else if (contact_pair.manifold_count > 1) graph_.show(contact_pair);
        const bool touches =
            result.time_of_impact < T(1) ||
            is_touching(colliders[pair.a], colliders[pair.b], graph_.manifolds_in(contact_pair), contact_pair.touches);
        if (!touches) tell_solver(colliders, contact_pair);
        if (contact_pair.touches != touches) changed_.push_back(pair.slot);
        contact_pair.touches = touches;
        ghost_filter_.note(colliders, contact_pair);
    }

    /// Replaces what the narrowphase has made of the pair. One that it has found stays, since its cache names the slot.
    GRAZE_NOINLINE void confirm(ColliderTable<N, T>& colliders, const GluedPair<N, T>& pair) {
        std::uint32_t slot = graph_.find(pair.a, pair.b);
        if (!pair.verdict.touches && (slot == no_index || graph_[slot].confirmed != update_)) return;
        if (slot == no_index) slot = graph_.add(pair.a, pair.b);
        ContactPair<T>& contact_pair = graph_[slot];
        const Collider<N, T>& a = colliders[pair.a];
        const Collider<N, T>& b = colliders[pair.b];
        const bool touches = pair.verdict.touches && (pair.verdict.time_of_impact < T(1) ||
                                                      is_touching(a, b, pair.manifolds, contact_pair.begun));
        const bool has_one_body = (a.look_ahead > T(0)) != (b.look_ahead > T(0));
        const std::uint32_t body = a.look_ahead > T(0) ? pair.a : pair.b;
        contact_pair.confirmed = update_;
        contact_pair.widest_gap = widest_gap(a, b);
        graph_.set_manifolds(contact_pair, pair.manifolds, pair.verdict.time_of_impact);
        graph_.set_frames(contact_pair, pair.frames);
        if (contact_pair.begun && !touches) tell_solver(colliders, contact_pair);
        if (contact_pair.touches != touches) changed_.push_back(slot);
        contact_pair.touches = touches;
        ghost_filter_.note(colliders, contact_pair);
        if (has_one_body) ghost_filter_.note_mover(colliders, body);
    }

    void confirm(ColliderTable<N, T>& colliders, const PassingTouch<N, T>& touch) {
        const auto is_there = [&](ColliderId id) { return colliders.has(id) && colliders[id.index].enabled; };
        if (!is_there(touch.a) || !is_there(touch.b) ||
            !colliders[touch.a.index].may_pair_with(colliders[touch.b.index]))
            return;
        std::uint32_t slot = graph_.find(touch.a.index, touch.b.index);
        const bool is_apart =
            slot == no_index || (graph_[slot].confirmed != update_ &&
                                 (colliders.is_edited(touch.a.index) || colliders.is_edited(touch.b.index)));
        if (slot == no_index) slot = graph_.add(touch.a.index, touch.b.index);
        if (is_apart) {
            passed_.reserve_more(1);
            graph_.set_manifolds(graph_[slot], {&touch.manifold, touch.manifold.empty() ? 0U : 1U}, touch.time);
            if (!touch.manifold.empty() && touch.frame != Pose<N, T>{})
                graph_.set_frames(graph_[slot], {&touch.frame, 1});
            graph_[slot].confirmed = update_;
            passed_.push_back(colliders[touch.a.index].is_static ? touch.b : touch.a);
        }
        if (!graph_[slot].touches) changed_.push_back(slot);
        graph_[slot].touches = true;
    }

    void begin_or_end(ColliderTable<N, T>& colliders, std::uint32_t slot) {
        ContactPair<T>& contact_pair = graph_[slot];
        if (!contact_pair.touches || !contact_pair.allowed) end(colliders, contact_pair);
        else if (!contact_pair.begun) begin(colliders, slot);
    }

    /// A body that sleeps must learn that what it leant on has gone, or has come back.
    static void tell_solver(ColliderTable<N, T>& colliders, const ContactPair<T>& contact_pair) {
        if (!colliders.journal().is_kept() || !contact_pair.touches) return;
        if (colliders[contact_pair.ends[0]].sensor || colliders[contact_pair.ends[1]].sensor) return;
        for (const std::uint32_t index : contact_pair.ends) {
            // One that the solver has just moved is awake. Any other edit makes the drift as large as it can be.
            const bool has_moved = colliders.is_edited(index) && colliders.drift(index) < max_separation<T>;
            if (colliders[index].look_ahead > T(0) && !has_moved)
                colliders.journal().note(index, colliders[index].pose);
        }
    }

    void begin(ColliderTable<N, T>& colliders, std::uint32_t slot) {
        ghost_filter_.note(colliders, graph_[slot]);
        events_.reserve_more(1);
        const ContactEvent event = event_of(colliders, graph_[slot], EventKind::Begin);
        if (!event.sensor) graph_.list(slot, event);
        events_.push_back(event);
        graph_[slot].begun = true;
    }

    void end(ColliderTable<N, T>& colliders, ContactPair<T>& contact_pair) {
        if (!contact_pair.begun) return;
        ghost_filter_.note(colliders, contact_pair);
        // It ends as what it began as, and only the pairs of sensors are not listed.
        const bool was_sensed = contact_pair.contact == no_index;
        if (!was_sensed) {
            for (const std::uint32_t index : contact_pair.ends) colliders.note_active(index, update_);
        }
        events_.push_back(event_of(colliders, contact_pair, EventKind::End)).sensor = was_sensed;
        graph_.unlist(contact_pair);
        contact_pair.begun = false;
    }

    /// A contact that turns into a sensor's overlap, or back, ends and begins anew.
    void follow_labels(ColliderTable<N, T>& colliders) {
        for (const std::uint32_t index : relabelled_) {
            graph_.for_each_of(index, [&](std::uint32_t slot) {
                if (!graph_[slot].begun) return;
                const ContactEvent now = event_of(colliders, graph_[slot], EventKind::Begin);
                if (now.sensor != (graph_[slot].contact == no_index)) {
                    changed_.push_back(slot);
                    end(colliders, graph_[slot]);
                } else if (!now.sensor) {
                    graph_.set_users(graph_[slot], now);
                }
            });
        }
        relabelled_.clear();
    }

    void end_unconfirmed(ColliderTable<N, T>& colliders, ExecutorRef executor) {
        const auto is_lost = [&](std::size_t slot) {
            const ContactPair<T>& contact_pair = graph_[slot];
            return contact_pair.confirmed != update_ && !contact_pair.is_free() &&
                   (colliders.is_edited(contact_pair.ends[0]) || colliders.is_edited(contact_pair.ends[1]));
        };
        const auto lose = [&](std::uint32_t slot) {
            if (graph_[slot].time_of_impact == T(1)) tell_solver(colliders, graph_[slot]);
            end(colliders, graph_[slot]);
            graph_[slot].touches = false;
            graph_.remove(slot);
        };
        // When much was edited, one pass over all contact pairs beats following each collider's list.
        if (colliders.edited().size() * 8 <= graph_.slot_count()) {
            for (const std::uint32_t index : colliders.edited())
                graph_.for_each_of(index, [&](std::uint32_t slot) {
                    if (is_lost(slot)) lose(slot);
                });
            return;
        }
        lost_.resize((graph_.slot_count() + 63) / 64, 0);
        executor.parallel_for(lost_.size(), 32, [&](std::size_t first, std::size_t last, std::size_t /*worker*/) {
            for (std::size_t slot = first * 64; slot < std::min(last * 64, graph_.slot_count()); ++slot) {
                if (is_lost(slot)) lost_[slot / 64] |= std::uint64_t{1} << slot % 64;
            }
        });
        for (std::uint32_t word = 0; word < lost_.size(); ++word) {
            while (lost_[word] != 0) lose(word * 64 + pop_lane(lost_[word]));
        }
    }

    /// Its answer may change while nothing moves, so it is asked about every contact pair.
    void apply_filter(ColliderTable<N, T>& colliders, PairFilter filter) {
        for (std::uint32_t slot = 0; slot < graph_.slot_count(); ++slot) {
            ContactPair<T>& contact_pair = graph_[slot];
            if (contact_pair.is_free()) continue;
            const bool allowed =
                !filter || filter(colliders.id_of(contact_pair.ends[0]), colliders.id_of(contact_pair.ends[1]));
            if (contact_pair.allowed != allowed) {
                tell_solver(colliders, contact_pair);
                ghost_filter_.note(colliders, contact_pair);
                contact_pair.allowed = allowed;
            }
            begin_or_end(colliders, slot);
        }
    }

    Candidates<N, T> candidates_;
    NarrowphasePass<N, T> narrowphase_;
    GluedPass<N, T> glued_pass_;
    ContactGraph<N, T> graph_;
    StaticGhostFilter<N, T> ghost_filter_;
    Array<ContactEvent> events_;
    Array<std::uint32_t> changed_;  // The pairs that have begun or ceased to touch.
    Array<PassingTouch<N, T>> touches_;
    Array<ColliderId> passed_;  // Those whose contacts are of a touch that is over.
    Array<std::uint32_t> relabelled_;
    Array<std::uint64_t> lost_;  // A bit for each contact pair; all clear between updates.
    std::uint32_t update_ = 0;
    bool was_filtered_ = false;
    bool is_unfinished_ = false;  // The last update was cut short.
};

/// The second half of a world's update.
template <int N, Scalar T>
void update_contacts(ContactTracker<N, T>& tracker, ColliderTable<N, T>& colliders, ExecutorRef executor,
                     PairFilter filter, const GluedScene<N, T>& glued) {
    if (const auto twin = avx2_twin<update_contacts<N, T>>()) return twin(tracker, colliders, executor, filter, glued);
    tracker.update(colliders, executor, filter, glued);
    colliders.finish_update(tracker.update_count());
}
GRAZE_ENTRY_POINT(update_contacts);

template <int N, Scalar T>
void shrink_tracker(ContactTracker<N, T>& tracker) {
    tracker.shrink_to_fit();
}
GRAZE_ENTRY_POINT(shrink_tracker);

}  // namespace GRAZE_NAMESPACE::detail
