#pragma once

// Where a body is in the course of its step, and what it meets there.

#include <graze/detail/solver/barriers.hpp>
#include <graze/detail/solver/body_frames.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class SweptBody {
protected:
    /// With `meets_bodies` it also runs into other dynamic bodies, where one of the two is continuous.
    SweptBody(const StepState<N, T>& step, const Barriers<N, T>& barriers, std::uint32_t row, bool meets_bodies)
        : step_(step),
          barriers_(barriers),
          colliders_(step.world.colliders),
          row_(row),
          body_(step.body(row)),
          meets_bodies_(meets_bodies),
          pose_(body_.body.pose),
          time_(flight().time) {
        if (step.world.gluing) passage_ = frames().advanced(frames().passage_of(row), body_, pose_);
    }

    /// Takes a collider of the body, and a barrier. In a plain world there is no sighting.
    using PairVisitor = FunctionRef<void(std::uint32_t, const Barrier<N, T>&, const Sighting<N, T>*)>;

    [[nodiscard]] BodyFrames<N, T> frames() const { return BodyFrames<N, T>(step_); }

    void go_to(const Pose<N, T>& pose) {
        pose_ = pose;
        if (passage_) passage_ = frames().advanced(*passage_, body_, pose);
    }

    [[nodiscard]] const Flight<N, T>& flight() const { return step_.flight(row_); }
    [[nodiscard]] Vec<N, T> center() const { return pose_.to_world(body_.body.local_center); }

    [[nodiscard]] ShapeProxy<N, T> proxy(std::uint32_t collider) const {
        ShapeProxy<N, T> shape =
            proxy_at(colliders_[collider].shape, step_.bodies.collider_pose(body_, collider, pose_));
        shape.footholds = &footholds_;
        return shape;
    }

    [[nodiscard]] bool meets(std::uint32_t collider, std::uint32_t other) const {
        if (step_.is_dynamic(other)) {
            const bool is_continuous = colliders_[collider].continuous || colliders_[other].continuous;
            if (!meets_bodies_ || !is_continuous || step_.bodies.slot_at(other) == flight().slot) return false;
        }
        return step_.may_collide(collider, other) &&
               std::find(ignored_.begin(), ignored_.end(), other) == ignored_.end();
    }

    /// Calls `visit(collider, other, sighting)` for what comes within `margin` of its bounding sphere along `travel`.
    GRAZE_INLINE void for_each_near(const Vec<N, T>& travel, T margin, const auto& visit) const {
        const Aabb<N, T> box = with_tolerance(Aabb<N, T>::around(center(), Vec<N, T>(body_.size.reach)), margin);
        if (passage_) return for_each_seen(box, travel, margin, visit);
        barriers_.for_each_near(box, travel, [&](std::uint32_t other) {
            step_.bodies.for_each_collider(body_, [&](std::uint32_t collider) { visit(collider, other, nullptr); });
        });
    }

    /// Each collider looks round from its own place in real space.
    GRAZE_NOINLINE void for_each_seen(
        const Aabb<N, T>& box, const Vec<N, T>& travel, T margin,
        FunctionRef<void(std::uint32_t, std::uint32_t, const Sighting<N, T>*)> visit) const {
        const Pose<N, T> real = carried(passage_->frame, pose_);
        step_.bodies.for_each_collider(body_, [&](std::uint32_t collider) {
            const Pose<N, T> frame = carried(frames().part_frame(body_, collider, real), passage_->frame);
            const Observer<N, T> observer{.shape = proxy_of(colliders_[collider].shape),
                                          .pose = carried(frame, step_.bodies.collider_pose(body_, collider, pose_)),
                                          .travel = frame.rotation * travel,
                                          .margin = margin + look_ahead_for(body_.size, flight(), T(0)),
                                          .may_enter = true};
            const Aabb<N, T> around = Aabb<N, T>::around(frame.to_world(box.center()), box.half_extents());
            barriers_.for_each_seen(observer, with_tolerance(around), [&](const Sighting<N, T>& seen) {
                const Sighting<N, T> sighting = carried(frame.inverse(), seen);
                visit(collider, sighting.index, &sighting);
            });
        });
    }

    void for_each_pair(const Vec<N, T>& travel, T margin, PairVisitor visit) const {
        for_each_near(travel, margin + flight().skin,
                      [&](std::uint32_t collider, std::uint32_t other, const Sighting<N, T>* sighting) {
                          if (meets(collider, other))
                              visit(collider, barriers_.at(other, time_, frame_of(sighting)), sighting);
                      });
    }

    [[nodiscard]] GRAZE_INLINE static std::optional<Pose<N, T>> frame_of(const Sighting<N, T>* sighting) {
        return sighting != nullptr ? std::optional(sighting->frame) : std::nullopt;
    }

    /// It may borrow from `sighted`.
    [[nodiscard]] ShapeProxy<N, T> proxy(const Barrier<N, T>& barrier, const Sighting<N, T>* sighting,
                                         std::optional<SightedShape<N, T>>& sighted) const {
        const ShapeProxy<N, T> whole = proxy_at(colliders_[barrier.collider].shape, barrier.pose);
        return sighting != nullptr ? sighted.emplace(*sighting, whole).proxy() : whole;
    }

    const StepState<N, T>& step_;
    const Barriers<N, T>& barriers_;
    const ColliderTable<N, T>& colliders_;
    std::uint32_t row_;
    SolverBody<N, T>& body_;
    bool meets_bodies_;

    Pose<N, T> pose_;
    std::optional<Passage<N, T>> passage_;  ///< Up to that pose, in a world with seams or portals.
    T time_;
    Footholds<N, T> footholds_;
    InlineVector<std::uint32_t, 16> ignored_;  ///< Colliders whose hits the user has dropped.
};

}  // namespace GRAZE_NAMESPACE::detail
