#pragma once

#include <algorithm>
#include <graze/core/result.hpp>
#include <graze/detail/core/paged_array.hpp>
#include <graze/detail/math/branchless.hpp>
#include <graze/detail/world/collider_errors.hpp>
#include <graze/detail/world/collider_index.hpp>
#include <graze/detail/world/journal.hpp>
#include <graze/detail/world/recent_moves.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The colliders of a world, and which of them were edited since its last update.
///
/// Copies share what neither has changed, so a reference to a collider lasts only until the next edit or update. An
/// edit allocates before it changes anything: if the memory resource throws, a collider may count as edited, and no
/// more.
template <int N, Scalar T>
class ColliderTable {
public:
    static constexpr std::size_t max_size = std::size_t{1} << 26U;

    GRAZE_OWN_COPY explicit ColliderTable(const WorldOptions<T>& options)
        : colliders_(options.memory),
          activity_(options.memory),
          edited_(options.memory),
          start_poses_(options.memory),
          settled_poses_(options.memory),
          free_slots_(options.memory),
          journal_(options.memory),
          recent_moves_(options.memory),
          index_(options.rest_tolerance, options.memory),
          rest_tolerance_(options.rest_tolerance) {
        GRAZE_ASSERT(options.rest_tolerance >= T(0), "a rest tolerance must not be negative");
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t slot_count() const { return slot_count_; }
    [[nodiscard]] std::pmr::memory_resource* memory() const { return colliders_.memory(); }
    [[nodiscard]] T rest_tolerance() const { return rest_tolerance_; }
    [[nodiscard]] Journal<N, T>& journal() { return journal_; }
    [[nodiscard]] const RecentMoves<N, T>& recent_moves() const { return recent_moves_; }
    [[nodiscard]] const Journal<N, T>& journal() const { return journal_; }
    [[nodiscard]] ColliderIndex<N, T>& index() { return index_; }
    [[nodiscard]] const ColliderIndex<N, T>& index() const { return index_; }
    [[nodiscard]] bool has_continuous() const { return continuous_count_ > 0; }

    GRAZE_INLINE const Collider<N, T>& operator[](std::size_t index) const { return colliders_[index]; }

    /// For changes that leave its box in the broadphase right, and of which no update need learn. Others go through
    /// `edit`. It may allocate.
    GRAZE_INLINE Collider<N, T>& writable(std::size_t index) { return colliders_.writable(index); }

    [[nodiscard]] GRAZE_OWN_COPY ColliderId id_of(std::uint32_t index) const {
        return {index, colliders_[index].generation};
    }

    [[nodiscard]] GRAZE_INLINE bool has(ColliderId id) const {
        return id.index < slot_count_ && colliders_[id.index].generation == id.generation && colliders_[id.index].alive;
    }

    /// The edited colliders, in the order of their first edits. A collider's place there is its rank.
    [[nodiscard]] std::span<const std::uint32_t> edited() const { return edited_; }

    [[nodiscard]] GRAZE_INLINE bool is_edited(std::size_t index) const { return activity_[index].rank != no_index; }

    /// How far the collider may have moved since the last update that found it edited, rounding included.
    [[nodiscard]] GRAZE_INLINE T drift(std::size_t index) const { return activity_[index].drift; }

    /// The last update in which the collider was edited, or lost a contact.
    [[nodiscard]] GRAZE_INLINE std::uint32_t last_active(std::size_t index) const {
        return activity_[index].last_active;
    }

    /// It may allocate.
    void note_active(std::size_t index, std::uint32_t update) { activity_.writable(index).last_active = update; }

    /// Where the collider's path to its pose began. Start poses are kept only while some collider is continuous.
    [[nodiscard]] const Pose<N, T>& start_pose(std::size_t index) const {
        const Collider<N, T>& collider = colliders_[index];
        return activity_[index].rank < start_poses_.size() ? start_poses_[activity_[index].rank] : collider.pose;
    }

    /// Its pose at the last update, if it has not moved since or its last move was a solver's slight one; else null.
    [[nodiscard]] GRAZE_INLINE const Pose<N, T>* pose_before_settling(std::uint32_t index) const {
        return drift(index) == T(0) ? &colliders_[index].pose : recent_moves_.slight_start_of(index);
    }

    /// The collider's bounds without its path: those of the last update, unless it has been edited since.
    [[nodiscard]] GRAZE_OWN_COPY Aabb<N, T> resting_bounds(std::size_t index) const {
        const Collider<N, T>& collider = colliders_[index];
        const bool may_have_strayed = rest_tolerance_ > T(0) && !is_edited(index);
        return collider.bounds_at(may_have_strayed ? settled_poses_[index] : collider.pose, rest_tolerance_);
    }

    /// `number` is the collider's place in a batch.
    [[nodiscard]] GRAZE_OWN_COPY static std::optional<Error> find_error(const AnyShape<N, T>& shape,
                                                                        const ColliderOptions<N, T>& options,
                                                                        std::size_t number) {
        return find_collider_error(shape, options, number);
    }

    [[nodiscard]] bool has_snapshots() const { return colliders_.has_copies(); }

    [[nodiscard]] bool has_capacity_for(std::size_t count) const {
        return slot_count_ - free_slots_.size() + count <= max_size;
    }

    /// Adds all, or none if the memory resource throws. Their ids go to `ids`, unless that is empty.
    template <class Definition>
    void add(std::span<const Definition> batch, std::span<ColliderId> ids) {
        settle();
        edited_.reserve_more(batch.size());
        const auto is_continuous = [](const Definition& one) { return one.options.continuous; };
        if (has_continuous() || std::any_of(batch.begin(), batch.end(), is_continuous))
            start_poses_.reserve_more(edited_.size() - start_poses_.size() + batch.size());

        Drafts drafts(*this);
        for (const Definition& definition : batch) drafts.add(definition.shape, definition.options);
        drafts.keep();
        for (std::size_t i = 0; i < batch.size(); ++i) {
            const ColliderId id = bring_to_life();
            if (!ids.empty()) ids[i] = id;
        }
    }

    /// The record stays until the end of the next update, so that its contacts can end with its id and user value.
    void remove(std::uint32_t index) {
        Collider<N, T>& collider = edit(index);
        collider.alive = false;
        ++removal_count_;
        collider.shape = {};
        continuous_count_ -= collider.continuous ? 1 : 0;
        --size_;
    }

    /// Moves all, or none if the memory resource throws.
    void translate(const Vec<N, T> offset) {
        settle();
        index_.claim_all();
        for (std::uint32_t index = 0; index < slot_count_; ++index) {
            if (!writable(index).alive) continue;
            retest(index);
            recent_moves_.claim(index);
        }
        T furthest(0);
        for (std::uint32_t index = 0; index < slot_count_; ++index) {
            if (!colliders_[index].alive) continue;
            Vec<N, T>& position = writable(index).pose.position;
            position += offset;
            furthest = math::max(furthest, math::max_abs(position));
        }
        for (Pose<N, T>& start : start_poses_) start.position += offset;
        recent_moves_.translate(offset, colliders_, slot_count_);
        journal_.translate(offset);
        index_.translate(offset, furthest, colliders_);
    }

    /// Gives a start pose to each edited collider that has none.
    GRAZE_OWN_COPY void keep_start_poses() {
        for (std::size_t rank = start_poses_.size(); rank < edited_.size(); ++rank)
            start_poses_.push_back(colliders_[edited_[rank]].pose);
    }

    /// If it is the first to be continuous, `keep_start_poses` must come just before.
    void set_continuous(std::uint32_t index, bool continuous) {
        continuous_count_ -= colliders_[index].continuous ? 1 : 0;
        continuous_count_ += continuous ? 1 : 0;
        writable(index).continuous = continuous;
    }

    /// Has the next update test the pairs of a collider that has not changed.
    GRAZE_OWN_COPY void retest(std::uint32_t index) { mark_edited(index).drift = max_separation<T>; }

    /// Has the next update look at the collider afresh. The caller may change it in any way, until another is edited.
    GRAZE_OWN_COPY Collider<N, T>& invalidate(std::uint32_t index) {
        Collider<N, T>& collider = writable(index);
        retest(index);
        index_.open(index, colliders_);
        return collider;
    }

    /// Notes an edit that is about to be made, and that may change anything.
    GRAZE_OWN_COPY Collider<N, T>& edit(std::uint32_t index) {
        Collider<N, T>& collider = invalidate(index);
        recent_moves_.claim(index);
        if (journal_.is_kept()) journal_.note_edit(index, collider.pose);
        return collider;
    }

    /// Notes that the collider did not travel to the pose that it has. Its path starts there.
    GRAZE_OWN_COPY void restart(std::uint32_t index) {
        const Collider<N, T>& collider = invalidate(index);
        recent_moves_.forget(index);
        if (activity_[index].rank < start_poses_.size()) start_poses_[activity_[index].rank] = collider.pose;
        if (journal_.is_kept()) journal_.note(index, collider.pose) = {index, collider.pose, true, true};
    }

    /// Takes the collider through a seam or a portal, together with its path so far. That is no move.
    GRAZE_OWN_COPY void carry(std::uint32_t index, const Pose<N, T>& frame) {
        Collider<N, T>& collider = invalidate(index);
        recent_moves_.claim(index);
        recent_moves_.carry(index, frame);
        journal_.carry(index, frame);
        if (const std::uint32_t rank = activity_[index].rank; rank < start_poses_.size())
            start_poses_[rank] = carried(frame, start_poses_[rank]);
        collider.pose = carried(frame, collider.pose);
    }

    void reshape(std::uint32_t index, const AnyShape<N, T>& shape) {
        Collider<N, T>& collider = edit(index);
        collider.shape = shape;
        collider.follow_shape();
        if (journal_.is_kept()) journal_.note(index, colliders_[index].pose).has_jumped = true;
    }

    GRAZE_INLINE void begin_step() { recent_moves_.begin_step(); }

    /// For the solver, which has tested the path itself.
    GRAZE_INLINE void move_body(std::uint32_t index, const Pose<N, T>& pose, T look_ahead) {
        Collider<N, T>& collider = colliders_.rewritable(index);
        Activity& activity = mark_edited(index);
        const T step = step_to(collider, pose);
        const T drift = activity.drift + branchless::max(look_ahead - collider.look_ahead, T(0)) + step;
        const bool is_slight =
            look_ahead != T(0) && !(collider.bounding_radius > T(0) && step * T(64) > collider.bounding_radius);
        recent_moves_.reserve(index);
        if (collider.sensor) look_ahead = T(0);
        index_.note_move(index, collider, drift - look_ahead, colliders_);
        if (!collider.sensor && activity.rank < start_poses_.size()) start_poses_[activity.rank] = pose;
        recent_moves_.note(index, collider, pose, step, is_slight ? MoveKind::Slight : MoveKind::Solved);
        // Only the last move is remembered, so a second must use up the allowance of any manifold that is kept.
        activity.drift = activity.drift > T(0) ? drift + collider.bounding_radius * max_kept_drift<T> : drift;
        collider.look_ahead = look_ahead;
        collider.pose = pose;
    }

    /// A pose that changes nothing, or nothing beyond the rest tolerance, is no edit. It is taken by value, since it
    /// may lie in a page that this call leaves to a snapshot.
    GRAZE_INLINE void move(std::uint32_t index, const Pose<N, T> pose) {
        if (colliders_[index].pose == pose) return;
        Collider<N, T>& collider = colliders_.rewritable(index);
        const bool is_edit = rest_tolerance_ == T(0) || !is_at_rest(index, pose);
        Activity& activity = is_edit ? mark_edited(index) : activity_.writable(index);
        const T step = step_to(collider, pose);
        const T drift = activity.drift + step;
        recent_moves_.reserve(index);
        if (is_edit) index_.note_move(index, collider, drift - collider.look_ahead, colliders_);
        if (journal_.is_kept()) journal_.note_edit(index, collider.pose);
        recent_moves_.note(index, collider, pose, step, MoveKind::Set);
        activity.drift = drift;
        collider.pose = pose;
    }

    /// The same, but false for a stale id or a bad pose.
    GRAZE_INLINE bool try_move(ColliderId id, const Pose<N, T>& pose) {
        if (!has(id) || !is_usable(pose)) return false;
        move(id.index, pose);
        return true;
    }

    /// Brings the index up to date with the latest edit.
    void settle() { index_.settle(colliders_); }

    /// Allocates what `finish_update` needs.
    GRAZE_OWN_COPY void prepare_update() {
        if (activity_.has_copies()) activity_.claim(edited_);
        if (rest_tolerance_ > T(0)) settled_poses_.claim(edited_);
        if (removal_count_ > 0) colliders_.claim(edited_);
        free_slots_.reserve_more(removal_count_);
    }

    void finish_update(std::uint32_t update) {
        for (const std::uint32_t index : edited_) activity_.claimed(index) = {.last_active = update};
        if (rest_tolerance_ > T(0)) {
            for (const std::uint32_t index : edited_) settled_poses_.claimed(index) = colliders_[index].pose;
        }
        for (const std::uint32_t index : removal_count_ > 0 ? edited() : edited().first(0)) {
            // A slot whose generations have run out is retired.
            if (!colliders_[index].alive && ++colliders_.claimed(index).generation != 0) free_slots_.push_back(index);
        }
        removal_count_ = 0;
        recent_moves_.turn_page();
        edited_.clear();
        start_poses_.clear();
    }

    /// The slots of removed colliders stay, since they hold the generations that keep old ids stale.
    void shrink_to_fit() {
        colliders_.shrink_to_fit();
        activity_.shrink_to_fit();
        edited_.shrink_to_fit();
        start_poses_.shrink_to_fit();
        settled_poses_.shrink_to_fit();
        free_slots_.shrink_to_fit();
        recent_moves_.shrink_to_fit(colliders_);
        index_.shrink_to_fit();
    }

private:
    template <class>
    friend struct Stored;

    /// What every update reads or writes of a collider, kept close together.
    struct Activity {
        T drift{};
        std::uint32_t rank = no_index;
        std::uint32_t last_active = 0;
    };

    /// Colliders that are written into the next free slots and indexed, but not yet alive. That does all the allocating
    /// of adding them. They are withdrawn unless they are kept.
    class Drafts {
    public:
        explicit Drafts(ColliderTable& table) : table_(&table) {}
        Drafts(const Drafts&) = delete;
        Drafts& operator=(const Drafts&) = delete;

        ~Drafts() {
            while (count_ > 0) {
                const std::uint32_t index = table_->free_slot(--count_);
                table_->index_.withdraw(index);
                table_->writable(index).shape = {};
            }
        }

        void add(const AnyShape<N, T>& shape, const ColliderOptions<N, T>& options) {
            const std::uint32_t index = table_->free_slot(count_);
            Collider<N, T>& collider = table_->writable(index);
            ++count_;
            table_->activity_.writable(index);
            if (table_->journal_.is_kept()) table_->journal_.reserve(index, count_);
            table_->recent_moves_.forget(index);
            if (options.motion != Motion::Static) table_->recent_moves_.reserve(index);
            collider.define(shape, options);
            if (collider.enabled) table_->index_.add(index, collider);
        }

        void keep() { count_ = 0; }

    private:
        ColliderTable* table_;
        std::size_t count_ = 0;
    };

    /// The slot that a collider will get if `earlier` others are added before it.
    [[nodiscard]] std::uint32_t free_slot(std::size_t earlier) const {
        if (earlier < free_slots_.size()) return free_slots_[free_slots_.size() - 1 - earlier];
        return static_cast<std::uint32_t>(slot_count_ + earlier - free_slots_.size());
    }

    /// Adds the draft in the next free slot.
    ColliderId bring_to_life() {
        const std::uint32_t index = free_slot(0);
        if (free_slots_.empty()) ++slot_count_;
        else free_slots_.pop_back();
        Collider<N, T>& collider = writable(index);
        collider.alive = true;
        ++size_;
        if (collider.continuous && continuous_count_++ == 0) keep_start_poses();
        retest(index);
        if (journal_.is_kept()) journal_.note(index, collider.pose) = {index, collider.pose, true, true};
        return id_of(index);
    }

    /// What a move to `pose` adds to the drift.
    [[nodiscard]] GRAZE_INLINE static T step_to(const Collider<N, T>& collider, const Pose<N, T>& pose) {
        const T travel = collider.travel(collider.pose, pose);
        return travel + tolerance::length(travel + collider.bounding_radius);
    }

    GRAZE_INLINE Activity& mark_edited(std::uint32_t index) {
        Activity& activity = activity_.rewritable(index);
        if (activity.rank != no_index) return activity;
        if (has_continuous()) start_poses_.reserve_more(1);
        edited_.push_back(index);
        if (has_continuous()) start_poses_.push_back(colliders_[index].pose);
        activity.rank = static_cast<std::uint32_t>(edited_.size() - 1);
        return activity;
    }

    [[nodiscard]] bool is_at_rest(std::uint32_t index, const Pose<N, T>& pose) const {
        const Collider<N, T>& collider = colliders_[index];
        return !is_edited(index) && collider.travel(settled_poses_[index], pose) <= rest_tolerance_;
    }

    PagedArray<Collider<N, T>> colliders_;
    PagedArray<Activity> activity_;
    Array<std::uint32_t> edited_;
    Array<Pose<N, T>> start_poses_;         // By rank.
    PagedArray<Pose<N, T>> settled_poses_;  // By index, with a rest tolerance: the poses that the contacts are of.
    Array<std::uint32_t> free_slots_;
    Journal<N, T> journal_;
    RecentMoves<N, T> recent_moves_;
    ColliderIndex<N, T> index_;
    std::size_t slot_count_ = 0;
    std::size_t size_ = 0;
    std::size_t removal_count_ = 0;  // Since the last update.
    std::size_t continuous_count_ = 0;
    T rest_tolerance_;
};

}  // namespace GRAZE_NAMESPACE::detail
