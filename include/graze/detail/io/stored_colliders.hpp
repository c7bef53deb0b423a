#pragma once

// A world's colliders as bytes, with the edits that its next update, step and character moves have yet to see. The
// trees that find them are not stored, since no result depends on their shape.

#include <graze/detail/io/stored_values.hpp>
#include <graze/detail/world/collider_table.hpp>

namespace GRAZE_NAMESPACE::detail {

/// An item of a paged array that is transferred if `is_used`, and otherwise stays blank.
template <Bytes Stream, class Pages>
void transfer_if_used(Stream& bytes, Pages& pages, std::size_t index, bool is_used, const auto& transfer_item) {
    bytes(is_used);
    if (!is_used) return;
    if constexpr (Stream::is_reading) transfer_item(pages.writable(index));
    else transfer_item(pages[index]);
}

/// Transfers a shape, as a `ShapeWriter` or a `ShapeReader` does.
template <class F, int N, class T>
concept ShapeTransfer = std::invocable<F&, AnyShape<N, T>&>;

template <int N, Scalar T>
struct Stored<Collider<N, T>> {
    template <Bytes Stream>
    static void transfer(Stream& bytes, auto& collider, ShapeTransfer<N, T> auto& shapes) {
        std::uint32_t generation = collider.generation;
        std::array<bool, 5> flags{collider.alive, collider.enabled, collider.is_static, collider.sensor,
                                  collider.continuous};
        bytes(generation, flags, collider.pose, collider.margin, collider.look_ahead, collider.material, collider.body,
              collider.layers, collider.mask, collider.user);
        if (flags[0]) shapes(collider.shape);
        if constexpr (Stream::is_reading) {
            constexpr std::uint32_t generation_mask = (1U << 24U) - 1;
            collider.generation = generation & generation_mask;
            collider.alive = flags[0];
            collider.enabled = flags[1];
            collider.is_static = flags[2];
            collider.sensor = flags[3];
            collider.continuous = flags[4];
            bytes.verify_that([&] { return generation <= generation_mask && is_sound(collider); },
                              "the bytes are damaged: a collider makes no sense");
            if (bytes.is_good()) collider.follow_shape();
        }
    }

private:
    [[nodiscard]] static bool is_sound(const Collider<N, T>& collider) {
        return is_sound_pose(collider.pose) && collider.look_ahead >= T(0) &&
               !ColliderTable<N, T>::find_error(collider.shape, {.pose = collider.pose, .margin = collider.margin}, 0);
    }
};

template <int N, Scalar T>
struct Stored<Journal<N, T>> {
    template <Bytes Stream>
    static void transfer(Stream& bytes, auto& journal, std::size_t slot_count) {
        bytes(journal.is_kept_, journal.has_shifted_);
        std::uint32_t place = 0;
        transfer_list(bytes, journal.rises_, [&](auto& rise) {
            bytes(rise.ground, rise.carried, rise.next);
            bytes.require(rise.next == no_index || rise.next < place, damaged);
            ++place;
        });
        place = 0;
        transfer_list(bytes, journal.entries_, [&](auto& entry) {
            bytes(entry.index, entry.start, entry.is_edited, entry.has_jumped, entry.is_reshaped, entry.is_collided,
                  entry.first_rise);
            if constexpr (Stream::is_reading) {
                bytes.require(entry.index < slot_count && journal.find(entry.index) == nullptr &&
                                  is_sound_pose(entry.start) &&
                                  (entry.first_rise == no_index || entry.first_rise < journal.rises_.size()),
                              damaged);
                if (bytes.is_good()) journal.places_.writable(entry.index) = place++;
            }
        });
    }

private:
    static constexpr const char* damaged = "the bytes are damaged: the edits since the last step make no sense";
};

template <int N, Scalar T>
struct Stored<RecentMoves<N, T>> {
    static void transfer(Bytes auto& bytes, auto& moves, const PagedArray<Collider<N, T>>& colliders,
                         std::size_t slot_count) {
        bytes(moves.clock_, moves.update_clocks_[0], moves.update_clocks_[1], moves.step_clock_);
        bytes(moves.longest_slight_[0], moves.longest_slight_[1]);
        for (auto& frame : moves.frames_) {
            bytes(frame.longest_unlisted, frame.last_time);
            transfer_list(bytes, frame.leaps, [&](auto& leap) { bytes(leap.bounds, leap.length, leap.time); });
        }
        for (std::size_t index = 0; index < slot_count && bytes.is_good(); ++index) {
            transfer_if_used(bytes, moves.moves_, index, colliders[index].alive && moves.moves_.get(index).time != 0,
                             [&](auto& move) {
                                 bytes(move.start, move.time, move.kind);
                                 bytes.require(is_sound_pose(move.start),
                                               "the bytes are damaged: a pose makes no sense");
                             });
        }
    }
};

template <int N, Scalar T>
struct Stored<ColliderTable<N, T>> {
    using Table = ColliderTable<N, T>;

