#pragma once

// Finds the manifolds that a step must solve. It starts from the bodies that are awake, and wakes whatever they touch.

#include <graze/detail/solver/constraint.hpp>
#include <graze/detail/world/footholds.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
class ConstraintFinder {
public:
    ConstraintFinder(const StepState<N, T>& step, ConstraintScratch<N, T>& found)
        : step_(step), colliders_(step.world.colliders), graph_(step.world.tracker.graph()), found_(found) {}

    void run() {
        found_.all.clear();
        found_.own_manifolds.clear();
        found_.own_pairs.clear();
        found_.own_frames.clear();
        step_.scratch.views.clear();
        note_blind_bodies();
        for (const Platform<N, T>& platform : step_.scratch.platforms) meet_platform(platform);
        for (std::size_t i = 0; i < found_.own_pairs.size(); ++i) {
            const std::array<std::uint32_t, 2> ends = found_.own_pairs[i];
            add(ends, {step_.row_at(ends[0]), step_.row_at(ends[1])}, &found_.own_manifolds[i], no_index, false,
                !found_.own_frames.empty());
        }
        // When much is awake, one pass over all pairs beats following each collider's list.
        const bool scans = std::size_t{step_.row_count()} * 16 > graph_.slot_count();
        const std::uint32_t scanned = scans ? step_.row_count() : 1;
        for (std::size_t slot = 0; scans && slot < graph_.slot_count(); ++slot) visit_pair(graph_[slot], 1, scanned);
        for (std::uint32_t row = scanned; row < step_.row_count(); ++row) {
            step_.bodies.for_each_collider(step_.body(row), [&](std::uint32_t collider) {
                graph_.for_each_of(collider, [&](std::uint32_t slot) { visit_pair(graph_[slot], row, row + 1); });
            });
        }
        sort_by_region();
        if (step_.world.gluing) make_views();
    }

private:
    void sort_by_region() const {
        const Regions<N, T>& regions = step_.scratch.regions;
        Scratch<std::uint32_t>& starts = found_.region_starts;
        starts.clear();
        starts.resize(regions.size() + 2, 0);
        if (regions.size() == 1) {
            starts[1] = static_cast<std::uint32_t>(found_.all.size());
            return;
        }
        std::swap(found_.all, found_.unsorted);
        found_.all.resize_for_overwrite(found_.unsorted.size());
        for (Constraint<N, T>& constraint : found_.unsorted) {
            constraint.region = static_cast<std::uint8_t>(regions.between(constraint.rows));
            ++starts[constraint.region + 2U];
        }
        for (std::size_t i = 1; i < starts.size(); ++i) starts[i] += starts[i - 1];
        for (const Constraint<N, T>& constraint : found_.unsorted)
            found_.all[starts[constraint.region + 1U]++] = constraint;
    }

    /// Whether the world's manifolds of a collider are of another pose or shape.
    [[nodiscard]] GRAZE_INLINE bool is_stale(std::uint32_t collider) const {
        if (!has_pending_edits_ || !colliders_.is_edited(collider)) return false;
        const JournalEntry<N, T>* const entry = colliders_.journal().find(collider);
        return entry != nullptr && entry->is_edited && !entry->is_collided &&
               (entry->has_jumped || !colliders_[collider].is_present() || entry->start != colliders_[collider].pose);
    }

    void note_blind_bodies() {
        has_pending_edits_ = !colliders_.edited().empty();
        for (const JournalEntry<N, T>& entry : colliders_.journal().entries()) {
            if (is_stale(entry.index)) step_.flight(step_.row_at(entry.index)).is_blind = true;
        }
    }

