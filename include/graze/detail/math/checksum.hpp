#pragma once

#include <bit>
#include <cstdint>
#include <graze/core/ids.hpp>
#include <graze/math/aabb.hpp>
#include <graze/math/pose.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Hashes values, never their bytes, so that padding and layout do not show.
class GRAZE_OWN_COPY Checksum {
public:
    /// The hash of one item of a set. The sum of these does not depend on their order, so an edit can subtract the item
    /// that it replaces and add the new one.
    [[nodiscard]] GRAZE_INLINE static std::uint64_t of(const auto&... values) {
        Checksum sum;
        // One more round keeps the differences between similar items from cancelling in a sum.
        sum.add(values..., 0);
        return sum.value();
    }

    [[nodiscard]] GRAZE_INLINE std::uint64_t value() const { return state_; }

    GRAZE_INLINE void add(const auto&... values) { (add_one(values), ...); }

private:
    GRAZE_INLINE void add_one(std::integral auto value) {
        state_ = (state_ ^ static_cast<std::uint64_t>(value)) * 0x9E3779B97F4A7C15U;
        state_ ^= state_ >> 29U;
    }

    // Both zeros hash alike.
    GRAZE_INLINE void add_one(float value) { add_one(value == 0 ? 0 : std::bit_cast<std::uint32_t>(value)); }
    GRAZE_INLINE void add_one(double value) { add_one(value == 0 ? 0 : std::bit_cast<std::uint64_t>(value)); }
    GRAZE_INLINE void add_one(Fixed value) { add_one(value.raw()); }
    GRAZE_INLINE void add_one(ColliderId id) { add_one(id.bits()); }

    template <Vector V>
    GRAZE_INLINE void add_one(const V& v) {
        for (int axis = 0; axis < vector_size<V>; ++axis) add_one(at(v, axis));
    }

    template <Matrix M>
    void add_one(const M& matrix) {
        for (int axis = 0; axis < vector_size<Column<M>>; ++axis) add_one(at(matrix, axis));
    }

    template <int N, Scalar T>
    void add_one(const Aabb<N, T>& box) {
        add(box.min, box.max);
    }

    template <int N, Scalar T>
    void add_one(const Pose<N, T>& pose) {
        add(pose.position, pose.rotation.matrix());
    }

    std::uint64_t state_ = 0x243F6A8885A308D3U;
};

}  // namespace GRAZE_NAMESPACE::detail