    /// A reader's table must be new, and have the rest tolerance of the writer's.
    template <Bytes Stream>
    static void transfer(Stream& bytes, auto& table, ShapeTransfer<N, T> auto& shapes) {
        const std::uint32_t count = bytes.count(table.slot_count_);
        bytes.require(count <= Table::max_size, damaged);
        for (std::uint32_t index = 0; index < count && bytes.is_good(); ++index)
            transfer_slot(bytes, table, index, shapes);
        bytes(table.edited_, table.start_poses_, table.free_slots_);
        Stored<Journal<N, T>>::transfer(bytes, table.journal_, count);
        Stored<RecentMoves<N, T>>::transfer(bytes, table.recent_moves_, table.colliders_, count);
        if constexpr (Stream::is_reading) {
            table.slot_count_ = count;
            bytes.verify_that([&] { return rank_edits(table) && has_sound_free_slots(table); }, damaged);
            if (bytes.is_good()) index_scenery(table);
        }
    }

private:
    static constexpr const char* damaged = "the bytes are damaged: the list of colliders makes no sense";

    template <Bytes Stream>
    static void transfer_slot(Stream& bytes, auto& table, std::uint32_t index, auto& shapes) {
        const auto item = [&](auto& pages) -> auto& {
            if constexpr (Stream::is_reading) return pages.writable(index);
            else return pages[index];
        };
        auto& collider = item(table.colliders_);
        Stored<Collider<N, T>>::transfer(bytes, collider, shapes);
        auto& activity = item(table.activity_);
        bytes(activity.drift, activity.last_active);
        bytes.require(activity.drift >= T(0), damaged);
        Pose<N, T> settled = table.settled_poses_.get(index);
        if (table.rest_tolerance_ > T(0)) bytes(settled);
        if constexpr (Stream::is_reading) {
            bytes.require(is_sound_pose(settled), damaged);
            if (table.rest_tolerance_ > T(0)) table.settled_poses_.writable(index) = settled;
            table.size_ += collider.alive ? 1 : 0;
            table.continuous_count_ += collider.alive && collider.continuous ? 1 : 0;
        }
    }

    [[nodiscard]] static bool rank_edits(Table& table) {
        for (std::uint32_t rank = 0; rank < table.edited_.size(); ++rank) {
            const std::uint32_t index = table.edited_[rank];
            if (index >= table.slot_count_ || table.is_edited(index)) return false;
            table.activity_.writable(index).rank = rank;
            table.removal_count_ += table[index].alive ? 0U : 1U;
        }
        const Array<Pose<N, T>>& starts = table.start_poses_;
        return starts.size() <= table.edited_.size() &&
               (!table.has_continuous() || starts.size() == table.edited_.size()) &&
               std::all_of(starts.begin(), starts.end(), is_sound_pose<N, T>);
    }

    [[nodiscard]] static bool has_sound_free_slots(const Table& table) {
        Array<bool> is_free(table.slot_count_, false, table.memory());
        return std::all_of(table.free_slots_.begin(), table.free_slots_.end(), [&](std::uint32_t index) {
            return index < table.slot_count_ && !table[index].alive && !table.is_edited(index) &&
                   !std::exchange(is_free[index], true);
        });
    }

    static void index_scenery(Table& table) {
        for (std::uint32_t index = 0; index < table.slot_count_; ++index) {
            if (table[index].is_present() && table[index].is_scenery())
                table.index_.widen_scenery(index, table.resting_bounds(index));
        }
        table.index_.tidied_size_ = table.index_.peak_size_ = table.index_.scenery().size();
    }
};

}  // namespace GRAZE_NAMESPACE::detail
