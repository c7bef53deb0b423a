#pragma once

// Casts one leg of a particle's path against the colliders, each in its own frame.
//
// Seen from a collider, the particle starts where it was before that moved, and ends where it is afterwards. So every
// collider stands at its last pose, and the particle's path is displaced by what is left of that collider's move. The
// displaced legs join without a gap in every frame, which is why no collider can pass a particle, however thin it is.
//
//       start + shift o                    shift: how far the collider carries the particle's start
//                      \                   and the slanted path is the one that is cast
//         start o-------o end

#include <graze/detail/character/character_ride.hpp>
#include <graze/detail/composite/part_contacts.hpp>
#include <graze/detail/deformable/particle_obstacles.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct ParticleHit {
    WorldHit<N, T> surface{};  ///< At the collider's last pose.
    Vec<N, T> center{};        ///< Of the particle, likewise.
    Vec<N, T> shift{};         ///< By which the collider displaces the path.
    Vec<N, T> travel{};        ///< Of the collider at `center`. It differs from the shift if the collider rotates.
    Vec<N, T> collider_position{};
    T collider_size{};
    T lift{};
    bool moves = false;
};

template <int N, Scalar T>
struct ParticleLeg {
    Vec<N, T> from{};
    Vec<N, T> motion{};
    T left{1};                   ///< The fraction of the step that is left at its start.
    T duration{1};               ///< The fraction that it takes.
    bool seeks_overlap = false;  ///< Then the deepest overlap at the start is its hit, if there is one.
    bool is_escape = false;      ///< It is cast with half the radius.
    T passing_size{-1};          ///< Moving colliders up to this size pass through it.
    ColliderId ignored{};
};

template <int N, Scalar T>
class ParticleProbe {
public:
    using V = Vec<N, T>;

    ParticleProbe(const CharacterScene<N, T>& scene, TimeSlice substep, T radius)
        : obstacles_(scene, substep), radius_(radius) {}

    /// Before the legs of a particle, or of one slice of its step.
    GRAZE_INLINE void begin(const V& position, TimeSlice slice) {
        start_ = position;
        slice_ = slice;
        ++particle_;
        facets_.clear();
        greatest_angle = T(0);
        has_seen_move = false;
    }

    /// True if there is a hit.
    bool cast(const ParticleLeg<N, T>& leg, ParticleHit<N, T>& hit) {
        const T rounding = tolerance::placement(math::max_abs(leg.motion), math::max_abs(leg.from));
        const Aabb<N, T> box = Aabb<N, T>::around(leg.from, V(radius_ + rounding * roundings_per_radius));
        const Aabb<N, T> path = box.merged(Aabb<N, T>{box.min + leg.motion, box.max + leg.motion});
        hit.surface.t = T(1);
        hit.surface.depth = T(0);
        hit.surface.started_inside = false;
        bool is_hit = false;
        obstacles_.along(box, leg.motion, path, [&](Obstacle& obstacle) {
            if (!is_near(obstacle, leg, path) || obstacle.id == leg.ignored) return;
            greatest_angle = math::max(greatest_angle, obstacle.angle);
            has_seen_move = has_seen_move || obstacle.moves;
            is_hit = cast_against(obstacle, leg, hit) || is_hit;
        });
        return is_hit;
    }

    /// Of the colliders near the legs since `begin`.
    T greatest_angle{};
    bool has_seen_move = false;

private:
    using Obstacle = ParticleObstacle<N, T>;
    using Cast = ParticleCast<N, T>;

    /// Each bounce rounds the position again, so the slop covers many roundings, and the radius more.
    static constexpr T roundings_per_slop = T(2);
    static constexpr T roundings_per_radius = T(32);

    [[nodiscard]] GRAZE_INLINE bool is_near(const Obstacle& obstacle, const ParticleLeg<N, T>& leg,
                                            const Aabb<N, T>& path) const {
        if (!obstacle.moves) return obstacle.bounds.intersects(path);
        // The shift is that of the start, and so is off by this much further on.
        const T error = obstacle.angle * (math::max_abs(leg.from - start_) + math::max_abs(leg.motion)) * T(2);
        return obstacle.size > leg.passing_size && obstacle.bounds.intersects(path.padded(error));
    }

    bool cast_against(Obstacle& obstacle, const ParticleLeg<N, T>& leg, ParticleHit<N, T>& hit) {
        const PoseSpan<N, T> poses = obstacle.moves ? obstacle.poses.sliced(slice_) : obstacle.poses;
        const Pose<N, T>& pose = poses.end;
        const V shift = !obstacle.moves    ? V{}
                        : obstacle.is_ball ? pose.position - poses.start.position
                                           : shift_of_point(start_, poses.start, pose);
        const V from = pose.rotation.unrotate(leg.from - pose.position + shift * leg.left);
        const V motion = pose.rotation.unrotate(leg.motion - shift * leg.duration);
        const T rounding =
            tolerance::placement(math::max_abs(motion), math::max(math::max_abs(from), math::max_abs(leg.from)));
        const T radius = math::max(radius_, rounding * roundings_per_radius) * (leg.is_escape ? half<T> : T(1));
        const T reach = math::max(radius, obstacle.slop * slops_per_radius<T>);

        Cast cast(from, motion, radius, rounding * roundings_per_slop, hit.surface.t);
        if (obstacle.shape.is_convex()) cast.against(Part<N, T>(obstacle.shape.convex), obstacle.shape);
        else cast_parts(obstacle, Aabb<N, T>::around(from, V(reach)), motion, leg.seeks_overlap, cast);

        const bool is_overlap =
            cast.starts_inside && leg.seeks_overlap && find_overlap(obstacle, from, radius, cast, hit);
        if (!is_overlap && (!cast.is_hit || hit.surface.started_inside)) return false;
        const ParticleTouch<N, T>& touch = cast.touch;
        hit.center = pose.to_world(from + motion * touch.t);
        hit.surface.t = touch.t;
        hit.surface.normal = pose.rotation * touch.normal;
        hit.surface.point = hit.center - hit.surface.normal * touch.distance;
        hit.surface.back_face = touch.back_face;
        hit.surface.collider = obstacle.id;
        hit.surface.user = obstacle.user;
        set_parts(hit.surface, {}, touch.label);
        fill_materials(hit.surface, 0, obstacle.material);
        hit.shift = shift;
        hit.travel = obstacle.moves ? -shift_of_point(hit.center, pose, poses.start) : V{};
        hit.collider_position = obstacle.position;
        hit.collider_size = obstacle.size;
        hit.lift = touch.lift;
        hit.moves = obstacle.moves;
        return true;
    }

