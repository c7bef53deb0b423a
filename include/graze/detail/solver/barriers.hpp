#pragma once

// What a swept body may run into, and where each of those is at a time within the step.

#include <graze/detail/solver/body_frames.hpp>

namespace GRAZE_NAMESPACE::detail {

/// A collider at some time.
template <int N, Scalar T>
struct Barrier {
    std::uint32_t collider = 0;
    std::uint32_t row = 0;  ///< If it is dynamic and awake.
    Pose<N, T> pose{};
    Vec<N, T> center{};
    Twist<N, T> velocity{};

    /// In a world with seams or portals: from where the world has it to the space of the swept body, which the
    /// members above are in.
    std::optional<Pose<N, T>> frame{};

    GRAZE_NOINLINE void carry(const Pose<N, T>& through) {
        pose = carried(through, pose);
        center = through.to_world(center);
        velocity = turned(through.rotation, velocity);
    }
};

/// A collider that may end the step well away from where the world has it.
template <int N, Scalar T>
struct Traveller {
    Aabb<N, T> box;  ///< Of its whole path.
    T furthest;      ///< The greatest x of this box and all before it.
    std::uint32_t collider;
};

template <int N, Scalar T>
class Barriers {
public:
    Barriers(const StepState<N, T>& step, Scratch<Traveller<N, T>>& travellers)
        : step_(step), travellers_(travellers) {}

    /// The platforms; and with `with_bodies`, the bodies that are fast or continuous.
    void list_travellers(bool with_bodies) {
        travellers_.clear();
        const ColliderTable<N, T>& colliders = step_.world.colliders;
        for (const Platform<N, T>& platform : step_.scratch.platforms)
            travellers_.push_back(
                {path_bounds(colliders[platform.collider], platform.start, platform.at(step_.time_step)),
                 {},
                 platform.collider});
        for (std::uint32_t row = 1; with_bodies && row < step_.row_count(); ++row) {
            const Flight<N, T>& flight = step_.flight(row);
            if (!flight.needs_sweep) continue;
            const Aabb<N, T> box = Aabb<N, T>{flight.center, flight.center}
                                       .merged(flight.center + flight.path.linear * step_.time_step)
                                       .padded(step_.body(row).size.reach);
            step_.bodies.for_each_collider(step_.body(row),
                                           [&](std::uint32_t index) { travellers_.push_back({box, {}, index}); });
        }
        std::sort(travellers_.begin(), travellers_.end(), [](const auto& a, const auto& b) {
            return std::pair(a.box.min.x, a.collider) < std::pair(b.box.min.x, b.collider);
        });
        T furthest = -unbounded<T>;
        for (Traveller<N, T>& each : travellers_) each.furthest = furthest = math::max(furthest, each.box.max.x);

        for (const Traveller<N, T>& each : std::span(travellers_).first(step_.world.gluing ? travellers_.size() : 0)) {
            const Aabb<N, T> box = bounds_of(colliders[each.collider].proxy());
            if (is_bounded(box) && is_bounded(each.box))
                slack_ =
                    math::max(slack_, math::max_component(math::max(box.min - each.box.min, each.box.max - box.max)));
        }
    }

    /// Visits the colliders that a box may meet as it moves by `travel`, some of them twice.
    void for_each_near(const Aabb<N, T>& box, const Vec<N, T>& travel, FunctionRef<void(std::uint32_t)> visit) const {
        const Search<N, T> question{.kind = SearchKind::Along, .box = box, .travel = travel, .limit = T(1)};
        step_.world.scene.for_each_reached(question, [&](std::uint32_t index) {
            if (step_.platform_at(index) == nullptr) visit(index);
        });
        if (step_.scratch.is_retry) for_each_taken_back(question, visit);
        const Aabb<N, T> path = box.merged(Aabb<N, T>{box.min + travel, box.max + travel});
        const auto* each = std::partition_point(travellers_.begin(), travellers_.end(),
                                                [&](const auto& other) { return other.furthest < path.min.x; });
        for (; each != travellers_.end() && each->box.min.x <= path.max.x; ++each) {
            if (each->box.intersects(path)) visit(each->collider);
        }
    }

    /// The same through seams and portals, for an observer in real space.
    void for_each_seen(Observer<N, T> observer, const Aabb<N, T>& box, SightingVisitor<N, T> visit) const {
        observer.slack = slack_;
        const auto find = [&](const Search<N, T>& search, FunctionRef<void(std::uint32_t)> found) {
            for_each_near(search.box, search.travel, found);
        };
        step_.world.gluing.look(
            {step_.world.colliders, observer, {SearchKind::Along, box, observer.travel, T(1)}, find, visit});
    }

    [[nodiscard]] Barrier<N, T> at(std::uint32_t collider, T time, const std::optional<Pose<N, T>>& frame) const {
        Barrier<N, T> barrier = at(collider, time);
        if (!frame) return barrier;
        barrier.frame = frame;
        barrier.carry(barrier.row != 0 ? carried(*frame, BodyFrames<N, T>(step_).part_frame(collider)) : *frame);
        return barrier;
    }

private:
    /// A body is in its own space.
    [[nodiscard]] Barrier<N, T> at(std::uint32_t collider, T time) const {
        if (const Platform<N, T>* platform = step_.platform_at(collider))
            return {collider, 0, platform->at(time), platform->center_at(time), platform->velocity};
        const std::uint32_t row = step_.row_at(collider);
        if (row == 0) return {collider, 0, step_.world.colliders[collider].pose};
        const Flight<N, T>& flight = step_.flight(row);
        const SolverBody<N, T>& body = step_.body(row);
        const Pose<N, T> pose = displaced(body.body.pose, body.body.local_center, flight.path * (time - flight.time));
        return {collider, row, step_.bodies.collider_pose(body, collider, pose), pose.to_world(body.body.local_center),
                flight.path};
    }

    /// The world takes the colliders of an undone step for edited, and then leaves their look-ahead out.
    GRAZE_NOINLINE void for_each_taken_back(const Search<N, T>& question,
                                            FunctionRef<void(std::uint32_t)> visit) const {
        const ColliderTable<N, T>& colliders = step_.world.colliders;
        for (std::uint32_t row = 1; row < step_.row_count(); ++row) {
            step_.bodies.for_each_collider(step_.body(row), [&](std::uint32_t index) {
                if (colliders.is_edited(index) && search_key(question, colliders.resting_bounds(index))) visit(index);
            });
        }
    }

    const StepState<N, T>& step_;
    Scratch<Traveller<N, T>>& travellers_;
    T slack_{};  // With seams or portals: how far a traveller may get from where the world has it.
};

}  // namespace GRAZE_NAMESPACE::detail
