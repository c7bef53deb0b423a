#pragma once

// A shape cast through portals.
//
// The path is divided into legs. A leg ends where the shape reaches an opening, where its center crosses, and where it
// is clear again or meets the rim. While it is in an opening it is swept through the two sides joined.
//
//        Reaches       Crosses        Leaves
//       [ ]|            [|]            |[ ]        |: the opening, which the shape [ ] passes from left to right

#include <graze/detail/spaces/portals/portal_look.hpp>
#include <graze/detail/world/scene_casts.hpp>
#include <graze/spaces/portals/options.hpp>

namespace GRAZE_NAMESPACE::detail {

/// For `sweep_targets`: the colliders as a swept shape sees them.
template <int N, Scalar T>
struct SightedTargets {
    const SceneQueries<N, T>& scene;
    PortalSpace<N, T> space;
    Observer<N, T> observer;
    Opening<N, T> opening;  ///< That it is in; it may be null.
    bool sees_beyond;

    void within(const Aabb<N, T>& box, TargetVisitor<N, T> visit) const { look({.box = box}, finder_of(scene), visit); }

    void along(const Aabb<N, T>& box, const Vec<N, T>& translation, FunctionRef<T()> limit,
               TargetVisitor<N, T> visit) const {
        const auto find = [&](const Search<N, T>& search, FunctionRef<void(std::uint32_t)> found) {
            scene.search(search, [&](std::uint32_t index) {
                found(index);
                return search.kind == SearchKind::Along ? limit() : T(0);
            });
        };
        look({SearchKind::Along, box, translation, limit()}, find, visit);
    }

    void look(const Search<N, T>& search, ColliderFinder<N, T> find, TargetVisitor<N, T> visit) const {
        const auto show = [&](const Sighting<N, T>& sighting) {
            const Collider<N, T>& collider = scene.colliders[sighting.index];
            scene.with_target(sighting.index, SightedShape<N, T>(sighting, collider.shape, collider.pose).proxy(),
                              visit);
        };
        const Look<N, T> request{scene.colliders, observer, search, find, show};
        PortalLook<N, T>(space, request, opening).run(sees_beyond);
    }
};

/// Runs one sweep.
template <int N, Scalar T>
class PortalSweep {
public:
    using V = Vec<N, T>;
    using Found = std::optional<WorldHit<N, T>>;

    PortalSweep(const SceneQueries<N, T>& scene, std::span<const Portal<N, T>> portals,
                const PortalSweepOptions<T>& options)
        : scene_(scene), portals_(portals), options_(options), is_occupied_(has_occupants(portals, scene)) {}

    [[nodiscard]] PortalPath<N, T> run(const ShapeProxy<N, T>& start, const V& translation) {
        PortalPath<N, T> path;
        for (std::size_t leg_count = 0; leg_count < (options_.max_crossings + 1) * legs_per_crossing; ++leg_count) {
            const T remaining = T(1) - path.t;
            const ShapeProxy<N, T> proxy = moved(moved(start, Pose<N, T>{translation * path.t}), path.transform);
            const V motion = path.transform.rotation * translation * remaining;
            const Leg leg = current_.portal != nullptr ? leg_within(proxy, motion) : leg_to_opening(proxy, motion);
            // Transforming the shape rounds it, which must not turn touching into overlapping.
            const bool escapes = options_.allow_escape || path.t > T(0) || !path.crossings.empty();
            if (leg.event != Event::Reaches || leg.t > T(0)) path.hit = first_hit(proxy, motion, escapes);
            if (path.hit && path.hit->t > leg.t + leg.slack) path.hit.reset();
            if (!path.hit && leg.event == Event::MeetsRim) path.hit = leg.rim;
            if (path.hit) {
                path.t = path.hit->t = path.t + remaining * path.hit->t;
                return path;
            }
            path.t = leg.event == Event::Ends ? T(1) : path.t + remaining * leg.t;
            if (leg.event == Event::Ends) return path;
            if (leg.event == Event::Crosses && path.crossings.size() == options_.max_crossings) break;

            if (leg.event == Event::Crosses) {
                current_.cross(path, current_.pose().to_world(View(current_, proxy, motion).at_time(leg.t).center()));
                current_ = current_.other();
            } else if (leg.event == Event::Reaches) {
                current_ = leg.opening;
            } else {
                left_behind_ = std::exchange(current_, {});
            }
        }
        path.capped = true;
        return path;
    }

private:
    /// A crossing takes three legs. The rest allow for openings that the shape reaches and leaves without crossing.
    static constexpr std::size_t legs_per_crossing = 8;
    static constexpr int depth_axis = N - 1;

    enum class Event : std::uint8_t { Ends, Reaches, Crosses, Leaves, MeetsRim };

    struct Leg {
        T t{1};  ///< As a fraction of the remaining path.
        Event event = Event::Ends;
        T slack{};  ///< A hit that is this much later still counts.
        Opening<N, T> opening{};
        WorldHit<N, T> rim{};
    };

