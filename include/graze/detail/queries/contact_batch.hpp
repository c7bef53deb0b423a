#pragma once

#include <algorithm>
#include <graze/detail/convex/batch/contact_block.hpp>
#include <graze/queries/contact.hpp>
#include <graze/shapes/shape_range.hpp>
#include <iterator>

namespace GRAZE_NAMESPACE::detail {

template <ShapeRange R>
using ShapeOfRange = std::remove_cvref_t<decltype(*std::ranges::begin(std::declval<const R&>()))>;

template <ShapeRange R>
using ContactOfRange = Contact<dimension_of<ShapeOfRange<R>>, ScalarOf<ShapeOfRange<R>>>;

template <ShapeRange R>
[[nodiscard]] GRAZE_INLINE decltype(auto) shape_at(const R& shapes, std::size_t index) {
    return std::ranges::begin(shapes)[static_cast<std::ptrdiff_t>(index)];
}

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
            contacts_[block].solve(proxies_a_[block], proxies_b_[block], margin);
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
            proxies_a_[block].set(lane, proxy_of(shape_at(a, first + std::min(lane, last))));
            proxies_b_[block].set(lane, proxy_of(shape_at(b, first + std::min(lane, last))));
        }
    }

    alignas(32) std::array<ProxyBlock<static_kind<A>, N, T>, capacity / lane_count> proxies_a_;
    std::array<ProxyBlock<static_kind<B>, N, T>, capacity / lane_count> proxies_b_;
    std::array<ContactBlock<N, T>, capacity / lane_count> contacts_;
};

template <Shape A, Shape B>
[[nodiscard]] GRAZE_NOINLINE auto single_contact(const A& a, const B& b, ScalarOf<A> margin) {
    return graze::contact(a, b, {.margin = margin});
}

}  // namespace GRAZE_NAMESPACE::detail
