#pragma once

// The portals of a world, as a `Gluing`.

#include <graze/detail/character/character_scene.hpp>
#include <graze/detail/spaces/portals/portal_look.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The shape of a rim's collider, which has no parts. Whoever is in an opening sees the rim in its place.
template <int N, Scalar T>
struct NoParts {
    [[nodiscard]] Aabb<N, T> bounds() const { return {}; }
    void for_each_part(const Aabb<N, T>& /*region*/, auto&& /*visit*/) const {}
};

template <int N, Scalar T>
class PortalList {
public:
    using V = Vec<N, T>;

    explicit PortalList(std::pmr::memory_resource* memory) : portals_(memory), rims_(memory), occupied_(memory) {}

    [[nodiscard]] std::span<const Portal<N, T>> portals() const { return portals_; }
    [[nodiscard]] std::span<const ColliderId> rims() const { return rims_; }

    /// With `is_fresh` it relies on the last `find_occupants`.
    [[nodiscard]] Gluing<N, T> gluing(bool is_fresh) const { return {this, is_fresh ? &ops<true> : &ops<false>}; }

    [[nodiscard]] std::optional<std::size_t> place_of(ColliderId rim) const {
        const ColliderId* const found = std::find(rims_.begin(), rims_.end(), rim);
        return found != rims_.end() ? std::optional(static_cast<std::size_t>(found - rims_.begin())) : std::nullopt;
    }

    /// After this, `add` allocates nothing.
    void reserve() {
        portals_.reserve_more(1);
        rims_.reserve_more(1);
    }

    void add(const Portal<N, T>& portal, ColliderId rim) {
        portals_.push_back(portal);
        rims_.push_back(rim);
    }

    void set(std::size_t place, const Portal<N, T>& portal) { portals_[place] = portal; }

    void remove(std::size_t place) {
        std::rotate(portals_.begin() + place, portals_.begin() + place + 1, portals_.end());
        std::rotate(rims_.begin() + place, rims_.begin() + place + 1, rims_.end());
        portals_.pop_back();
        rims_.pop_back();
    }

    void find_occupants(const SceneQueries<N, T>& scene) {
        occupied_.clear();
        occupied_.resize(portals_.size() * 2, Aabb<N, T>::nothing());
        for_each_opening(portals(), [&](const Opening<N, T>& opening) {
            for_each_occupant(portals(), opening, scene.colliders, finder_of(scene), [&](std::uint32_t index) {
                const Aabb<N, T> box = proxy_bounds(scene.colliders, index);
                Aabb<N, T>& here = occupied_[opening.number()];
                Aabb<N, T>& there = occupied_[opening.other().number()];
                here = here.merged(box);
                there = there.merged(carried(opening.portal->transform(opening.side), box));
            });
        });
    }

private:
    /// When a line between two points in an opening's frame goes into its front, if it does.
    [[nodiscard]] static std::optional<T> crossing_time(const Opening<N, T>& opening, const V& from, const V& to) {
        // A thin body that slides over the sill may have its center a little beneath that.
        const T slack = opening.portal->tolerance() * T(4);
        const T before = at(from, N - 1);
        const T after = at(to, N - 1);
        if (before < -opening.portal->tolerance() || after >= math::min(before, T(0))) return {};
        const T time = math::max(before, T(0)) / (before - after);
        return opening.holds(from + (to - from) * time, slack) ? std::optional(time) : std::nullopt;
    }

    template <bool IsFresh>
    static void look(const void* space, const Look<N, T>& look) {
        const PortalList& self = *static_cast<const PortalList*>(space);
        PortalSpace<N, T> view{self.portals_, self.rims_};
        if constexpr (IsFresh) view.occupied = self.occupied_;
        PortalLook<N, T>(view, look, opening_of(self.portals(), look.observer)).run();
    }

    static Pose<N, T> fold(const void* space, const V& start, const V& end) {
        // A swept body is folded leg by leg, and no other goes through more than a few openings in a step.
        constexpr int max_crossings = 8;
        Pose<N, T> frame;
        V from = start;
        V to = end;
        for (int count = 0; count < max_crossings; ++count) {
            std::pair<T, Opening<N, T>> first;
            for_each_opening(static_cast<const PortalList*>(space)->portals(), [&](const Opening<N, T>& opening) {
                if (opening.height_of(to) >= T(0)) return;
                const auto time = crossing_time(opening, opening.pose().to_local(from), opening.pose().to_local(to));
                if (time && (!first.second || *time < first.first)) first = {*time, opening};
            });
            if (!first.second) break;
            const Pose<N, T> through = first.second.portal->transform(first.second.side);
            from = through.to_world(from + (to - from) * first.first);
            to = through.to_world(to);
            frame = count == 0 ? through : through * frame;
        }
        return frame;
    }

    static Pose<N, T> nearest(const void* space, const V& point, const V& eye) {
        const V flip(Vec<3, T>(T(-1), T(N == 2 ? -1 : 1), T(-1)));
        T least = math::distance(point, eye);
        Opening<N, T> best;
        for_each_opening(static_cast<const PortalList*>(space)->portals(), [&](const Opening<N, T>& opening) {
            if (math::abs(opening.height_of(eye)) >= least) return;
            const V from = opening.pose().to_local(eye);
            const V to = opening.other().pose().to_local(point) * flip;
            if (math::distance(from, to) >= least || !crossing_time(opening, from, to)) return;
            least = math::distance(from, to);
            best = opening;
        });
        return best ? best.portal->transform(best.other().side) : Pose<N, T>{};
    }

    /// It has met the rim, so it can only have come behind the plane through the opening.
    static Pose<N, T> passage(const void* space, const Observer<N, T>& observer, const V& shift) {
        const Opening<N, T> opening = opening_of(static_cast<const PortalList*>(space)->portals(), observer);
        const V end = observer.pose.to_world(middle_of(observer.shape)) + shift;
        return opening && opening.height_of(end) < T(0) ? opening.portal->transform(opening.side) : Pose<N, T>{};
    }

    template <bool IsFresh>
    static constexpr GluingOps<N, T> ops{.look = look<IsFresh>, .fold = fold, .nearest = nearest, .passage = passage};

    Array<Portal<N, T>> portals_;
    Array<ColliderId> rims_;
    Scratch<Aabb<N, T>> occupied_;
};

template <int N, Scalar T>
void with_portal_scene(SceneQueries<N, T> queries, const Gluing<N, T>& gluing, SceneUser<N, T> use) {
    queries.filter.back_faces = true;
    with_world_scene<N, T>(queries, [&](CharacterScene<N, T> scene) {
        scene.gluing = gluing;
        const auto with_view = [&, plain = scene](const Observer<N, T>& observer, SceneUser<N, T> use_view) {
            const auto for_each_near = [&](const Aabb<N, T>& box, MoveClock since, SeenVisitor<N, T> visit) {
                for_each_sighted<N, T>(queries, gluing, observer, {.box = box}, since, visit);
            };
            CharacterScene<N, T> view = plain;
            view.for_each_near = for_each_near;
            view.for_each_along = {};
            use_view(view);
        };
        scene.with_view = with_view;
        use(scene);
    });
}

}  // namespace GRAZE_NAMESPACE::detail
