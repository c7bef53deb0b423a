#pragma once

#include <bit>
#include <graze/detail/core/paged_array.hpp>
#include <graze/detail/world/collider_record.hpp>

namespace GRAZE_NAMESPACE::detail {

/// The colliders that are in a world's broadphase, which are all but its scenery: their ids there, and what they have
/// in common.
template <int N, Scalar T>
class MoverTable {
public:
    explicit MoverTable(std::pmr::memory_resource* memory) : movers_(memory) {}

    [[nodiscard]] std::size_t size() const { return size_; }

    /// Null for a collider that is not in the broadphase.
    [[nodiscard]] GRAZE_INLINE ProxyId proxy_of(std::size_t index) const { return movers_.get(index).proxy; }

    /// True if no layers, masks or bodies keep any two apart. It may be false even so.
    [[nodiscard]] bool all_may_pair() const { return choosy_count_ == 0; }

    /// About the geometric mean of the sides of their boxes, which a few huge or tiny ones hardly change.
    [[nodiscard]] T typical_side() const {
        const auto log_side = static_cast<std::uint32_t>(size_ > 0 ? log_side_sum_ / size_ : 0);
        if constexpr (std::floating_point<T>) {
            return T(std::bit_cast<float>(log_side << 16U));
        } else {
            const std::uint32_t exponent = std::max(log_side >> 7U, 1U) - 1;
            return T::from_raw(static_cast<std::int64_t>(std::uint64_t{log_side - (exponent << 7U)} << exponent));
        }
    }

    /// A null `proxy` erases the collider.
    void set(std::size_t index, ProxyId proxy, const Collider<N, T>& collider, const Aabb<N, T>& box) {
        Mover& mover = movers_.writable(index);
        size_ -= mover.proxy ? 1U : 0U;
        choosy_count_ -= mover.is_choosy ? 1U : 0U;
        log_side_sum_ -= mover.log_side;
        mover = {};
        if (!proxy) return;
        // All that are in the first layer and look for it pair with each other.
        mover = {proxy, log_side_of(box), (collider.layers & collider.mask & 1U) == 0 || collider.body != 0};
        ++size_;
        choosy_count_ += mover.is_choosy ? 1U : 0U;
        log_side_sum_ += mover.log_side;
    }

    /// Calls `visit(index)` in order.
    void for_each(std::invocable<std::uint32_t> auto&& visit) const {
        movers_.for_each([&](std::size_t index, const Mover& mover) {
            if (mover.proxy) visit(static_cast<std::uint32_t>(index));
        });
    }

private:
    struct Mover {
        ProxyId proxy{};
        std::uint16_t log_side = 0;
        bool is_choosy = false;
    };

    /// The upper bits of a positive float rise with its logarithm. `Fixed` gets the same form from integers.
    [[nodiscard]] static std::uint16_t log_side_of(const Aabb<N, T>& box) {
        const Vec<N, T> half_sides = math::min(box.half_extents(), Vec<N, T>(max_coordinate<T>));
        const T side = math::dot(half_sides, Vec<N, T>(T(2))) / T(N);
        if constexpr (std::floating_point<T>) {
            return static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(math::abs(static_cast<float>(side))) >> 16U);
        } else {
            const auto raw = static_cast<std::uint64_t>(math::abs(side).raw());
            const auto exponent = static_cast<unsigned>(std::bit_width(raw >> 8U));
            return static_cast<std::uint16_t>((exponent << 7U) + (raw >> exponent));
        }
    }

    PagedArray<Mover> movers_;  // By collider.
    std::size_t size_ = 0;
    std::size_t choosy_count_ = 0;
    std::uint64_t log_side_sum_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail
