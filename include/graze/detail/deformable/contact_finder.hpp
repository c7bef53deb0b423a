#pragma once

// The discrete contacts between the triangles of two deformable meshes, or within one.
//
// A triangle is a thin slab: all points within half the thickness of it. Two slabs touch if the distance between the
// triangles is at most the mean thickness. The BVHs give the candidate pairs, and triangle_gap.hpp their closest
// points.

#include <graze/core/function_ref.hpp>
#include <graze/deformable/deformable_mesh.hpp>
#include <graze/deformable/results.hpp>
#include <graze/detail/deformable/triangle_gap.hpp>
#include <graze/detail/geometry/barycentric.hpp>
#include <graze/detail/geometry/triangle_normal.hpp>

namespace GRAZE_NAMESPACE::detail {

template <Scalar T>
using DeformableVisitor = FunctionRef<bool(const DeformableContact<3, T>&)>;

/// For triangles that touch or cross, whose closest points give no direction: the face normal of least penetration.
template <Scalar T>
[[nodiscard]] GRAZE_NOINLINE Vec<3, T> separating_normal(const TriangleCorners<T>& a, const TriangleCorners<T>& b) {
    Vec<3, T> best = math::unit_axis<Vec<3, T>>(1);
    T min_overlap = unbounded<T>;
    for (const TriangleCorners<T>& face : {a, b}) {
        const Vec<3, T> normal = math::normalize(triangle_normal(face[1] - face[0], face[2] - face[0]));
        if (normal == Vec<3, T>(T(0))) continue;
        for (const Vec<3, T>& direction : {normal, -normal}) {
            T overlap = -unbounded<T>;
            for (std::size_t i = 0; i < 9; ++i) overlap = math::max(overlap, math::dot(a[i / 3] - b[i % 3], direction));
            if (!(overlap < min_overlap)) continue;
            min_overlap = overlap;
            best = direction;
        }
    }
    return best;
}

inline namespace GRAZE_ISA {

/// Gathers the pairs of triangles whose boxes touch, and measures them eight at a time.
template <Scalar T>
class ContactFinder {
public:
    GRAZE_KERNEL static void run(const DeformableData<T>& a, const DeformableData<T>& b, bool is_self,
                                 DeformableVisitor<T> visit) {
        ContactFinder finder(a, b, visit);
        const bool keep_going = a.tree.for_each_pair(b.tree, is_self, [&](std::uint32_t first, std::uint32_t second) {
            // The pair is always stored, since whether it is kept is hard to predict.
            const std::uint32_t lower = is_self && second < first ? second : first;
            finder.pending_[finder.count_] = {lower, first ^ second ^ lower};
            finder.count_ += std::size_t{!is_self || !a.face(first).adjoins(a.face(second))};
            return finder.count_ < batch || finder.flush();
        });
        if (keep_going) finder.flush();
    }

private:
    /// A batch has 64 pairs, so that one 64-bit mask holds its results.
    static constexpr std::size_t blocks = 8;
    static constexpr std::size_t batch = blocks * lane_count;

    ContactFinder(const DeformableData<T>& a, const DeformableData<T>& b, DeformableVisitor<T> visit)
        : a_(&a), b_(&b), visit_(visit), max_distance_((a.thickness + b.thickness) * half<T>) {}

    /// Each stage is done for the whole batch, so that lanes are not loaded while their scalars are still being stored.
    GRAZE_KERNEL bool flush() {
        const std::size_t count = std::exchange(count_, 0);
        for (std::size_t i = 0; i < count; ++i) {
            pairs_[i / lane_count].set(i % lane_count, a_->corners(pending_[i][0]), b_->corners(pending_[i][1]),
                                       max_distance_);
        }
        std::uint64_t in_reach = 0;
        for (std::size_t block = 0; block * lane_count < count; ++block) {
            TriangleGapFinder<T>::find(pairs_[block], gaps_[block]);
            in_reach |= std::uint64_t{gaps_[block].in_reach} << block * lane_count;
        }
        while (in_reach != 0) {
            const std::size_t i = pop_lane(in_reach);
            // The lanes past `count` hold pairs of an earlier batch.
            if (i < count && !report(pending_[i][0], pending_[i][1], gaps_[i / lane_count], i % lane_count))
                return false;
        }
        return true;
    }

    [[nodiscard]] bool report(std::uint32_t first, std::uint32_t second, const TriangleGaps<T>& gaps,
                              std::size_t lane) {
        const TriangleCorners<T> a = a_->corners(first);
        const TriangleCorners<T> b = b_->corners(second);
        const Vec<3, T> on_a = offset_in<T>(a, gaps.weights_a.get(lane));
        const Vec<3, T> on_b = offset_in<T>(b, gaps.weights_b.get(lane));
        // Subtracting the corners first keeps the precision far from the origin.
        const Vec<3, T> across = (b[0] - a[0]) + (on_b - on_a);
        const T rounding = tolerance::length(math::max(math::max_abs(on_a), math::max_abs(on_b)));
        const bool crossing = (gaps.crossing >> lane & 1U) != 0;
        const T gap = crossing ? T(0) : math::length(across);
        if (gap > max_distance_ + rounding) return true;

        DeformableContact<3, T>& contact = contact_;
        contact.part_a = first;
        contact.part = contact.part_b = second;
        contact.normal = gap > rounding ? math::normalize(across) : separating_normal<T>(a, b);
        contact.depth = math::max(max_distance_ - gap, T(0));
        contact.point_a = a[0] + (on_a + contact.normal * (a_->thickness * half<T>));
        contact.point_b = b[0] + (on_b - contact.normal * (b_->thickness * half<T>));
        contact.point = math::midpoint(contact.point_a, contact.point_b);
        contact.barycentric_a = gaps.weights_a.get(lane);
        contact.barycentric_b = gaps.weights_b.get(lane);
        contact.crossing = crossing;
        return visit_(contact);
    }

    const DeformableData<T>* a_;
    const DeformableData<T>* b_;
    DeformableVisitor<T> visit_;
    T max_distance_;
    std::array<std::array<std::uint32_t, 2>, batch> pending_{};
    std::size_t count_ = 0;
    std::array<TrianglePairs<T>, blocks> pairs_{};
    std::array<TriangleGaps<T>, blocks> gaps_{};
    DeformableContact<3, T> contact_;
};

}  // namespace GRAZE_ISA

}  // namespace GRAZE_NAMESPACE::detail