    /// The shape's AABB and its motion, in an opening's frame. A component that is only rounding is dropped.
    struct View {
        View(const Opening<N, T>& opening, const ShapeProxy<N, T>& proxy, const V& world_motion)
            : box(bounds_of(moved(proxy, opening.pose().inverse()))),
              motion(opening.pose().rotation.unrotate(world_motion)) {
            const T noise = tolerance::length(math::max_abs(motion));
            motion =
                generate<V>([&](int axis) { return math::abs(at(motion, axis)) > noise ? at(motion, axis) : T(0); });
        }

        [[nodiscard]] Aabb<N, T> at_time(T t) const { return {box.min + motion * t, box.max + motion * t}; }
        [[nodiscard]] T gap() const { return at(box.min, depth_axis); }
        [[nodiscard]] T center_height() const { return (gap() + at(box.max, depth_axis)) * half<T>; }
        [[nodiscard]] T rise() const { return at(motion, depth_axis); }

        Aabb<N, T> box;
        V motion;
    };

    /// A shape is in an opening from this gap on, which is before it could meet the wall.
    [[nodiscard]] T threshold(const Opening<N, T>& opening) const {
        return options_.skin + opening.portal->tolerance() * T(2);
    }

    [[nodiscard]] Leg leg_to_opening(const ShapeProxy<N, T>& proxy, const V& motion) const {
        Leg leg;
        for_each_opening(portals_, [&](const Opening<N, T>& opening) {
            const View view(opening, proxy, motion);
            const T ahead = view.gap() - threshold(opening);
            if (view.center_height() < -opening.portal->tolerance() || (ahead > T(0) && ahead >= -view.rise())) return;
            const T time = ahead > T(0) ? ahead / -view.rise() : T(0);
            // The opening that was just left is still within the threshold, and must not catch the shape again at once.
            if (time < leg.t && (time > T(0) || opening != left_behind_) && opening.fits(view.at_time(time)))
                leg = {.t = time, .event = Event::Reaches, .opening = opening};
        });
        return leg;
    }

    [[nodiscard]] Leg leg_within(const ShapeProxy<N, T>& proxy, const V& motion) const {
        const View view(current_, proxy, motion);
        Leg leg;
        const T to_go = view.rise() < T(0) ? view.center_height() : threshold(current_) - view.gap();
        if (view.rise() != T(0) && to_go < math::abs(view.rise()))
            leg = {math::max(to_go, T(0)) / math::abs(view.rise()),
                   view.rise() < T(0) ? Event::Crosses : Event::Leaves};

        for (int axis = 0; axis < depth_axis; ++axis) {
            const T speed = math::abs(at(view.motion, axis));
            const T side(at(view.motion, axis) > T(0) ? 1 : -1);
            const T front = at(side > T(0) ? view.box.max : view.box.min, axis) * side;
            const T clearance = math::max(current_.half_size(axis) - options_.skin - front, T(0));
            if (clearance >= speed * leg.t) continue;
            leg = {clearance / speed, Event::Leaves};
            // What only touches the plane slides on along the wall.
            const Aabb<N, T> there = view.at_time(leg.t);
            if (at(there.min, depth_axis) >= -current_.portal->tolerance()) continue;
            V point = there.center();
            at(point, axis) = current_.half_size(axis) * side;
            at(point, depth_axis) = T(0);
            leg.event = Event::MeetsRim;
            leg.slack = math::min(current_.portal->tolerance(), speed) / speed;
            leg.rim.t = leg.t;
            leg.rim.point = current_.pose().to_world(point);
            leg.rim.normal = at(current_.pose().rotation.matrix(), axis) * -side;
        }
        return leg;
    }

    [[nodiscard]] Found first_hit(const ShapeProxy<N, T>& proxy, const V& motion, bool escapes) const {
        if (!current_ && !is_occupied_) return scene_sweep(scene_, proxy, motion, {options_.skin, escapes});
        const auto sweep = [&](bool sees_beyond, bool may_escape) {
            const SightedTargets<N, T> targets{scene_,
                                               {.portals = portals_, .is_vacant = !is_occupied_},
                                               {.shape = proxy, .travel = motion},
                                               current_,
                                               sees_beyond};
            return sweep_targets(scene_, targets, proxy, motion, {options_.skin, may_escape});
        };
        if (!current_) return sweep(false, escapes);

        // The far side comes through a transform, which rounds it, so only the near side can hold a shape fast.
        const Found here = escapes ? Found() : sweep(false, false);
        return here && here->started_inside ? here : sweep(true, true);
    }

    const SceneQueries<N, T>& scene_;
    std::span<const Portal<N, T>> portals_;
    PortalSweepOptions<T> options_;
    bool is_occupied_;
    Opening<N, T> current_;
    Opening<N, T> left_behind_;
};

}  // namespace GRAZE_NAMESPACE::detail