    /// Wakes the bodies near its path. One that is too fast for their manifolds has them swept.
    void meet_platform(const Platform<N, T>& platform) {
        const Collider<N, T>& collider = colliders_[platform.collider];
        const Aabb<N, T> box = with_tolerance(path_bounds(collider, platform.start, platform.at(step_.time_step)));
        const auto meet = [&](std::uint32_t index, const Sighting<N, T>* sighting) {
            if (!step_.is_dynamic(index) || !step_.may_collide(index, platform.collider)) return;
            const Collider<N, T>& rider = colliders_[index];
            const SolverBody<N, T>& body = step_.bodies[step_.bodies.slot_at(index)];
            Vec<N, T> center = body.body.center();
            if (sighting != nullptr)
                center = sighting->frame.to_world(BodyFrames<N, T>(step_).part_frame(index).to_world(center));
            const T travel = (math::length(platform.velocity.at(center - platform.center_at(T(0)))) +
                              angular::length(platform.velocity.angular) * body.size.reach) *
                             step_.time_step;
            const std::size_t count = found_.own_pairs.size();
            if (platform.was_posed) collide(platform, index, rider.reach_to(collider), sighting);
            const std::uint32_t pair = graph_.find(index, platform.collider);
            const bool is_near = found_.own_pairs.size() > count || pair != no_index;
            if (!is_near && travel <= rider.look_ahead) return;
            const Pose<N, T> pose = sighting != nullptr ? carried(sighting->frame, rider.pose) : rider.pose;
            if (!is_near && !box.intersects(bounds_of(proxy_at(rider.shape, pose)))) return;
            step_.bodies[step_.bodies.slot_at(index)].time_at_rest = T(0);
            const std::uint32_t row = step_.rouse(index);
            step_.flight(row).needs_sweep |=
                travel > rider.look_ahead || step_.body(row).size.may_pierce(travel, step_.flight(row).skin);
        };
        const auto find = [&](const Search<N, T>& search, FunctionRef<void(std::uint32_t)> visit) {
            step_.world.scene.for_each_reached(search, visit);
        };
        if (!step_.world.gluing) return find({.box = box}, [&](std::uint32_t index) { meet(index, nullptr); });
        Observer<N, T> observer = observer_of(collider);
        observer.pose = platform.start;
        step_.world.gluing.look({colliders_, observer, {.box = box}, find, [&](const Sighting<N, T>& seen) {
                                     if (!seen.is_hidden) meet(seen.index, &seen);
                                 }});
    }

    void collide(const Platform<N, T>& platform, std::uint32_t rider, T margin, const Sighting<N, T>* sighting) {
        const std::array ends{std::min(rider, platform.collider), std::max(rider, platform.collider)};
        Footholds<N, T> footholds;
        if (colliders_[platform.collider].may_be_one_way)
            add_footholds(colliders_, graph_, rider, graph_.find(rider, platform.collider), footholds);
        std::optional<SightedShape<N, T>> sighted;
        if (sighting != nullptr) {
            sighted.emplace(*sighting, colliders_[rider].shape, colliders_[rider].pose);
            carry_footholds(footholds, sighting->frame);
        }
        ShapeProxy<N, T> own = sighted ? sighted->proxy() : colliders_[rider].proxy();
        own.footholds = &footholds;
        const auto proxy = [&](std::uint32_t index) {
            return index == rider ? own : proxy_at(colliders_[index].shape, platform.start);
        };
        for_each_proxy_manifold<N, T>(proxy(ends[0]), proxy(ends[1]), {margin}, [&](const Manifold<N, T>& manifold) {
            fill_materials(found_.own_manifolds.push_back(manifold), colliders_[ends[0]].material,
                           colliders_[ends[1]].material);
            found_.own_pairs.push_back(ends);
            if (sighting == nullptr) return true;
            const Pose<N, T>& frame =
                found_.own_frames.push_back(ends[0] == rider ? sighting->frame.inverse() : sighting->frame);
            if (ends[0] == rider) found_.own_manifolds.back() = carried(frame, found_.own_manifolds.back());
            return true;
        });
    }

    /// A pair is added with the higher of its rows: now, if that is from `first` up to `end`.
    GRAZE_INLINE void visit_pair(const ContactPair<T>& pair, std::uint32_t first, std::uint32_t end) {
        if (pair.manifold_count == 0 || !pair.allowed || pair.time_of_impact < T(1)) return;
        if (is_stale(pair.ends[0]) || is_stale(pair.ends[1])) return;
        const std::array rows{step_.row_at(pair.ends[0]), step_.row_at(pair.ends[1])};
        if (std::max(rows[0], rows[1]) - first >= end - first) return;
        if (std::min(rows[0], rows[1]) == 0) {
            const std::uint32_t partner = pair.ends[rows[0] == 0 ? 0 : 1];
            if (step_.is_dynamic(partner)) {
                if (pair.touches || is_closing(pair.partner_of(partner), pair)) step_.rouse(partner);
                return;
            }
            if (const Platform<N, T>* platform = step_.platform_at(partner); platform != nullptr && platform->was_posed)
                return;
        }
        const Manifold<N, T>* const manifolds = graph_.manifolds_in(pair).data();
        for (std::uint32_t i = 0; i < pair.manifold_count; ++i)
            add(pair.ends, rows, manifolds + i, pair.first_manifold + i, pair.touches, pair.is_glued);
    }

