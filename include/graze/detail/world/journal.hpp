#pragma once

// What has happened to a world's colliders since its solver last stepped. With it, a body that sleeps costs the solver
// nothing, and a collider that was moved has a velocity. A world without a solver keeps none.

#include <graze/core/ids.hpp>
#include <graze/detail/core/paged_array.hpp>
#include <graze/detail/world/frames.hpp>

namespace GRAZE_NAMESPACE::detail {

inline constexpr std::uint32_t no_index = UINT32_MAX;

template <int N, Scalar T>
struct JournalEntry {
    std::uint32_t index = 0;
    Pose<N, T> start{};        ///< Where its path to its present pose began.
    bool is_edited = false;    ///< If not, only what it touches has changed, or a part of its shape.
    bool has_jumped = false;   ///< It was added, teleported, enabled, or given another shape, role or body.
    bool is_reshaped = false;  ///< Its shape was edited in place.
    bool is_collided = false;  ///< The world's contacts follow these edits, whatever an undone step has moved.
    std::uint32_t first_rise = no_index;
};

/// An edit may have raised a collider under another.
template <int N, Scalar T>
struct JournalRise {
    ColliderId ground;
    Vec<N, T> carried;   ///< If that is a compound: how the child beneath has moved there.
    std::uint32_t next;  ///< Under the same collider.
};

template <int N, Scalar T>
class Journal {
public:
    explicit Journal(std::pmr::memory_resource* memory) : entries_(memory), rises_(memory), places_(memory) {}

    [[nodiscard]] bool is_kept() const { return is_kept_; }
    [[nodiscard]] bool has_shifted() const { return has_shifted_; }
    [[nodiscard]] std::span<const JournalEntry<N, T>> entries() const { return entries_; }

    [[nodiscard]] const JournalEntry<N, T>* find(std::uint32_t index) const {
        const std::uint32_t place = places_.get(index);
        return place != no_index ? &entries_[place] : nullptr;
    }

    /// `pose` is the collider's, before the change.
    GRAZE_OWN_COPY GRAZE_NOINLINE JournalEntry<N, T>& note(std::uint32_t index, const Pose<N, T>& pose) {
        std::uint32_t& place = places_.writable(index);
        if (place != no_index) return entries_[place];
        JournalEntry<N, T>& entry = entries_.push_back({index, pose});
        place = static_cast<std::uint32_t>(entries_.size() - 1);
        return entry;
    }

    GRAZE_INLINE void note_edit(std::uint32_t index, const Pose<N, T>& pose) {
        JournalEntry<N, T>& entry = note(index, pose);
        entry.is_edited = true;
        entry.is_collided = false;
    }

    GRAZE_OWN_COPY void note_rise(JournalEntry<N, T>& entry, ColliderId ground, const Vec<N, T>& carried) {
        for (std::uint32_t place = entry.first_rise; place != no_index; place = rises_[place].next) {
            if (rises_[place].ground != ground) continue;
            rises_[place].carried += carried;
            return;
        }
        rises_.push_back({ground, carried, entry.first_rise});
        entry.first_rise = static_cast<std::uint32_t>(rises_.size() - 1);
    }

    void for_each_rise(const JournalEntry<N, T>& entry, const std::invocable<JournalRise<N, T>> auto& visit) const {
        for (std::uint32_t place = entry.first_rise; place != no_index; place = rises_[place].next)
            visit(rises_[place]);
    }

    /// Allocates for a note on this collider, as one of `count` new ones.
    void reserve(std::uint32_t index, std::size_t count) {
        places_.writable(index);
        entries_.reserve_more(count);
    }

    void translate(const Vec<N, T>& offset) {
        for (JournalEntry<N, T>& entry : entries_) entry.start.position += offset;
        has_shifted_ = true;
    }

    GRAZE_OWN_COPY void carry(std::uint32_t index, const Pose<N, T>& frame) {
        const std::uint32_t place = places_.get(index);
        if (place != no_index) entries_[place].start = carried(frame, entries_[place].start);
    }

    /// Forgets all so far, and keeps what follows.
    void turn_page() {
        // Whatever allocates comes first, so that the journal is whole if the memory resource throws.
        for (const JournalEntry<N, T>& entry : entries_) places_.writable(entry.index);
        for (const JournalEntry<N, T>& entry : entries_) places_.writable(entry.index) = no_index;
        entries_.clear();
        rises_.clear();
        is_kept_ = true;
        has_shifted_ = false;
    }

private:
    template <class>
    friend struct Stored;

    Array<JournalEntry<N, T>> entries_;
    Array<JournalRise<N, T>> rises_;
    PagedArray<std::uint32_t, no_index> places_;  // By collider.
    bool is_kept_ = false;
    bool has_shifted_ = false;
};

}  // namespace GRAZE_NAMESPACE::detail
