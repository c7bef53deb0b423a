#pragma once

// Contacts of many pairs in one call.

#include <algorithm>
#include <graze/narrowphase/contact.hpp>
#include <graze/narrowphase/convex/contact_block.hpp>
#include <iterator>

namespace graze {

/// Shapes of one type that can be indexed: a span, a vector, or a view that looks them up elsewhere.
template <class R>
concept ShapeRange = requires(const R& shapes) {
    { std::ranges::begin(shapes) } -> std::random_access_iterator;
    requires Shape<std::remove_cvref_t<decltype(*std::ranges::begin(shapes))>>;
    std::ranges::size(shapes);
};

namespace detail {

template <ShapeRange R>
using ShapeOfRange = std::remove_cvref_t<decltype(*std::ranges::begin(std::declval<const R&>()))>;

template <ShapeRange R>
using ContactOfRange = Contact<dimension_of<ShapeOfRange<R>>, ScalarOf<ShapeOfRange<R>>>;

template <ShapeRange R>
[[nodiscard]] GRAZE_INLINE decltype(auto) shape_at(const R& shapes, std::size_t index) {
    return std::ranges::begin(shapes)[static_cast<std::ptrdiff_t>(index)];
}

template <class S>
concept LaneShape =
    std::floating_point<ScalarOf<S>> && (static_kind<S> <= CoreKind::Segment || static_kind<S> == CoreKind::Box);

/// Works through the pairs some blocks at a time: gathering, solving and reporting each run undisturbed.
template <ShapeRange As, ShapeRange Bs, class A = ShapeOfRange<As>, class B = ShapeOfRange<Bs>, int N = dimension_of<A>,
          std::floating_point T = ScalarOf<A>>
class ContactBatch {
public:
    static constexpr std::size_t capacity = 64;

    /// Takes `capacity` pairs from `first` on, and returns a bit for each that may be in contact.
    [[nodiscard]] GRAZE_INLINE std::uint64_t solve(const As& a, const Bs& b, std::size_t first, std::size_t count,
                                                   T margin) {
        const std::size_t block_count = padded_to_lanes(count) / lane_count;
        for (std::size_t block = 0; block < block_count; ++block) {
            if ((block + 1) * lane_count <= count) gather(a, b, block, first + block * lane_count, lane_count - 1);
            else gather(a, b, block, first + block * lane_count, count % lane_count - 1);
        }
        std::uint64_t touching = 0;
        for (std::size_t block = 0; block < block_count; ++block) {
            contacts_[block].solve(forms_a_[block], forms_b_[block], margin);
            touching |= std::uint64_t{contacts_[block].touching} << block * lane_count;
        }
        return touching & UINT64_MAX >> (capacity - count);
    }

    [[nodiscard]] bool is_sure(std::size_t i) const {
        return (contacts_[i / lane_count].sure >> i % lane_count & 1U) != 0;
    }
    [[nodiscard]] GRAZE_INLINE Contact<N, T> get(std::size_t i) const {
        return contacts_[i / lane_count].contact(i % lane_count);
    }

private:
    /// Lanes past `last` repeat it.
    GRAZE_INLINE void gather(const As& a, const Bs& b, std::size_t block, std::size_t first, std::size_t last) {
        GRAZE_UNROLL
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
            forms_a_[block].set(lane, form_of(shape_at(a, first + std::min(lane, last))));
            forms_b_[block].set(lane, form_of(shape_at(b, first + std::min(lane, last))));
        }
    }

    alignas(32) std::array<FormBlock<static_kind<A>, N, T>, capacity / lane_count> forms_a_;
    std::array<FormBlock<static_kind<B>, N, T>, capacity / lane_count> forms_b_;
    std::array<ContactBlock<N, T>, capacity / lane_count> contacts_;
};

template <Shape A, Shape B>
[[nodiscard]] GRAZE_NOINLINE auto single_contact(const A& a, const B& b, ScalarOf<A> margin) {
    return graze::contact(a, b, {.margin = margin});
}

}  // namespace detail

/// Calls `visit(i, contact)`, in order, for each `i` where `contact(a[i], b[i])` has one; it may return false to stop.
/// The ranges must be equally long. Spheres, capsules and boxes in floating point are taken eight pairs at a time, and
/// their contacts then differ from the single call's only by rounding, or in the choice among equally good ones.
/// The cache plays no role.
template <ShapeRange As, ShapeRange Bs, std::invocable<std::size_t, const detail::ContactOfRange<As>&> Visitor>
void for_each_contact(const As& a, const Bs& b, Visitor&& visit,
                      const QueryOptionsOf<detail::ShapeOfRange<As>>& options = {}) {
    using namespace detail;
    GRAZE_ASSERT(std::ranges::size(a) == std::ranges::size(b), "both ranges of a batch must be equally long");
    GRAZE_ASSERT(options.margin >= decltype(options.margin)(0), "a margin must not be negative");
    const auto count = std::min<std::size_t>(std::ranges::size(a), std::ranges::size(b));
    const auto visit_single = [&](std::size_t i) {
        const auto found = single_contact(shape_at(a, i), shape_at(b, i), options.margin);
        return !found || visit_and_continue(visit, i, *found);
    };
    if constexpr (!require_same_space<ShapeOfRange<As>, ShapeOfRange<Bs>>()) {
    } else if constexpr (LaneShape<ShapeOfRange<As>> && LaneShape<ShapeOfRange<Bs>>) {
        ContactBatch<As, Bs> batch;
        for (std::size_t first = 0; first < count; first += batch.capacity) {
            std::uint64_t touching = batch.solve(a, b, first, std::min(count - first, batch.capacity), options.margin);
            while (touching != 0) {
                const std::size_t i = pop_lane(touching);
                if (turns_away(shape_at(a, first + i), shape_at(b, first + i))) continue;
                if (!(batch.is_sure(i) ? visit_and_continue(visit, first + i, batch.get(i)) : visit_single(first + i)))
                    return;
            }
        }
    } else {
        for (std::size_t i = 0; i < count; ++i) {
            if (!visit_single(i)) return;
        }
    }
}

}  // namespace graze
