#pragma once

// Casts and distance queries on a shape that can only hand out its parts within a box. A cast asks for one short piece
// of its path after another, and a distance query for ever larger boxes. A part that several of them meet is reported
// by the one that reaches its bounds first.

#include <graze/detail/bvh/search_key.hpp>
#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/proxy/shape_proxy.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Returns false to stop.
template <int N, Scalar T>
using RegionVisitor = FunctionRef<bool(const Part<N, T>&)>;

/// Hands out the parts that touch a box, and perhaps others.
template <int N, Scalar T>
using RegionQuery = FunctionRef<void(const Aabb<N, T>&, RegionVisitor<N, T>)>;

template <int N, Scalar T>
class RegionSearch {
public:
    RegionSearch(const Aabb<N, T>& bounds, const Search<N, T>& question, RegionQuery<N, T> query,
                 PartVisitor<N, T> visit)
        : bounds_(bounds), question_(question), query_(query), visit_(visit) {}

    void run() {
        const std::optional<T> first = search_key(question_, with_tolerance(bounds_));
        if (!first) return;
        const bool is_cast = question_.kind == SearchKind::Along && question_.travel != Vec<N, T>{};
        if (is_cast && is_bounded(question_.box)) follow_path(*first);
        else if (question_.kind == SearchKind::Nearest && is_bounded(question_.box)) grow_box(*first);
        else visit_between(is_cast ? bounds_ : question_.box, T(-1), unbounded<T>);
    }

private:
    /// The size of the parts is not known. This is near it for terrain, which is some dozens of cells high.
    [[nodiscard]] T stride() const {
        return math::max(math::min_component(bounds_.half_extents()) / T(16),
                         math::max_component(question_.box.max - question_.box.min));
    }

    void follow_path(T start) {
        const Vec<N, T>& travel = question_.travel;
        const int axis = math::largest_axis(math::abs(travel));
        const T speed = math::abs(at(travel, axis));
        const Vec<N, T> widths = (bounds_.max - bounds_.min) + (question_.box.max - question_.box.min);
        const T across = at(widths, axis);
        // Dividing only by what is large enough keeps `Fixed` in range.
        const bool leaves =
            question_.limit - start > T(1) ? speed > across / (question_.limit - start) : speed > across;
        const T end = leaves ? math::min(start + across / speed, question_.limit) : question_.limit;
        constexpr T max_steps = T(1024);
        const T length = (end - start) * speed;
        const T steps = length >= stride() * max_steps ? max_steps : math::max(length / stride(), T(1));
        const T step = (end - start) / steps;
        const auto box_at = [&](T t) {
            return Aabb<N, T>{question_.box.min + travel * t, question_.box.max + travel * t};
        };
        T from(-1);
        for (T count(1); from < question_.limit; count += T(1)) {
            const bool is_last = count >= steps;
            const T to = is_last ? end : start + step * count;
            const Aabb<N, T> piece = box_at(math::max(from, start)).merged(box_at(to));
            const T rounding = tolerance::length(math::max_abs(question_.box.max) + to * speed) * T(2);
            visit_between(with_tolerance(piece, rounding), from, is_last ? unbounded<T> : to);
            if (is_last) return;
            from = to;
        }
    }

    void grow_box(T start) {
        T reach = math::max(stride(), math::max_component(bounds_.half_extents()) / T(4096));
        for (T from(-1); from < question_.limit; reach *= T(2)) {
            const T to = math::min(start + reach, question_.limit);
            const Aabb<N, T> box = with_tolerance(question_.box, to);
            const bool is_last =
                math::min(box.min, bounds_.min) == box.min && math::max(box.max, bounds_.max) == box.max;
            visit_between(box, from, is_last ? unbounded<T> : to);
            if (is_last || !(reach > T(0))) return;
            from = to;
        }
    }

    /// Visits the parts whose keys are above `from` and at most `to`.
    void visit_between(const Aabb<N, T>& box, T from, T to) {
        const Aabb<N, T> region{math::max(box.min, bounds_.min), math::min(box.max, bounds_.max)};
        if (!(math::min_component(region.max - region.min) >= T(0))) return;
        query_(region, [&](const Part<N, T>& part) {
            const std::optional<T> key = search_key(question_, bounds_of(part.proxy));
            if (key && *key > from && *key <= to && question_.limit >= T(0)) question_.limit = visit_(part);
            return question_.limit >= T(0);
        });
    }

    Aabb<N, T> bounds_;
    Search<N, T> question_;
    RegionQuery<N, T> query_;
    PartVisitor<N, T> visit_;
};

/// Answers any search on the parts within `bounds`. No box that it asks for reaches beyond those.
template <int N, Scalar T>
void search_by_regions(const Aabb<N, T>& bounds, const Search<N, T>& question,
                       std::type_identity_t<RegionQuery<N, T>> query, std::type_identity_t<PartVisitor<N, T>> visit) {
    RegionSearch<N, T>(bounds, question, query, visit).run();
}
GRAZE_ENTRY_POINT(search_by_regions);

}  // namespace GRAZE_NAMESPACE::detail
