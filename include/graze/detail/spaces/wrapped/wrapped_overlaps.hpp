#pragma once

// What a shape, a point or a box meets in a wrapped world where it stands.

#include <graze/detail/spaces/wrapped/wrapped_view.hpp>
#include <graze/detail/world/scene_overlaps.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class WrappedOverlaps {
public:
    using V = Vec<N, T>;
    using Box = Aabb<N, T>;

    explicit WrappedOverlaps(const WrappedView<N, T>& view) : view_(view), scene_(view.scene) {}

    void overlap(const ShapeProxy<N, T>& proxy, FunctionRef<bool(ColliderId)> visit) const {
        const std::optional<V> shift = view_.shift_into_cell(proxy);
        if (!shift) return;
        const ShapeProxy<N, T> probe = moved(proxy, Pose<N, T>{*shift});
        const auto gather = [&](const auto& offer) {
            view_.within(with_tolerance(bounds_of(probe)), [&](std::uint32_t index, const ShapeProxy<N, T>& target) {
                if (proxies_overlap(probe, target, {})) offer(scene_.colliders.id_of(index));
            });
        };
        visit_each_once<ColliderId>(gather, visit);
    }

    void containing(const V& point, FunctionRef<bool(ColliderId)> visit) const {
        if (!math::is_within(point, max_coordinate<T>)) return;
        const V inside = view_.wrapping().wrap(point);
        const auto gather = [&](const auto& offer) {
            for_each_offset(with_tolerance(Box{inside, inside}), [&](const V& offset) {
                scene_containing<N, T>(scene_, inside - offset, [&](ColliderId id) {
                    offer(id);
                    return true;
                });
            });
        };
        visit_each_once<ColliderId>(gather, visit);
    }

    void overlapping_parts(const ShapeProxy<N, T>& proxy,
                           FunctionRef<bool(ColliderId, std::uint32_t, std::uint32_t)> visit) const {
        const std::optional<V> shift = view_.shift_into_cell(proxy);
        if (!shift) return;
        using Key = std::tuple<ColliderId, std::uint32_t, std::uint32_t>;
        const auto gather = [&](const auto& offer) {
            for_each_offset(with_tolerance(bounds_of(moved(proxy, Pose<N, T>{*shift}))), [&](const V& offset) {
                scene_overlapping_parts<N, T>(scene_, moved(proxy, Pose<N, T>{*shift - offset}),
                                              [&](ColliderId id, std::uint32_t part, std::uint32_t material) {
                                                  offer({id, part, material});
                                                  return true;
                                              });
            });
        };
        visit_each_once<Key>(gather, [&](const Key& key) { return std::apply(visit, key); });
    }

    /// All copies of static colliders count as the parts of one shape, so the seam makes no ghost contacts.
    void contacts(const ShapeProxy<N, T>& given, T margin,
                  FunctionRef<bool(ColliderId, const Manifold<N, T>&)> visit) const {
        const std::optional<V> shift = view_.shift_into_cell(given);
        if (!shift || !math::is_within(margin, max_coordinate<T>) || margin < T(0)) return;
        const ShapeProxy<N, T> proxy = moved(given, Pose<N, T>{*shift});
        bool goes_on = true;
        const auto hand_out = [&](std::uint32_t index, Manifold<N, T> manifold) {
            fill_materials(manifold, 0, scene_.colliders[index].material);
            translate_points(manifold, -*shift);
            return goes_on = visit(scene_.colliders.id_of(index), manifold);
        };
        view_.within(
            with_tolerance(bounds_of(proxy), margin), [&](std::uint32_t index, const ShapeProxy<N, T>& target) {
                if (!goes_on || scene_.colliders[index].is_scenery()) return;
                for_each_proxy_manifold<N, T>(
                    proxy, target, {margin}, [&](const Manifold<N, T>& manifold) { return hand_out(index, manifold); });
            });
        if (!goes_on) return;
        const CompositeProxy<N, T> scenery{.shape = &view_, .ops = &scenery_ops, .solid = true};
        for_each_part_contact<N, T>(proxy, scenery, margin, Merging::Parallel, [&](const PartContact<N, T>& contact) {
            return hand_out(contact.separation.label_b.owner, contact.manifold);
        });
    }

    void triangles(const Box& region,
                   FunctionRef<bool(ColliderId, const Triangle<N, T>&, std::uint32_t, std::uint32_t)> visit) const
        requires(N == 3)
    {
        if (!region.is_valid()) return;
        bool goes_on = true;
        view_.for_each_copy({.box = region}, [&](std::uint32_t index, const V& offset) {
            const auto hand_out = [&](const Triangle<N, T>& triangle, std::uint32_t part, std::uint32_t material) {
                return !scene_.sees_part(index, part, material) ||
                       visit(scene_.colliders.id_of(index), triangle, part, scene_.material_of(index, material));
            };
            goes_on = goes_on && proxy_triangles<N, T>(moved(scene_.colliders[index].proxy(), Pose<N, T>{offset}),
                                                       region, hand_out);
        });
    }

    [[nodiscard]] std::size_t nearest(const V& point, std::span<Neighbor<N, T>> found, T max_distance) const {
        if (found.empty() || !math::is_within(point, max_coordinate<T>) || !(max_distance >= T(0))) return 0;
        const V inside = view_.wrapping().wrap(point);
        T limit = math::min(max_distance, unbounded<T>);
        std::size_t count = 0;

        // The nearest copy of any point is within half a period.
        const V reach = math::min(view_.wrapping().periods() * half<T>, V(limit));
        for_each_offset(with_tolerance(Box::around(inside, reach)), [&](const V& offset) {
            const V seen = inside - offset;
            const ShapeProxy<N, T> probe = ConvexProxy<N, T>::point(seen);
            scene_.search({.kind = SearchKind::Nearest, .box = {seen, seen}, .limit = limit}, [&](std::uint32_t index) {
                const auto gap = distance_to_collider<N, T>(scene_, probe, index);
                if (gap.value > limit || gap.value == unbounded<T>) return limit;
                const V closest = gap.value > T(0) ? gap.point_a + (point - seen) : point;
                count = rank({scene_.colliders.id_of(index), scene_.colliders[index].user, gap.value, closest}, found,
                             count);
                return limit = count == found.size() ? found.back().distance : limit;
            });
        });
        return count;
    }

