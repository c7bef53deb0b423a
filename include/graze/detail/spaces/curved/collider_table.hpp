#pragma once

// The colliders of a curved world. Their boxes lie in the tree that holds the scenery of a flat one, which takes each
// edit at once, so queries need not wait for an update.

#include <graze/detail/bvh/box_tree.hpp>
#include <graze/spaces/curved/bounds.hpp>
#include <graze/spaces/curved/collider.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Curvature K, Scalar T>
class CurvedColliders {
public:
    using Shape = CurvedAnyShape<K, T>;
    using Options = CurvedColliderOptions<K, T>;
    using Box = typename CurvedSpace<K, T>::Bounds;

    struct Collider {   // NOLINT(bugprone-exception-escape): no alternative of the variant throws
        Shape shape{};  ///< Around the origin.
        Options options{};
        Box box{};
        std::uint32_t generation = 0;
        bool is_alive = false;
        bool is_edited = false;
        bool was_added = false;  ///< Its slot is not among the free ones.

        [[nodiscard]] bool is_present() const { return is_alive && options.enabled; }

        /// Calls `use` with the shape at its pose.
        decltype(auto) with_placed(const auto& use) const {
            return std::visit([&](const CurvedShape auto& own) { return use(placed(own, options.pose)); }, shape);
        }
    };

    explicit CurvedColliders(std::pmr::memory_resource* memory)
        : colliders_(memory), free_slots_(memory), edited_(memory), tree_(memory) {}

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::uint32_t slot_count() const { return static_cast<std::uint32_t>(colliders_.size()); }
    [[nodiscard]] const Collider& operator[](std::uint32_t index) const { return colliders_[index]; }
    [[nodiscard]] ColliderId id_of(std::uint32_t index) const { return {index, colliders_[index].generation}; }
    [[nodiscard]] std::span<const std::uint32_t> edited() const { return edited_; }

    [[nodiscard]] bool has(ColliderId id) const {
        return id.index < colliders_.size() && colliders_[id.index].is_alive && id_of(id.index) == id;
    }

    Result<ColliderId> add(const Shape& shape, const Options& options) {
        Collider fresh{shape, options};
        if (const std::optional<Error> error = find_box(fresh)) return *error;
        if (free_slots_.empty()) {
            if (slot_count() == max_bvh_items) return Error(ErrorCode::TooLarge, "the world is full");
            free_slots_.reserve_more(1);
            colliders_.push_back({});
            free_slots_.push_back(slot_count() - 1);
        }
        const std::uint32_t index = free_slots_.back();
        write(index, fresh);
        free_slots_.pop_back();
        ++size_;
        return id_of(index);
    }

    /// False, with nothing changed, for a stale id or if `change` leaves a collider that `add` would refuse.
    bool edit(ColliderId id, const std::invocable<Collider&> auto& change) {
        if (!has(id)) return false;
        Collider edited = colliders_[id.index];
        change(edited);
        if (find_box(edited)) return false;
        write(id.index, edited);
        return true;
    }

    /// Its slot is free after the next update, which must first end its contacts.
    bool remove(ColliderId id) {
        if (!has(id)) return false;
        mark_edited(id.index);
        tree_.erase(id.index);
        colliders_[id.index].is_alive = false;
        --size_;
        return true;
    }

    /// Those that are enabled and whose boxes touch `box`, in any order.
    void for_each_near(const Box& box, const std::invocable<std::uint32_t> auto& visit) const {
        if (!box.is_valid()) return;
        tree_.overlap(box, [&](std::uint32_t index) { return visit(index), true; });
    }

    /// Allocates what `finish_update` needs.
    void prepare_update() {
        constexpr std::size_t edits_per_regrouping = 32;
        tree_.tidy((edited_.size() + edits_per_regrouping - 1) / edits_per_regrouping);
        free_slots_.reserve_more(edited_.size());
    }

    void finish_update() {
        for (const std::uint32_t index : edited_) {
            Collider& collider = colliders_[index];
            collider.is_edited = false;
            // A slot whose generations have run out is retired.
            if (collider.was_added && !collider.is_alive && ++collider.generation != 0) free_slots_.push_back(index);
            collider.was_added = collider.is_alive;
        }
        edited_.clear();
    }

private:
    [[nodiscard]] static std::optional<Error> find_box(Collider& collider) {
        const Options& options = collider.options;
        if (!CurvedSpace<K, T>::contains(options.pose.position) || !math::is_finite(options.pose.heading))
            return Error(ErrorCode::OutOfRange, "the pose is NaN, off the surface, or beyond max_distance");
        if (!(options.margin >= T(0) && options.margin <= CurvedSpace<K, T>::max_radius))
            return Error(ErrorCode::BadArgument, "the margin is not from 0 to max_radius");
        const auto find_error = [](const CurvedShape auto& shape) {
            const auto checked = validated(shape);
            return checked ? std::nullopt : std::optional(checked.error());
        };
        if (const std::optional<Error> error = std::visit(find_error, collider.shape)) return error;
        return collider.with_placed([&](const CurvedShape auto& shape) {
            collider.box = bounds(shape, options.margin);
            return collider.box.is_valid() ? std::nullopt : find_error(shape);
        });
    }

    void mark_edited(std::uint32_t index) {
        if (!colliders_[index].is_edited) edited_.push_back(index);
        colliders_[index].is_edited = true;
    }

    void write(std::uint32_t index, const Collider& given) {
        mark_edited(index);
        tree_.put(index, given.options.enabled ? given.box : Box::nothing());
        colliders_[index] = {given.shape, given.options, given.box, colliders_[index].generation, true, true, true};
    }

    Array<Collider> colliders_;
    Array<std::uint32_t> free_slots_;
    Array<std::uint32_t> edited_;
    BoxTree<K == Curvature::Spherical ? 3 : 2, T> tree_;
    std::size_t size_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
