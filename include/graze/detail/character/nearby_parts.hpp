#pragma once

// The convex parts round a character. A move makes many short casts, so the parts are gathered once, for a region that
// will hold most of them. Where there are too many to keep, each search hands them out in batches.

#include <graze/detail/character/part_fences.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class NearbyParts {
public:
    using V = Vec<N, T>;
    using Batch = std::span<const NearPart<N, T>>;

    /// They take 6 KB of stack in 3D `float`. On a level, a few moves in a hundred have more. In 2D fewer are near,
    /// so the wider scalars can give some up to fit the stack of a fiber.
    static constexpr std::size_t capacity = N == 2 && sizeof(T) > sizeof(float) ? 12 : 32;

    /// `halo` is how far beyond a search's box the searches after it are likely to reach.
    NearbyParts(const CharacterScene<N, T>& scene, const CharacterShape<N, T>& shape, std::uint64_t one_way_layers,
                MoveClock since, const Aabb<N, T>& halo)
        : scene_(scene), shape_(shape), one_way_layers_(one_way_layers), since_(since), halo_(halo) {}

    /// Hands out at least the parts whose bounds touch `box`. `use` must make no search of its own.
    GRAZE_INLINE void within(const Aabb<N, T>& box, const std::invocable<Batch> auto& use) {
        if (region_.encloses(box)) use(Batch(parts_));
        else around(box, {}, use, {});
    }

    /// The same, from a new search. `holder` is told of each solid that has `probe` inside it.
    GRAZE_NOINLINE void around(const Aabb<N, T>& box, const std::optional<V>& probe, FunctionRef<void(Batch)> use,
                               FunctionRef<void(ColliderId)> holder) {
        PartSearch<N, T> search = overlapping(is_crowded_ ? box : Aabb<N, T>{box.min + halo_.min, box.max + halo_.max});
        search.probe = probe;
        const auto use_all = [&](Batch batch) {
            use(batch);
            return T(0);
        };
        if (gather(search.box, search, box.center(), use_all, holder)) region_ = search.box;
        else is_crowded_ = true;
    }

    /// For a path that is too long for its bounds to be any guide. `use` returns the fraction that still matters.
    GRAZE_NOINLINE void along(const Aabb<N, T>& box, const V& motion, FunctionRef<T(Batch)> use) {
        gather(box.merged(Aabb<N, T>{box.min + motion, box.max + motion}), detail::along(box, motion, T(1)),
               box.center(), use, {});
    }

    /// Those of the batch at hand that the character may come within `gap` of, on its way from a position.
    [[nodiscard]] GRAZE_INLINE PartBits reached(const V& from, const V& motion, T gap) const {
        return fences_.reached(parts_.size(), from, motion, gap);
    }

private:
    /// True if the parts are all kept. The character will be about `center`.
    bool gather(const Aabb<N, T>& box, PartSearch<N, T> search, const V& center, FunctionRef<T(Batch)> use,
                FunctionRef<void(ColliderId)> holder) {
        region_ = Aabb<N, T>::nothing();
        parts_.clear();
        bool are_kept = true;
        const auto hand_out = [&] {
            fences_.build(parts_, shape_, center - shape_.box.center());
            return use(parts_);
        };
        scene_.for_each_near(box, since_, [&](const SeenCollider<N, T>& collider) {
            const ShapeProxy<N, T> shape = collider.proxy();
            const bool is_one_way = (collider.layers & one_way_layers_) != 0;
            search_parts(shape, search, [&](const Part<N, T>& part) {
                if (part.interior) {
                    if (holder && !is_one_way) holder(collider.id);
                    return search.limit;
                }
                const Aabb<N, T> bounds = bounds_of_part(part.proxy);
                if (!bounds.intersects(box)) return search.limit;
                parts_.emplace_back(part, bounds, collider, is_one_way);
                // What a part points to may last only as long as this call.
                if (parts_.full() || (part.proxy.data != nullptr && !shape.is_convex())) {
                    search.limit = hand_out();
                    parts_.clear();
                    are_kept = false;
                }
                return search.limit;
            });
        });
        hand_out();
        return are_kept;
    }

    [[nodiscard]] GRAZE_INLINE static Aabb<N, T> bounds_of_part(const ConvexProxy<N, T>& part) {
        if (part.kind != CoreKind::Triangle) return bounds_of(part);
        const Aabb<N, T> box = core_bounds(part).padded(part.radius);
        return {part.origin + box.min, part.origin + box.max};
    }

    const CharacterScene<N, T>& scene_;
    const CharacterShape<N, T>& shape_;
    std::uint64_t one_way_layers_;
    MoveClock since_;
    Aabb<N, T> halo_;
    Aabb<N, T> region_ = Aabb<N, T>::nothing();  // All parts in it are kept.
    bool is_crowded_ = false;
    InlineVector<NearPart<N, T>, capacity> parts_;
    PartFences<N, T> fences_;
};

}  // namespace GRAZE_NAMESPACE::detail
