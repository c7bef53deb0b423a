#pragma once

// What an observer sees among portals.
//
// A collider that is in an opening appears at both: its own pose counts in front of the one, and its image in front of
// the other. An observer that is in an opening sees the two sides joined there, each cut off at the plane, and a rim in
// place of the wall.
//
//          near side  |  far side, unfolded
//                  [ observer ]
//          ===========+===========        the two floors, which abut

#include <graze/detail/spaces/portals/occupants.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Some portals, borrowed.
template <int N, Scalar T>
struct PortalSpace {
    std::span<const Portal<N, T>> portals;
    std::span<const ColliderId> rims{};  ///< By portal, or none.

    /// By opening, or none if they are not known: bounds of all that appears in it.
    std::span<const Aabb<N, T>> occupied{};
    bool is_vacant = false;  ///< No collider is in any opening.
};

template <int N, Scalar T>
class PortalLook {
public:
    using V = Vec<N, T>;

    /// `own` is the opening that the observer is in, and may be null.
    PortalLook(const PortalSpace<N, T>& space, const Look<N, T>& look, const Opening<N, T>& own)
        : space_(space), look_(look), own_(own) {}

    /// Without `sees_beyond` the far side and the rim are left out.
    void run(bool sees_beyond = true) const {
        const auto is_reached = [&](const Aabb<N, T>& box) { return reaches(look_.search, box); };
        if (!own_ && look_.observer.skips_plain && !space_.occupied.empty() &&
            std::none_of(space_.occupied.begin(), space_.occupied.end(), is_reached))
            return;
        look_round({own_});
        if (!own_ || !sees_beyond) return;

        const Aabb<N, T> region = swept_box();
        if (own_.height_of(region.center()) <= math::dot(math::abs(own_.normal()), region.half_extents())) {
            const Pose<N, T> through = own_.portal->transform(own_.side);
            look_round({own_.other(), true, through, through.inverse()});
        }
        if (!space_.rims.empty()) show_rim();
    }

private:
    /// Where the observer, or its image, is in real space.
    struct Side {
        Opening<N, T> opening;
        bool is_beyond = false;
        Pose<N, T> to_real{};
        Pose<N, T> from_real{};
    };

    [[nodiscard]] static bool reaches(const Search<N, T>& search, const Aabb<N, T>& box) {
        return box.is_valid() && search_key(search, box).has_value();
    }

    [[nodiscard]] Aabb<N, T> swept_box() const {
        const Search<N, T>& search = look_.search;
        const V travel = search.travel * math::min(search.limit, T(1));
        return search.box.merged(Aabb<N, T>{search.box.min + travel, search.box.max + travel});
    }

    /// How far from a point the search goes.
    [[nodiscard]] T reach_from(const V& point) const {
        const Aabb<N, T> box = swept_box();
        return is_bounded(box) ? math::length(math::max(point - box.min, box.max - point)) : max_coordinate<T>;
    }

    /// It lies a little behind the plane, so that the two sides overlap and leave no crack.
    [[nodiscard]] CutPlane<N, T> cut_behind(const Opening<N, T>& opening, const Pose<N, T>& frame) const {
        const T tolerance = opening.portal->tolerance();
        const V point = frame.to_world(opening.pose().position - opening.normal() * tolerance);
        return {point, frame.rotation * opening.normal(), tolerance * T(2), reach_from(point)};
    }

    void look_round(const Side& side) const {
        const Search<N, T> search = side.is_beyond ? carried(side.to_real, look_.search) : look_.search;
        Sighting<N, T> blank;
        if (side.is_beyond)
            blank.cuts.push_back(
                {own_.pose().position, -own_.normal(), own_.portal->tolerance(), reach_from(own_.pose().position)});
        else if (own_) blank.cuts.push_back(cut_behind(own_, {}));

        look_.find(search, [&](std::uint32_t index) {
            const Collider<N, T>& collider = look_.colliders[index];
            show(side, blank, index, {},
                 space_.is_vacant ? Opening<N, T>{} : opening_of(space_.portals, observer_of(collider)));
        });
        if (space_.is_vacant) return;
        for_each_opening(space_.portals, [&](const Opening<N, T>& exit) {
            if (!space_.occupied.empty() && !reaches(search, space_.occupied[exit.number()])) return;
            for_each_occupant(space_.portals, exit.other(), look_.colliders, look_.find, [&](std::uint32_t index) {
                const Pose<N, T> frame = exit.portal->transform(exit.other().side);
                if (reaches(search, carried(frame, proxy_bounds(look_.colliders, index))))
                    show(side, blank, index, frame, exit);
            });
        });
    }

    /// `frame` takes the collider to where it appears in real space, and `opening` is the one that it is in there.
    void show(const Side& side, Sighting<N, T> sighting, std::uint32_t index, const Pose<N, T>& frame,
              const Opening<N, T>& opening) const {
        sighting.index = index;
        sighting.frame = side.is_beyond ? carried(side.from_real, frame) : frame;
        if (opening && opening == side.opening) {
            // Two that are in one doorway meet whole, and once.
            sighting.cuts.clear();
            if (!side.is_beyond) look_.visit(sighting);
            return;
        }
        if (bool{own_} != bool{opening}) sighting.better_view = own_ ? BetterView::Own : BetterView::Sighted;
        if (opening) hide_from_behind(side, opening, sighting);
        look_.visit(sighting);
    }

    /// What has gone into an opening is not there for an observer behind it, as in the next room.
    void hide_from_behind(const Side& side, const Opening<N, T>& opening, Sighting<N, T>& sighting) const {
        Observer<N, T> observer = look_.observer;
        if (!is_bounded(bounds_of(observer.shape))) return;
        observer.pose = carried(side.to_real, observer.pose);
        const Aabb<N, T> box = bounds_of(outline_at(opening, observer));
        if (at(box.min, N - 1) + at(box.max, N - 1) >= T(0)) return;
        const T rise = math::max(math::dot(side.to_real.rotation * observer.travel, opening.normal()), T(0));
        sighting.is_hidden = at(box.max, N - 1) + rise < T(0);
        sighting.cuts.push_back(cut_behind(opening, side.from_real));
    }

    /// The hole is a little wider than the opening, which leaves a sill just beneath the floor.
    void show_rim() const {
        const ColliderId id = space_.rims[own_.index];
        if (!look_.colliders.has(id) || !look_.colliders[id.index].enabled) return;
        const T tolerance = own_.portal->tolerance();
        const V inner =
            generate<V>([&](int axis) { return axis < N - 1 ? own_.half_size(axis) + tolerance : tolerance; });
        const T outer = reach_from(own_.pose().position) + math::max_component(inner) * T(2);
        look_.visit({.index = id.index, .rim = Rim<N, T>{own_.pose(), inner, outer}, .better_view = BetterView::Own});
    }

    const PortalSpace<N, T>& space_;
    const Look<N, T>& look_;
    Opening<N, T> own_;
};

}  // namespace GRAZE_NAMESPACE::detail
