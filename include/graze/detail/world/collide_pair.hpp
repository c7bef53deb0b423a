#pragma once

// The narrowphase of one pair of colliders.

#include <graze/detail/world/collider_view.hpp>
#include <graze/detail/world/footholds.hpp>
#include <graze/detail/world/static_neighbors.hpp>
#include <graze/queries/manifold.hpp>
#include <graze/queries/overlaps.hpp>
#include <graze/queries/time_of_impact.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Parts without a material take their collider's.
GRAZE_INLINE void fill_materials(PartInfo& info, std::uint32_t of_a, std::uint32_t of_b) {
    info.material_a = info.material_a != 0 ? info.material_a : of_a;
    info.material_b = info.material_b != 0 ? info.material_b : of_b;
    info.material = info.part_b != no_part || info.part_a == no_part ? info.material_b : info.material_a;
}

template <Scalar T>
struct PairVerdict {
    bool touches = false;
    T time_of_impact{1};
};

/// Where the two colliders of a pair are. At a seam or a portal, one is where the other sees it.
template <int N, Scalar T>
struct PairView {
    Gluing<N, T> gluing{};
    const Sighting<N, T>* sighting = nullptr;

    [[nodiscard]] GRAZE_INLINE bool is_sighted(std::uint32_t index) const {
        return sighting != nullptr && sighting->index == index;
    }

    [[nodiscard]] Trajectory<N, T> path_of(const ColliderTable<N, T>& colliders, std::uint32_t index) const {
        if (!is_sighted(index)) return {colliders.start_pose(index), colliders[index].pose};
        return {carried(sighting->frame, colliders.start_pose(index)), carried(sighting->frame, colliders[index].pose)};
    }
};

/// The static colliders that a mover was in contact with, as it sees them.
template <int N, Scalar T>
GRAZE_NOINLINE void note_glued_floors(SupportFinder<N, T>& supports, const StaticNeighbors<N, T>& floors,
                                      const PairView<N, T>& view, T skin, T sink) {
    const Pose<N, T> frame = view.is_sighted(floors.mover) ? view.sighting->frame : Pose<N, T>{};
    InlineVector<Sighting<N, T>, 32> sightings;
    for (const std::uint32_t slot : floors.indices) {
        for_each_sighting_of(view.gluing, floors.colliders, floors.mover, floors.graph[slot].partner_of(floors.mover),
                             [&](const Sighting<N, T>& sighting) {
                                 if (!sightings.full()) sightings.push_back(sighting);
                             });
    }
    const StaticNeighbors<N, T> seen{
        floors.colliders, floors.graph, floors.mover, {}, {sightings.begin(), sightings.end()}};
    supports.note(moved(seen.proxy(), frame), skin, sink);
}

/// When on their paths two colliders first run into each other, if one is continuous. What that one starts on, and does
/// not sink into by more than a quarter of its width, is its floor and no obstacle.
template <int N, Scalar T>
[[nodiscard]] std::optional<Hit<N, T>> first_impact(const ColliderTable<N, T>& colliders,
                                                    const ContactGraph<N, T>& graph, std::uint32_t mover,
                                                    std::uint32_t other, const PairView<N, T>& view) {
    const Collider<N, T>& a = colliders[mover];
    const Collider<N, T>& b = colliders[other];
    const Trajectory<N, T> path_a = view.path_of(colliders, mover);
    const Trajectory<N, T> path_b = view.path_of(colliders, other);
    const bool senses = a.sensor || b.sensor;
    if (senses && proxies_overlap(proxy_at(a.shape, path_a.start), proxy_at(b.shape, path_b.start), {}))
        return Hit<N, T>{};

    const Aabb<N, T> extent = bounds_of(proxy_of(a.shape));
    const T sink = is_bounded(extent) ? math::min_component(extent.half_extents()) * half<T> : T(0);
    // What has no thickness stops a little short, or nothing would tell which side of a facet it is on.
    const T rounding = tolerance::placement(a.bounding_radius + math::max_abs(path_a.velocity - path_b.velocity),
                                            math::max_abs(a.pose.position));
    const T skin = senses ? T(0) : math::max(rounding * T(16) - sink, T(0));
    return rotational_time_of_impact(
        proxy_of(a.shape), path_a, proxy_of(b.shape), path_b, skin, [&](SupportFinder<N, T>& supports) {
            if (senses) return;
            InlineVector<std::uint32_t, 32> floors;
            graph.for_each_of(mover, [&](std::uint32_t slot) {
                const std::uint32_t partner = graph[slot].partner_of(mover);
                const bool is_floor =
                    colliders[partner].is_static && graph[slot].contact != no_index && !colliders.is_edited(partner);
                if (b.is_static && is_floor && !floors.full()) floors.push_back(slot);
            });
            supports.note(proxy_at(b.shape, path_b.start), skin, sink);
            if (floors.empty()) return;
            const StaticNeighbors<N, T> neighbors{colliders, graph, mover, {floors.begin(), floors.end()}};
            if (view.gluing) note_glued_floors(supports, neighbors, view, skin, sink);
            else supports.note(neighbors.proxy(), skin, sink);
        });
}