    /// Whether a body will reach a sleeping one in this step.
    [[nodiscard]] GRAZE_NOINLINE bool is_closing(std::uint32_t collider, const ContactPair<T>& pair) const {
        const Flight<N, T>& flight = step_.flight(step_.row_at(collider));
        const T step = pair.ends[0] == collider ? step_.time_step : -step_.time_step;
        const Twist<N, T>& velocity = flight.initial == Twist<N, T>{} ? flight.velocity : flight.initial;
        bool closes = false;
        BodyFrames<N, T>(step_).for_each_manifold(collider, pair, [&](const Manifold<N, T>& manifold) {
            for (const ManifoldPoint<N, T>& p : manifold.points) {
                const T approach = math::dot(velocity.at(p.point - flight.center), manifold.normal) * step;
                closes = closes || approach + flight.skin + p.depth > T(0);
            }
        });
        return closes;
    }

    /// Takes each manifold that has a frame, or a collider that is folded apart from its body, to the space of side
    /// `b`. Until then its `view` only says whether it has a frame.
    GRAZE_NOINLINE void make_views() {
        const BodyFrames<N, T> bodies(step_);
        auto& views = step_.scratch.views;
        for (Constraint<N, T>& constraint : found_.all) {
            std::array<Pose<N, T>, 2> frames{};
            if (std::exchange(constraint.view, no_index) != no_index)
                frames[constraint.colliders[0] > constraint.colliders[1] ? 0 : 1] =
                    constraint.place != no_index
                        ? graph_.frame_at(constraint.place)
                        : found_
                              .own_frames[static_cast<std::size_t>(constraint.manifold - found_.own_manifolds.data())];
            else if (is_first_collider(constraint, 0) && is_first_collider(constraint, 1)) continue;

            const Pose<N, T> of_a = constraint.rows[0] != 0 ? bodies.part_frame(constraint.colliders[0]) : Pose<N, T>{};
            const Pose<N, T> to_b = carried(frames[1], bodies.part_frame(constraint.colliders[1])).inverse();
            if (to_b == Pose<N, T>{} && frames[0] == to_b && of_a == to_b) continue;
            constraint.view = static_cast<std::uint32_t>(views.size());
            for (Pose<N, T>& frame : frames) frame = carried(to_b, frame);
            ConstraintView<N, T>& view = views.push_back({carried(to_b, *constraint.manifold), frames,
                                                          carried(frames[0], of_a), step_.flight(constraint.rows[0])});
            view.flight.initial = turned(view.body_frame.rotation, view.flight.initial);
            view.flight.acceleration = view.body_frame.rotation * view.flight.acceleration;
            view.flight.center = view.body_frame.to_world(view.flight.center);
        }
        for (Constraint<N, T>& constraint : found_.all) {
            if (constraint.view != no_index) constraint.manifold = &views[constraint.view].manifold;
        }
    }

    [[nodiscard]] bool is_first_collider(const Constraint<N, T>& constraint, std::size_t side) const {
        return constraint.rows[side] == 0 ||
               step_.body(constraint.rows[side]).first_collider == constraint.colliders[side];
    }

    GRAZE_INLINE void add(const std::array<std::uint32_t, 2>& ends, const std::array<std::uint32_t, 2>& rows,
                          const Manifold<N, T>* manifold, std::uint32_t place, bool touches, bool has_frame) {
        if (rows[0] == rows[1]) return;
        const bool is_swapped = rows[1] == 0;
        found_.all.resize_for_overwrite(found_.all.size() + 1);
        found_.all[found_.all.size() - 1] = {manifold,
                                             {is_swapped ? 0 : rows[0], is_swapped ? rows[0] : rows[1]},
                                             {is_swapped ? ends[1] : ends[0], is_swapped ? ends[0] : ends[1]},
                                             place,
                                             has_frame ? 0 : no_index,
                                             touches};
    }

    const StepState<N, T>& step_;
    ColliderTable<N, T>& colliders_;
    const ContactGraph<N, T>& graph_;
    ConstraintScratch<N, T>& found_;
    bool has_pending_edits_ = false;
};

}  // namespace GRAZE_NAMESPACE::detail
