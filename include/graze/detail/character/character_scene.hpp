#pragma once

// A world through a filter, as the character mover sees it. The mover is compiled once for all kinds of world, and
// particles, cloth and the haptic proxy take the same view.

#include <graze/detail/world/scene_casts.hpp>
#include <graze/detail/world/world_access.hpp>

namespace GRAZE_NAMESPACE::detail {

using ColliderPredicate = FunctionRef<bool(ColliderId)>;

/// A collider that the filter lets through. At a seam or a portal it is one appearance of that.
template <int N, Scalar T>
struct SeenCollider {
    ColliderId id;
    const AnyShape<N, T>* shape;
    Pose<N, T> pose;
    std::uint64_t user;
    std::uint64_t layers;
    std::uint32_t material;
    std::uint32_t body;
    bool is_dynamic = false;            ///< A solver moves it.
    std::optional<Pose<N, T>> start{};  ///< If it has moved since the character did: where from.

    /// What an opening leaves of it, if not all. Only the scenes of `with_view` have any. It lasts through the visit.
    const ShapeProxy<N, T>* cut = nullptr;

    [[nodiscard]] ShapeProxy<N, T> proxy() const { return cut != nullptr ? *cut : proxy_at(*shape, pose); }

    [[nodiscard]] GRAZE_OWN_COPY static SeenCollider of(const ColliderTable<N, T>& colliders, std::uint32_t index,
                                                        MoveClock since) {
        const Collider<N, T>& own = colliders[index];
        return {colliders.id_of(index),
                &own.shape,
                own.pose,
                own.user,
                own.layers,
                own.material,
                own.body,
                own.look_ahead > T(0),
                colliders.recent_moves().start_of(index, since)};
    }
};

template <int N, Scalar T>
using SeenVisitor = FunctionRef<void(const SeenCollider<N, T>&)>;

template <int N, Scalar T>
struct CharacterScene {
    using V = Vec<N, T>;

    /// The colliders near a box, in an order that does not depend on the broadphase.
    FunctionRef<void(const Aabb<N, T>&, MoveClock, SeenVisitor<N, T>)> for_each_near;
    FunctionRef<std::optional<SeenCollider<N, T>>(ColliderId)> find;

    /// Null where no edit can raise the ground.
    FunctionRef<std::optional<WorldHit<N, T>>(const Ray<N, T>&, ColliderPredicate)> raycast{};
    const RecentMoves<N, T>* moves = nullptr;  ///< Null for a world that keeps none.

    /// Null unless the world wraps: the copy of a point that is nearest to another, and the one in the cell.
    FunctionRef<V(const V&, const V&)> nearest_copy{};
    FunctionRef<V(const V&)> wrap{};

    /// As `for_each_near`, for a box that moves. Where it is null, the bounds of the whole path must serve.
    FunctionRef<void(const Aabb<N, T>&, const V&, MoveClock, SeenVisitor<N, T>)> for_each_along{};

    Gluing<N, T> gluing{};

    /// Null unless the world has portals, which this scene leaves out. Calls `use` with what an observer sees.
    FunctionRef<void(const Observer<N, T>&, FunctionRef<void(const CharacterScene&)>)> with_view{};

    [[nodiscard]] MoveClock clock() const { return moves != nullptr ? moves->clock() : 0; }

    /// How far from `box` a collider may be whose path since `since` has touched it. Nothing if there is none.
    [[nodiscard]] std::optional<T> reach(const Aabb<N, T>& box, MoveClock since) const {
        // A path may touch the box through a seam or a portal, however far off its own bounds are.
        return moves != nullptr ? moves->reach(gluing ? Aabb<N, T>::everything() : box, since) : std::nullopt;
    }

