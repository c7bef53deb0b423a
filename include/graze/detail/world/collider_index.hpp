#pragma once

// Where a query finds each collider, edits included.
//
// A broadphase learns of edits only at an update, and a const query may not catch up on them. So each edit leaves its
// collider where a query will look, in the cheapest way that will do:
//
//     scenery               is never in the broadphase, but in a tree of its own, which is edited in place
//     a small move          stays in the broadphase, and queries grow by the furthest such move: the slack
//     any other edit        goes to the tree of displaced colliders, and the box in the broadphase is ignored
//     the latest edit       is open: its caller may still be changing it. Queries try it, and the next edit settles it.
//
// Settling one edit before the next begins also means that an edit has changed nothing yet if a tree fails to allocate.

#include <graze/detail/bvh/box_tree.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/world/collider_record.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
void put_in_tree(BoxTree<N, T>& tree, std::uint32_t item, const Aabb<N, T>& box) {
    tree.put(item, box);
}
GRAZE_ENTRY_POINT(put_in_tree);

/// `visit(item)` returns the limit to go on with.
template <int N, Scalar T>
void search_tree(const BoxTree<N, T>& tree, const Search<N, T>& search, FunctionRef<T(std::uint32_t)> visit) {
    if (search.kind == SearchKind::Overlapping) {
        if (all_at_most(search.box.min, search.box.max))
            tree.overlap(search.box, [&](std::uint32_t item) { return visit(item) >= T(0); });
    } else if (search.box.is_valid() && math::is_finite(search.travel)) {
        tree.rank(SearchProbe<N, T>(search), math::min(search.limit, unbounded<T>), visit);
    }
}
GRAZE_ENTRY_POINT(search_tree);

template <int N, Scalar T>
class ColliderIndex;

template <int N, Scalar T>
void settle_collider(ColliderIndex<N, T>& index, const Collider<N, T>& collider) {
    index.settle_open(collider);
}

template <int N, Scalar T>
class ColliderIndex {
public:
    using Colliders = PagedArray<Collider<N, T>>;

    ColliderIndex(T rest_tolerance, std::pmr::memory_resource* memory)
        : scenery_(memory), displaced_(memory), outdated_in_(memory), rest_tolerance_(rest_tolerance) {}

    [[nodiscard]] const BoxTree<N, T>& scenery() const { return scenery_; }
    [[nodiscard]] const BoxTree<N, T>& displaced() const { return displaced_; }

    /// `vacant` if there is none. Whatever the trees and the broadphase hold of it is out of date.
    [[nodiscard]] std::uint32_t open_collider() const { return open_; }

    /// Whether the collider's box in the broadphase is to be ignored. It must have one.
    [[nodiscard]] GRAZE_INLINE bool is_outdated(std::uint32_t index) const {
        return index == open_ || outdated_in_[index] >= period_;
    }

    /// Whether the broadphase has no box that is not outdated.
    [[nodiscard]] bool can_skip_broadphase() const {
        const bool holds_open = current_count_ == 1 && outdated_in_.get(open_) < period_;
        return (current_count_ == 0 || holds_open) && !is_broken_;
    }

    /// Whether an update of the broadphase has begun and not ended, as after the memory resource has thrown.
    [[nodiscard]] bool is_broadphase_broken() const { return is_broken_; }

    /// The search that finds in the broadphase all that `search` would find there after an update, displaced colliders
    /// aside.
    [[nodiscard]] GRAZE_INLINE Search<N, T> as_of_last_update(Search<N, T> search) const {
        if (slack_ > T(0))
            search.box = with_tolerance<N, T>({search.box.min - shift_, search.box.max - shift_}, slack_);
        return search;
    }

    void add(std::uint32_t index, const Collider<N, T>& collider) {
        scenery_edits_ += collider.is_scenery() ? 1U : 0U;
        put_in_tree(collider.is_scenery() ? scenery_ : displaced_, index,
                    collider.bounds_at(collider.pose, rest_tolerance_));
    }

    /// Undoes `add` without allocating.
    void withdraw(std::uint32_t index) {
        scenery_.take_out(index);
        displaced_.take_out(index);
    }

    /// Before an edit.
    GRAZE_INLINE void open(std::uint32_t index, const Colliders& colliders) {
        if (index == open_) return;
        settle(colliders);
        open_ = index;
    }

