#pragma once

// The seams of a wrapped world. Each collider is stored once, with its origin in the cell. A search is repeated for
// each lap that brings it into the extent of those colliders.
//
//        extent:  :|      cell      |  :
//     [search  ]   |             [a]|        a: a collider that sticks out of the cell, and is found one lap back

#include <graze/detail/spaces/wrapped/laps.hpp>
#include <graze/detail/world/collider_view.hpp>

namespace GRAZE_NAMESPACE::detail {

/// How many periods a cast is followed for, along any axis.
inline constexpr int max_cast_periods = 64;

template <int N, Scalar T>
[[nodiscard]] bool is_half_space(const ShapeProxy<N, T>& proxy) {
    return proxy.is_convex() && proxy.convex.kind == CoreKind::HalfSpace;
}

/// Why a wrapped world cannot hold a shape at a pose, if it cannot.
template <int N, Scalar T>
[[nodiscard]] std::optional<Error> find_misfit(const Wrapping<N, T>& wrapping, const AnyShape<N, T>& shape,
                                               const Pose<N, T>& pose, T margin) {
    // In periods. The first bounds the number of laps, and the second keeps counts of periods small.
    constexpr int widest_shape = 2;
    constexpr int furthest_shape = 1024;

    const ShapeProxy<N, T> proxy = proxy_at(shape, pose);
    const Aabb<N, T> box = bounds_of(proxy).padded(margin);
    const Vec<N, T> half_extents = box.half_extents();
    const Vec<N, T> off_center = box.center() - pose.position;
    for (int axis = 0; axis < N; ++axis) {
        const T period = at(wrapping.periods(), axis);
        const auto number = static_cast<std::size_t>(axis);
        if (!wrapping.wraps(axis)) continue;
        if (is_half_space(proxy)) {
            if (math::abs(at(proxy.convex.plane_normal(), axis)) <= tolerance::length(T(1))) continue;
            return Error(ErrorCode::BadArgument, "the half-space is not level along axis {}, which wraps", number);
        }
        if (!(at(half_extents, axis) <= period * T(widest_shape) * half<T>))
            return Error(ErrorCode::OutOfRange, "on axis {} the collider is more than two periods wide", number);
        if (math::abs(at(off_center, axis)) > math::min(period * T(furthest_shape), max_coordinate<T> / T(4)))
            return Error(ErrorCode::OutOfRange, "on axis {} the shape is too far from its own origin", number);
    }
    return {};
}

template <int N, Scalar T>
class Seams {
public:
    using V = Vec<N, T>;
    using Box = Aabb<N, T>;

    Seams(const Wrapping<N, T>& wrapping, std::pmr::memory_resource* memory)
        : wrapping_(wrapping), extent_(flat_cell()), outliers_(memory) {}

    [[nodiscard]] const Wrapping<N, T>& wrapping() const { return wrapping_; }
    [[nodiscard]] Gluing<N, T> gluing() const { return {this, &ops}; }

    /// So that the next `include` allocates nothing.
    void reserve() { outliers_.reserve_more(1); }

    /// After a collider has been added, moved or reshaped.
    void include(const ColliderTable<N, T>& colliders, std::uint32_t index) {
        const Collider<N, T>& collider = colliders[index];
        if (!collider.alive) return;
        const Box bounds = proxy_bounds(colliders, index);
        const Box box{flattened(bounds.min), flattened(bounds.max)};
        // A half-space is its own copy.
        if (!extent_.encloses(box) && !is_half_space(proxy_of(collider.shape))) include(box);
    }

    /// The extent only grows, so after many edits it is found afresh.
    void include_edits(const ColliderTable<N, T>& colliders) {
        constexpr std::size_t edits_per_collider = 32;
        // The world's own calls have included all but paths, and what a solver has moved.
        if (colliders.has_continuous() || colliders.journal().is_kept()) {
            for (const std::uint32_t index : colliders.edited()) include(colliders, index);
        }
        edit_count_ += colliders.edited().size();
        if (edit_count_ <= colliders.slot_count() * edits_per_collider) return;

        outliers_.reserve_more(outliers_.size());
        edit_count_ = 0;
        extent_ = flat_cell();
        outliers_.clear();
        for (std::uint32_t index = 0; index < colliders.slot_count(); ++index) include(colliders, index);
    }

    /// The laps by which some collider may be shifted into the box. Of a very wide box, only the center counts.
    void for_each_lap(const Box& box, const std::invocable<Laps<N>> auto& visit) const {
        const LapRange<N> main = laps_of(extent_, box);
        main.for_each(visit);
        for (std::size_t i = 0; i < outliers_.size(); ++i) {
            laps_of(outliers_[i], box).for_each([&](const Laps<N>& laps) {
                if (!main.holds(laps) && !outliers_hold(i, box, laps)) visit(laps);
            });
        }
    }