/// The manifolds of two proxies at a hit of `a` on `b`. One of them has the hit's own normal, which a merged one may
/// not have: a mover that heeds only those would be stopped there again at once.
template <int N, Scalar T>
void add_impact_manifolds(const ShapeProxy<N, T>& a, const ShapeProxy<N, T>& b, const Hit<N, T>& hit, T margin,
                          std::type_identity_t<FunctionRef<void(const Manifold<N, T>&)>> add) {
    // The time is rounded, and early where it has not converged.
    const auto nearest = nearest_parts(a, b, unbounded<T>);
    const T gap = math::max(nearest ? nearest->distance : T(0), T(0));
    bool has_normal = !hit.converged;
    for_each_proxy_manifold(a, b, {margin + gap}, [&](const Manifold<N, T>& manifold) {
        has_normal = has_normal || math::max_abs(manifold.normal + hit.normal) <= min_lean<T>;
        add(manifold);
        return true;
    });
    if (has_normal) return;
    Manifold<N, T> own{static_cast<const PartInfo&>(hit), -hit.normal, {}};
    add_point(own, hit.point + hit.normal * gap, hit.point, -gap, 0);
    add(own);
}

/// Any pair that may pair: composites, sensors and continuous colliders too. Sensors make no manifolds.
template <int N, Scalar T>
[[nodiscard]] GRAZE_NOINLINE PairVerdict<T> collide_pair(
    const ColliderTable<N, T>& colliders, const ContactGraph<N, T>& graph, std::uint32_t index_a, std::uint32_t index_b,
    PairCache<N, T>& cache, std::type_identity_t<FunctionRef<void(const Manifold<N, T>&)>> add,
    const PairView<N, T>& view = {}) {
    const Collider<N, T>& a = colliders[index_a];
    const Collider<N, T>& b = colliders[index_b];
    const bool senses = a.sensor || b.sensor;
    const QueryOptions<N, T> options{senses ? math::max(a.margin, b.margin) : a.reach_to(b), &cache};
    bool found = false;
    const auto add_own = [&](Manifold<N, T> manifold, bool is_swapped) {
        if (is_swapped) swap_sides(manifold);
        fill_materials(manifold, a.material, b.material);
        add(manifold);
        return found = true;
    };

    const bool travels = (a.continuous || b.continuous) &&
                         (colliders.start_pose(index_a) != a.pose || colliders.start_pose(index_b) != b.pose);
    const std::uint32_t mover = a.continuous ? index_a : index_b;
    const std::uint32_t other = a.continuous ? index_b : index_a;
    std::optional<Hit<N, T>> hit;
    // A pair that is sighted may have been added earlier in this update.
    const auto is_known = [&](std::uint32_t slot) {
        return slot != no_index && (view.sighting == nullptr || graph[slot].begun);
    };
    const bool is_whole = view.sighting == nullptr || view.sighting->is_whole();
    if (travels && is_whole && !(senses && is_known(graph.find(index_a, index_b))))
        hit = first_impact(colliders, graph, mover, other, view);

    std::optional<SightedShape<N, T>> sighted;
    const auto proxy_of_side = [&](std::uint32_t index) {
        const Collider<N, T>& own = colliders[index];
        return view.is_sighted(index) ? sighted.emplace(*view.sighting, own.shape, own.pose).proxy() : own.proxy();
    };
    if (senses)
        return {hit || proxies_overlap(proxy_of_side(index_a), proxy_of_side(index_b), options), hit ? hit->t : T(1)};
    if (!hit || hit->t == T(1)) {
        ShapeProxy<N, T> of_a = proxy_of_side(index_a);
        ShapeProxy<N, T> of_b = proxy_of_side(index_b);
        Footholds<N, T> footholds;
        if (a.may_be_one_way || b.may_be_one_way) {
            const bool is_on_b = b.may_be_one_way && a.look_ahead > T(0);
            add_footholds(colliders, graph, is_on_b ? index_a : index_b, graph.find(index_a, index_b), footholds);
            if (view.is_sighted(is_on_b ? index_a : index_b)) carry_footholds(footholds, view.sighting->frame);
            (is_on_b ? of_a : of_b).footholds = &footholds;
        }
        for_each_proxy_manifold(of_a, of_b, options,
                                [&](const Manifold<N, T>& manifold) { return add_own(manifold, false); });
        return {found};
    }

    const Trajectory<N, T> own_path = view.path_of(colliders, mover);
    const Trajectory<N, T> other_path = view.path_of(colliders, other);
    const T rounding = tolerance::length(math::max_abs(own_path.velocity) + math::max_abs(other_path.velocity));
    add_impact_manifolds(proxy_at(colliders[mover].shape, own_path.at(hit->t)),
                         proxy_at(colliders[other].shape, other_path.at(hit->t)), *hit, options.margin + rounding,
                         [&](const Manifold<N, T>& manifold) { add_own(manifold, mover != index_a); });
    return {found, hit->t};
}

}  // namespace GRAZE_NAMESPACE::detail