    /// Before a move, after which the collider may stick out of its box in the broadphase by `excess`. That must not
    /// fall between updates.
    GRAZE_INLINE void note_move(std::uint32_t index, const Collider<N, T>& collider, T excess,
                                const Colliders& colliders) {
        if (excess <= max_slack_ && !collider.is_scenery()) slack_ = math::max(slack_, excess);
        else open(index, colliders);
    }

    GRAZE_INLINE void settle(const Colliders& colliders) {
        if (open_ != vacant) settle_collider(*this, colliders[open_]);
    }

    /// The body of `settle`.
    GRAZE_INLINE void settle_open(const Collider<N, T>& collider) {
        const bool is_scenery = collider.is_present() && collider.is_scenery();
        if (outdated_in_.get(open_) < period_) {
            outdated_in_.writable(open_) = period_;
            --current_count_;
        }
        if (!is_scenery && scenery_.contains(open_)) {
            scenery_.erase(open_);
            ++scenery_edits_;
        }
        if ((is_scenery || !collider.is_present()) && displaced_.contains(open_)) displaced_.erase(open_);
        if (collider.is_present()) add(open_, collider);
        open_ = vacant;
    }

    /// Gives scenery the bounds of its path, for the pairs of an update.
    void widen_scenery(std::uint32_t index, const Aabb<N, T>& box) { put_in_tree(scenery_, index, box); }

    /// Improves the tree of scenery, by an amount of work that follows the edits since the last call.
    void tidy() {
        // This makes regrouping about a quarter of the work. More of it gives no better tree.
        constexpr std::size_t edits_per_regrouping = 128;
        // A level that is loaded at once pays for a whole new tree. Scenery that only comes and goes never does, since
        // that would allocate.
        if (scenery_.size() >= 2 * tidied_size_ && scenery_.size() > peak_size_) scenery_.rebuild();
        else scenery_.tidy((scenery_edits_ + edits_per_regrouping - 1) / edits_per_regrouping);
        scenery_edits_ = 0;
        tidied_size_ = scenery_.size();
        peak_size_ = std::max(peak_size_, tidied_size_);
    }

    void begin_broadphase_update() { is_broken_ = true; }

    /// During an update of the broadphase, for every collider that may have entered or left it.
    void set_in_broadphase(std::uint32_t index, bool is_in) {
        if (is_in != (outdated_in_.get(index) != always)) outdated_in_.writable(index) = is_in ? 0 : always;
    }

    /// The broadphase now has every edit, and `size` boxes. Until the next, moves of up to `max_slack` count as small.
    void end_broadphase_update(std::size_t size, T max_slack) {
        is_broken_ = false;
        current_count_ = size;
        displaced_.clear();
        ++period_;
        shift_ = {};
        slack_ = T(0);
        max_slack_ = max_slack;
    }

    /// After this, `translate` allocates nothing.
    void claim_all() {
        scenery_.claim_all();
        displaced_.claim_all();
    }

    /// All colliders have moved by `offset`, and now have no coordinate beyond `furthest`. None may be open.
    void translate(const Vec<N, T>& offset, T furthest, const Colliders& colliders) {
        const auto box_for = [&](std::uint32_t index) {
            return colliders[index].bounds_at(colliders[index].pose, rest_tolerance_);
        };
        scenery_.refit(box_for);
        displaced_.refit(box_for);
        shift_ += offset;
        slack_ += tolerance::length(furthest + math::max_abs(offset) + math::max_abs(shift_));
    }

    void shrink_to_fit() {
        scenery_.rebuild();
        displaced_.rebuild();
        outdated_in_.shrink_to_fit();
    }

private:
    template <class>
    friend struct Stored;

    static constexpr std::uint64_t always = UINT64_MAX;

    BoxTree<N, T> scenery_;
    BoxTree<N, T> displaced_;
    PagedArray<std::uint64_t, always> outdated_in_;  // By collider: the last period in which it left its box in the
                                                     // broadphase, or `always` if it has none.
    std::uint64_t period_ = 1;                       // Counts the updates of the broadphase.
    Vec<N, T> shift_{};  // How far the origin has moved all colliders since the broadphase was updated.
    T slack_{};          // Positive if there is a shift.
    T max_slack_{};
    T rest_tolerance_;
    std::uint32_t open_ = vacant;
    bool is_broken_ = false;
    std::size_t current_count_ = 0;  // The boxes in the broadphase that no settled edit has outdated.
    std::size_t scenery_edits_ = 0;
    std::size_t tidied_size_ = 0;
    std::size_t peak_size_ = 0;
};
GRAZE_ENTRY_POINT(settle_collider);

}  // namespace GRAZE_NAMESPACE::detail