    /// Each once, for one period of the path at a time.
    void for_each_lap_along(const Box& box, const V& direction, FunctionRef<T()> limit,
                            FunctionRef<void(const Laps<N>&)> visit) const {
        const T periods_per_unit = periods_in(wrapping_, direction);
        const T step = periods_per_unit > T(2) / unbounded<T> ? T(1) / periods_per_unit : unbounded<T>;
        const V forward = flattened(direction);
        std::optional<Box> done;
        LapRange<N> done_laps;
        T from(0);
        for (int piece = 0; piece <= max_cast_periods; ++piece) {
            const T to = from + math::min(step, limit() - from);
            const V first = forward * from;
            const V last = forward * to;
            const Box swept = with_tolerance(Box{box.min + math::min(first, last), box.max + math::max(first, last)});
            for_each_lap(swept, [&](const Laps<N>& laps) {
                if (!done || (!done_laps.holds(laps) && !outliers_hold(outliers_.size(), *done, laps))) visit(laps);
            });
            if (step >= limit() - from) return;
            done = swept;
            done_laps = laps_of(extent_, swept);
            from = to;
        }
    }

private:
    [[nodiscard]] V flattened(const V& v) const {
        return generate<V>([&](int axis) { return wrapping_.wraps(axis) ? at(v, axis) : T(0); });
    }

    [[nodiscard]] Box flat_cell() const {
        const Box cell = cell_of(wrapping_);
        return {flattened(cell.min), flattened(cell.max)};
    }

    /// A shape that is far from its own origin gets another extent, or every search would try all the laps between.
    void include(const Box& bounds) {
        constexpr T max_periods_apart = T(3);
        const Box box = clipped(bounds, extent_);
        const auto is_beside = [&](const V& center) {
            return periods_in(wrapping_, box.center() - center) <= max_periods_apart;
        };
        if (is_beside(cell_of(wrapping_).center())) return void(extent_ = extent_.merged(box));
        for (Box& outlier : outliers_) {
            if (is_beside(outlier.center())) return void(outlier = outlier.merged(box));
        }
        outliers_.push_back(box);
    }

    [[nodiscard]] Box clipped(const Box& box, const Box& extent) const {
        const V center = is_bounded(box) ? box.center() : math::clamp(extent.center(), box.min, box.max);
        // In periods, so sixteen in all. That bounds the work for an unbounded box.
        constexpr T max_half_width = T(8);
        const Box widest = Box::around(center, wrapping_.periods() * max_half_width);
        return {math::max(box.min, widest.min), math::min(box.max, widest.max)};
    }

    [[nodiscard]] LapRange<N> laps_of(const Box& extent, const Box& box) const {
        return laps_to_meet(wrapping_, extent, clipped(box, extent));
    }

    [[nodiscard]] bool outliers_hold(std::size_t count, const Box& box, const Laps<N>& laps) const {
        return std::any_of(outliers_.begin(), outliers_.begin() + count,
                           [&](const Box& outlier) { return laps_of(outlier, box).holds(laps); });
    }

    /// Whether no lap but the first can bring anything into the box. It takes no division.
    [[nodiscard]] bool is_inland(const Box& box) const {
        for (int axis = 0; axis < N; ++axis) {
            const T period = at(wrapping_.periods(), axis);
            if (period > T(0) && (at(box.min, axis) <= at(extent_.max, axis) - period ||
                                  at(box.max, axis) >= at(extent_.min, axis) + period))
                return false;
        }
        return outliers_.empty();
    }

    static void look(const void* space, const Look<N, T>& look) {
        const Seams& self = *static_cast<const Seams*>(space);
        const Search<N, T>& search = look.search;
        const auto search_lap = [&](const Laps<N>& laps) {
            const bool is_plain = laps == Laps<N>(0);
            if (is_plain && look.observer.skips_plain) return;
            Sighting<N, T> sighting{.frame = {.position = offset_of(self.wrapping_, laps)}};
            const Box box{search.box.min - sighting.frame.position, search.box.max - sighting.frame.position};
            look.find({search.kind, is_plain ? box : with_tolerance(box), search.travel, search.limit},
                      [&](std::uint32_t index) {
                          sighting.index = index;
                          if (is_plain || !is_half_space(proxy_of(look.colliders[index].shape))) look.visit(sighting);
                      });
        };
        const Box box = search.box.padded(look.observer.slack);
        const bool is_still = search.travel == V{};
        if (is_half_space(look.observer.shape) || (is_still && self.is_inland(box))) return search_lap(Laps<N>(0));

        // A half-space is seen from anywhere, and only in the first lap.
        search_lap(Laps<N>(0));
        const auto search_other = [&](const Laps<N>& laps) {
            if (laps != Laps<N>(0)) search_lap(laps);
        };
        if (is_still) self.for_each_lap(box, search_other);
        else self.for_each_lap_along(box, search.travel, [&] { return search.limit; }, search_other);
    }

    static Pose<N, T> fold(const void* space, const V& /*from*/, const V& to) {
        return {.position = static_cast<const Seams*>(space)->wrapping_.wrap(to) - to};
    }

    static Pose<N, T> nearest(const void* space, const V& point, const V& eye) {
        const Seams& self = *static_cast<const Seams*>(space);
        const Wrapping<N, T>& wrapping = self.wrapping_;
        if (all_at_most(self.flattened(math::abs(eye - point)), wrapping.periods() / T(4))) return {};
        return {.position = offset_of(wrapping, laps_in(wrapping, eye - point + wrapping.periods() * half<T>))};
    }

    static constexpr GluingOps<N, T> ops{.look = look, .fold = fold, .nearest = nearest};

    Wrapping<N, T> wrapping_;
    Box extent_;           // Holds the cell and most colliders, on the axes that wrap.
    Array<Box> outliers_;  // They hold the rest.
    std::size_t edit_count_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
