#pragma once

// The convex parts round a character. A move makes many short casts, so the parts are gathered once, for a region that
// will hold most of them. Where there are too many to keep, each search hands them out in batches.

#include <graze/detail/character/character_scene.hpp>
#include <graze/detail/character/character_shape.hpp>
#include <graze/detail/composite/exposure.hpp>
#include <graze/detail/composite/faces_at.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct NearPart {
    // A constructor keeps GCC from clearing the whole first.
    GRAZE_INLINE NearPart(const Part<N, T>& part, const Aabb<N, T>& bounds, const SeenCollider<N, T>& owner,
                          bool is_in_one_way_layer)
        : box(bounds),
          material(part.label.material != 0 ? part.label.material : owner.material),
          collider(owner.id),
          is_one_way(part.one_way || is_in_one_way_layer),
          is_one_sided(part.adjacency.sides == Sides::Front),
          has_moved(owner.start.has_value()),
          front(is_facet(part.proxy) ? facet_normal(part.proxy) : Vec<N, T>{}),
          solid_side(detail::is_one_way(part) ? one_way_up(part) : Vec<N, T>{}),
          proxy(part.proxy),
          index(part.label.index),
          inner(part.label.inner),
          user(owner.user) {}

    Aabb<N, T> box;
    std::uint32_t material;
    ColliderId collider;
    bool is_one_way;
    bool is_one_sided;
    bool has_moved;
    Vec<N, T> front;       ///< Zero unless it is a facet.
    Vec<N, T> solid_side;  ///< Zero unless it is a one-way tile.
    ConvexProxy<N, T> proxy;
    std::uint32_t index;
    std::uint32_t inner;
    std::uint64_t user;
};

template <int N, Scalar T>
class NearbyParts {
public:
    using V = Vec<N, T>;
    using Batch = std::span<const NearPart<N, T>>;

    /// They take 6 KB of stack in 3D `float`. On a level, about one move in a hundred has more. In 2D fewer are near,
    /// so the wider scalars can give some up to fit the stack of a fiber.
    static constexpr std::size_t capacity = N == 2 && sizeof(T) > sizeof(float) ? 12 : 36;

    /// `halo` is how far beyond a search's box the searches after it are likely to reach.
    NearbyParts(const CharacterScene<N, T>& scene, std::uint64_t one_way_layers, MoveClock since,
                const Aabb<N, T>& halo)
        : scene_(scene), one_way_layers_(one_way_layers), since_(since), halo_(halo) {}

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
        if (gather(search.box, search, use_all, holder)) region_ = search.box;
        else is_crowded_ = true;
    }

    /// For a path that is too long for its bounds to be any guide. `use` returns the fraction that still matters.
    GRAZE_NOINLINE void along(const Aabb<N, T>& box, const V& motion, FunctionRef<T(Batch)> use) {
        gather(box.merged(Aabb<N, T>{box.min + motion, box.max + motion}), detail::along(box, motion, T(1)), use, {});
    }

private:
    /// True if the parts are all kept.
    bool gather(const Aabb<N, T>& box, PartSearch<N, T> search, FunctionRef<T(Batch)> use,
                FunctionRef<void(ColliderId)> holder) {
        region_ = Aabb<N, T>::nothing();
        parts_.clear();
        bool are_kept = true;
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
                    search.limit = use(parts_);
                    parts_.clear();
                    are_kept = false;
                }
                return search.limit;
            });
        });
        use(parts_);
        return are_kept;
    }

    [[nodiscard]] GRAZE_INLINE static Aabb<N, T> bounds_of_part(const ConvexProxy<N, T>& part) {
        if (part.kind != CoreKind::Triangle) return bounds_of(part);
        const Aabb<N, T> box = core_bounds(part).padded(part.radius);
        return {part.origin + box.min, part.origin + box.max};
    }

    const CharacterScene<N, T>& scene_;
    std::uint64_t one_way_layers_;
    MoveClock since_;
    Aabb<N, T> halo_;
    Aabb<N, T> region_ = Aabb<N, T>::nothing();  // All parts in it are kept.
    bool is_crowded_ = false;
    InlineVector<NearPart<N, T>, capacity> parts_;
};

}  // namespace GRAZE_NAMESPACE::detail