private:
    void for_each_offset(const Box& box, FunctionRef<void(const V&)> visit) const {
        view_.seams.for_each_lap(box, [&](const Laps<N>& laps) { visit(offset_of(view_.wrapping(), laps)); });
    }

    /// Keys come sorted, so the repeats from several copies follow each other.
    template <class Key>
    static void visit_each_once(const auto& gather, const auto& visit) {
        std::optional<Key> last;
        visit_in_order<Key>(gather, [&](const Key& key) { return std::exchange(last, key) == key || visit(key); });
    }

    /// A part's `owner` is the index of its collider.
    static void search_scenery(const void* shape, const PartSearch<N, T>& question, PartVisitor<N, T> visit) {
        const WrappedView<N, T>& view = *static_cast<const WrappedView<N, T>*>(shape);
        PartSearch<N, T> remaining = question;
        view.for_each_copy(question, [&](std::uint32_t index, const V& offset) {
            if (remaining.limit < T(0) || !view.scene.colliders[index].is_scenery()) return;
            const Laps<N> laps = laps_in(view.wrapping(), offset + view.wrapping().periods() * half<T>);
            view.with_copy(index, offset, [&](std::uint32_t, const ShapeProxy<N, T>& target) {
                search_parts(target, remaining, [&](Part<N, T> part) {
                    part.label.owner = index;
                    for (int axis = 0; axis < N; ++axis)
                        part.label.key = mix_keys(part.label.key, static_cast<std::uint32_t>(at(laps, axis)));
                    part.adjacency.clear_faces = 0;  // They know nothing of the other colliders.
                    return remaining.limit = visit(part);
                });
            });
        });
    }

    static constexpr CompositeOps<N, T> scenery_ops{.bounds = [](const void* /*shape*/) { return Box::everything(); },
                                                    .search = search_scenery};

    /// Sorts a neighbor in among the first `count`, unless a nearer copy of it is there. Returns the new count.
    static std::size_t rank(const Neighbor<N, T>& neighbor, std::span<Neighbor<N, T>> found, std::size_t count) {
        const auto beats = [&](const Neighbor<N, T>& other) {
            return std::pair(neighbor.distance, neighbor.collider.index) <
                   std::pair(other.distance, other.collider.index);
        };
        std::size_t slot = 0;
        while (slot < count && found[slot].collider != neighbor.collider) ++slot;
        if (slot == found.size()) --slot;
        if (slot == count) ++count;
        else if (!beats(found[slot])) return count;
        for (; slot > 0 && beats(found[slot - 1]); --slot) found[slot] = found[slot - 1];
        found[slot] = neighbor;
        return count;
    }

    const WrappedView<N, T>& view_;
    const SceneQueries<N, T>& scene_;
};

}  // namespace GRAZE_NAMESPACE::detail