    /// The way out of the whole shape, which need not be that of any one part. True if it is the deepest so far.
    GRAZE_NOINLINE static bool find_overlap(const Obstacle& obstacle, const V& from, T radius, Cast& cast,
                                            ParticleHit<N, T>& hit) {
        const auto deepest = deepest_part_contact<N, T>(ConvexProxy<N, T>::point(from, radius), obstacle.shape, T(0));
        if (!deepest || -deepest->distance <= math::max(hit.surface.depth, deepest->tolerance)) return false;
        cast.touch = {T(0), -deepest->normal, radius + deepest->distance, T(0), deepest->label_b};
        hit.surface.depth = -deepest->distance;
        hit.surface.started_inside = true;
        return true;
    }

    /// The legs after a bounce mostly stay near the first, so the facets round that are kept for them.
    GRAZE_INLINE void cast_parts(Obstacle& obstacle, const Aabb<N, T>& box, const V& motion, bool probes, Cast& cast) {
        const Aabb<N, T> path = box.merged(Aabb<N, T>{box.min + motion, box.max + motion});
        typename Obstacle::Gathered& gathered = obstacle.gathered;
        if (gathered.particle != particle_) gathered = {.particle = particle_, .region = Aabb<N, T>::nothing()};
        const bool needs_probe = probes && obstacle.shape.composite.solid;
        if (!gathered.are_too_many && (needs_probe || !gathered.region.encloses(path))) {
            const T halo = (math::max_abs(motion) + box.half_extents().x) / T(8);
            gather(obstacle, path.padded(halo), needs_probe ? std::optional(box.center()) : std::nullopt, cast);
        }
        if (gathered.are_too_many) return stream(obstacle, box, motion, needs_probe, cast);
        cast.against({facets_.data() + gathered.begin, facets_.data() + gathered.end});
    }

    /// Other parts than facets are cast against at once, and must be found again for the next leg.
    void gather(Obstacle& obstacle, const Aabb<N, T>& region, const std::optional<V>& probe, Cast& cast) {
        typename Obstacle::Gathered& gathered = obstacle.gathered;
        if (gathered.end == facets_.size()) facets_.truncate(gathered.begin);
        gathered.begin = static_cast<std::uint32_t>(facets_.size());
        gathered.region = region;
        PartSearch<N, T> search = overlapping(region);
        search.probe = probe;
        std::size_t room = (facets_.capacity() - facets_.size()) * lane_count;
        search_parts(obstacle.shape, search, [&](const Part<N, T>& part) {
            gathered.are_too_many = room-- == 0;
            if (gathered.are_too_many) return stop_search<T>;
            if (FacetBlock<N, T>::takes(part)) {
                if (facets_.size() == gathered.begin || facets_.back().full()) facets_.emplace_back();
                facets_.back().add(part);
            } else {
                cast.against(part, obstacle.shape);
                gathered.region = Aabb<N, T>::nothing();
            }
            return T(0);
        });
        if (gathered.are_too_many) facets_.truncate(gathered.begin);
        gathered.end = static_cast<std::uint32_t>(facets_.size());
        for (std::size_t i = gathered.begin; i < gathered.end; ++i) facets_[i].finish(region.center());
    }

    /// For a long path, or a particle that is large beside the parts.
    GRAZE_NOINLINE static void stream(const Obstacle& obstacle, const Aabb<N, T>& box, const V& motion, bool probes,
                                      Cast& cast) {
        const ConvexProxy<N, T> sphere = ConvexProxy<N, T>::point(box.center(), box.half_extents().x);
        PartSearch<N, T> search = search_around(sphere, {SearchKind::Along, {}, motion, cast.touch.t}, T(0));
        if (probes) search.probe = sphere.origin;
        FacetBlock<N, T> block;
        const auto flush = [&] {
            block.finish(sphere.origin);
            cast.against({&block, 1});
            block.clear();
        };
        search_parts(obstacle.shape, search, [&](const Part<N, T>& part) {
            if (FacetBlock<N, T>::takes(part)) block.add(part);
            else cast.against(part, obstacle.shape);
            if (block.full()) flush();
            return cast.touch.t;
        });
        flush();
    }

    ParticleObstacles<N, T> obstacles_;
    T radius_;
    V start_{};
    TimeSlice slice_{};
    std::uint32_t particle_ = 0;
    InlineVector<FacetBlock<N, T>, Cast::max_blocks> facets_;
};

}  // namespace GRAZE_NAMESPACE::detail
