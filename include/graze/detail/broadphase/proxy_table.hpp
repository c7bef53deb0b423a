#pragma once

#include <cstddef>
#include <cstdint>
#include <graze/core/ids.hpp>
#include <graze/detail/broadphase/edit_buffer.hpp>
#include <graze/detail/bvh/box_block.hpp>
#include <graze/detail/core/array.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A broadphase's items are slots of its table, with this bit if the box was inserted or moved in the last update.
inline constexpr std::uint32_t moved_flag = 1U << 30U;

/// A broadphase's ids and user values, and the edits that wait for its next update.
template <int N, Scalar T>
class ProxyTable {
public:
    static constexpr std::size_t max_size = std::size_t{1} << 27U;

    /// The item has `moved_flag` unless the box is removed. The note is where it is stored now; `vacant` if nowhere.
    using Edit = BoxEntry<N, T>;

    explicit ProxyTable(std::pmr::memory_resource* memory) : slots_(memory), edits_(memory) {}

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t slot_count() const { return slots_.size(); }
    [[nodiscard]] GRAZE_INLINE std::uint64_t user(std::uint32_t item) const { return slots_[item & ~moved_flag].user; }
    [[nodiscard]] EditBuffer<N, T>& edits() { return edits_; }
    [[nodiscard]] const EditBuffer<N, T>& edits() const { return edits_; }

    GRAZE_OWN_COPY ProxyId insert(const Aabb<N, T>& box, std::uint64_t user) {
        if (!box.is_valid()) return {};
        if (first_free_ == vacant) {
            if (slots_.size() == max_size) return {};
            first_free_ = static_cast<std::uint32_t>(slots_.size());
            slots_.push_back({});
        }
        const std::uint32_t index = first_free_;
        Slot& slot = slots_[index];
        first_free_ = slot.location;
        slot = {.user = user, .generation = slot.generation + 1, .location = vacant};
        stage(slot, planes_of(box), index | moved_flag);
        ++size_;
        return {index, slot.generation};
    }

    GRAZE_INLINE bool move(ProxyId id, const Aabb<N, T>& box) {
        if (!is_live(id) || !box.is_valid()) return false;
        Slot& slot = slots_[id.index];
        // A box has at most one pending edit, which bounds the edit buffer by the number of slots.
        if (slot.location >= staged) edits_[slot.location - staged].planes = planes_of(box);
        else stage(slot, planes_of(box), id.index | moved_flag);
        return true;
    }

    /// A stored box keeps its slot until the update, because queries still report it.
    GRAZE_OWN_COPY bool remove(ProxyId id) {
        if (!is_live(id)) return false;
        Slot& slot = slots_[id.index];
        // The id is stale from now on, even though the slot lives until the update.
        ++slot.generation;
        --size_;
        if (slot.location < staged) {
            stage(slot, {}, id.index);
        } else if (Edit& edit = edits_[slot.location - staged]; edit.note != vacant) {
            // A pending move becomes a removal.
            edit.item = id.index;
        } else {
            // The box was never stored, so its insertion is cancelled. The last edit moves into the gap.
            slots_[edits_.all().back().item & ~moved_flag].location = slot.location;
            edits_.erase(slot.location - staged);
            release(id.index);
        }
        return true;
    }

    /// Ends an edit that was a removal.
    void release(std::uint32_t index) {
        slots_[index].location = first_free_;
        first_free_ = index;
    }

    /// Records where a box is stored now, which ends its pending insertion or move.
    GRAZE_INLINE void set_position(std::uint32_t item, std::uint32_t position) {
        slots_[item & ~moved_flag].location = position;
    }

    /// Sets the capacity to exactly `count` slots, which must be at least `slot_count()`, and as many edits.
    GRAZE_OWN_COPY void fit(std::size_t count) {
        if (slots_.capacity() > count) slots_.shrink_to_fit();

        slots_.reserve(count);
        edits_.fit(count);
    }

private:
    static constexpr std::uint32_t staged = 1U << 31U;

    struct Slot {
        std::uint64_t user = 0;
        std::uint32_t generation = 0;  ///< Odd while in use.
        std::uint32_t location =
            vacant;  ///< The box's position, or `staged` plus its edit; if free, the next free slot.
    };

    [[nodiscard]] GRAZE_INLINE bool is_live(ProxyId id) const {
        return id.index < slots_.size() && slots_[id.index].generation == id.generation && id.generation % 2 != 0;
    }

    GRAZE_INLINE void stage(Slot& slot, const BoxPlanes<N, T>& planes, std::uint32_t item) {
        const auto index = static_cast<std::uint32_t>(edits_.size());
        edits_.append() = {planes, item, slot.location};
        slot.location = staged + index;
    }

    Array<Slot> slots_;
    EditBuffer<N, T> edits_;
    std::size_t size_ = 0;
    std::uint32_t first_free_ = vacant;
};

}  // namespace GRAZE_NAMESPACE::detail