    /// The colliders that have moved since `since`, and whose paths may have touched the box.
    GRAZE_OWN_COPY void for_each_moved(const Aabb<N, T>& box, MoveClock since, SeenVisitor<N, T> visit) const {
        const std::optional<T> distance = reach(box, since);
        if (!distance) return;
        const Aabb<N, T> region = with_tolerance(box, math::min(*distance, max_separation<T>));
        for_each_near(region, since, [&](const SeenCollider<N, T>& collider) {
            if (collider.start && bounds_of(collider.proxy()).intersects(region)) visit(collider);
        });
    }
};

template <int N, Scalar T>
using SceneUser = FunctionRef<void(const CharacterScene<N, T>&)>;

template <int N, Scalar T>
void with_world_scene(SceneQueries<N, T> queries, std::type_identity_t<SceneUser<N, T>> use) {
    if (const auto twin = avx2_twin<with_world_scene<N, T>>()) return twin(queries, use);
    queries.filter.back_faces = true;
    const ColliderTable<N, T>& colliders = queries.colliders;
    const auto for_each_found = [&](const Search<N, T>& search, MoveClock since, SeenVisitor<N, T> visit) {
        queries.for_each_found(search, [&](std::uint32_t index) {
            visit(SeenCollider<N, T>::of(colliders, index, since));
            return true;
        });
    };
    const auto for_each_near = [&](const Aabb<N, T>& box, MoveClock since, SeenVisitor<N, T> visit) {
        for_each_found({.box = box}, since, visit);
    };
    const auto for_each_along = [&](const Aabb<N, T>& box, const Vec<N, T>& travel, MoveClock since,
                                    SeenVisitor<N, T> visit) {
        for_each_found({SearchKind::Along, box, travel, T(1)}, since, visit);
    };
    const auto find = [&](ColliderId id) -> std::optional<SeenCollider<N, T>> {
        if (!colliders.has(id) || !queries.sees(id.index)) return {};
        return SeenCollider<N, T>::of(colliders, id.index, UINT64_MAX);
    };
    const auto raycast = [&](const Ray<N, T>& ray, ColliderPredicate chosen) {
        SceneQueries<N, T> narrowed = queries;
        const auto is_chosen = [&](ColliderId id) {
            return (!queries.predicate || queries.predicate(id)) && chosen(id);
        };
        narrowed.predicate = is_chosen;
        return scene_raycast(narrowed, ray, false);
    };
    CharacterScene<N, T> scene{for_each_near, find, raycast, &colliders.recent_moves()};
    scene.for_each_along = for_each_along;
    use(scene);
}
GRAZE_ENTRY_POINT(with_world_scene);

/// The colliders that a search finds as an observer sees them, through seams and portals.
template <int N, Scalar T>
void for_each_sighted(const SceneQueries<N, T>& queries, const Gluing<N, T>& gluing, const Observer<N, T>& observer,
                      const Search<N, T>& question, MoveClock since, std::type_identity_t<SeenVisitor<N, T>> visit) {
    const auto find = [&](const Search<N, T>& search, FunctionRef<void(std::uint32_t)> found) {
        queries.for_each_found(search, [&](std::uint32_t index) {
            found(index);
            return true;
        });
    };
    const auto show = [&](const Sighting<N, T>& sighting) {
        if (sighting.is_hidden || (sighting.rim && !queries.sees(sighting.index))) return;
        SeenCollider<N, T> collider = SeenCollider<N, T>::of(queries.colliders, sighting.index, since);
        collider.pose = carried(sighting.frame, collider.pose);
        if (collider.start) collider.start = carried(sighting.frame, *collider.start);
        if (sighting.is_whole()) return visit(collider);
        const SightedShape<N, T> shape(sighting, collider.proxy());
        const ShapeProxy<N, T> cut = shape.proxy();
        collider.cut = &cut;
        visit(collider);
    };
    gluing.look({queries.colliders, observer, question, find, show});
}
GRAZE_ENTRY_POINT(for_each_sighted);

template <int N, Scalar T>
[[nodiscard]] bool admits(const QueryFilter& filter, ColliderId id, const ColliderOptions<N, T>& collider) {
    return (collider.layers & filter.mask) != 0 && id != filter.ignore &&
           (filter.ignore_body == 0 || collider.body != filter.ignore_body);
}

/// Calls `use` with the scene of any `CharacterWorld`.
struct CharacterAccess {
    /// Without sensors, whatever the filter says.
    template <int N, Scalar T, class W, ColliderFilter Filter>
    static void with_scene(const W& world, Filter& filter, SceneUser<N, T> use) {
        if constexpr (std::same_as<const Filter, const QueryFilter>) {
            QueryFilter solids = filter;
            solids.sensors = false;
            with_filtered_scene<N, T>(world, std::as_const(solids), use);
        } else {
            with_filtered_scene<N, T>(world, filter, use);
        }
    }

    /// With sensors, if the filter asks for them.
    template <int N, Scalar T, class W, ColliderFilter Filter>
    static void with_filtered_scene(const W& world, Filter& filter, SceneUser<N, T> use) {
        if constexpr (Glued<W>) world.with_character_scene(filter, use);
        else if constexpr (requires { WorldAccess::colliders(world); })
            with_world_scene<N, T>(WorldAccess::queries(world, std::ref(filter)), use);
        else with_public_calls<N, T>(world, filter, use);
    }

private:
    template <int N, Scalar T, class W, ColliderFilter Filter>
    static void with_public_calls(const W& world, Filter& filter, SceneUser<N, T> use) {
        const auto find = [&](ColliderId id) -> std::optional<SeenCollider<N, T>> {
            if (!world.contains(id)) return {};
            const ColliderOptions<N, T> own = world.options(id);
            if (!own.enabled || own.sensor) return {};
            if constexpr (std::same_as<const Filter, const QueryFilter>) {
                if (!admits(filter, id, own)) return {};
            } else if (!filter(id)) {
                return {};
            }
            return SeenCollider<N, T>{id, &world.shape(id), own.pose, own.user, own.layers, own.material, own.body};
        };
        const auto for_each_near = [&](const Aabb<N, T>& box, MoveClock /*since*/, SeenVisitor<N, T> visit) {
            world.for_each_overlap(box, [&](ColliderId id) {
                if (const std::optional<SeenCollider<N, T>> collider = find(id)) visit(*collider);
            });
        };
        use({for_each_near, find});
    }
};

}  // namespace GRAZE_NAMESPACE::detail
