#pragma once

#include <array>
#include <cstddef>
#include <graze/detail/simd/lanes.hpp>
#include <graze/math/mat.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Eight vectors in memory as a structure of arrays: one axis after the other.
template <int N, Scalar T>
struct VecBlock {
    std::array<std::array<T, lane_count>, std::size_t{N}> axes;

    [[nodiscard]] GRAZE_INLINE Vec<N, T> get(std::size_t lane) const {
        if constexpr (N == 2) return {axes[0][lane], axes[1][lane]};
        else return {axes[0][lane], axes[1][lane], axes[2][lane]};
    }

    GRAZE_INLINE void set(std::size_t lane, const Vec<N, T>& v) {
        axes[0][lane] = v.x;
        axes[1][lane] = v.y;
        if constexpr (N == 3) axes[2][lane] = v.z;
    }
};

inline namespace GRAZE_ISA {

/// Eight vectors in registers. A vector converts to lanes that all hold it. In 2D, `z` is zero and unused.
template <int N, Scalar T>
struct VecLanes {
    Lanes<T> x;
    Lanes<T> y;
    Lanes<T> z{T(0)};

    VecLanes() = default;

    GRAZE_INLINE VecLanes(const Lanes<T>& xs, const Lanes<T>& ys, const Lanes<T>& zs = T(0)) : x(xs), y(ys), z(zs) {}

    GRAZE_INLINE VecLanes(const Vec<N, T>& v) : x(v.x), y(v.y) {
        if constexpr (N == 3) z = v.z;
    }

    GRAZE_INLINE VecLanes(const VecBlock<N, T>& block)
        : x(Lanes<T>::load(block.axes[0].data())), y(Lanes<T>::load(block.axes[1].data())) {
        if constexpr (N == 3) z = Lanes<T>::load(block.axes[2].data());
    }

    GRAZE_INLINE void store(VecBlock<N, T>& block) const {
        x.store(block.axes[0].data());
        y.store(block.axes[1].data());
        if constexpr (N == 3) z.store(block.axes[2].data());
    }

    friend GRAZE_INLINE VecLanes operator+(const VecLanes& a, const VecLanes& b) {
        if constexpr (N == 2) return {a.x + b.x, a.y + b.y};
        else return {a.x + b.x, a.y + b.y, a.z + b.z};
    }

    friend GRAZE_INLINE VecLanes operator-(const VecLanes& a, const VecLanes& b) {
        if constexpr (N == 2) return {a.x - b.x, a.y - b.y};
        else return {a.x - b.x, a.y - b.y, a.z - b.z};
    }

    friend GRAZE_INLINE VecLanes operator*(const VecLanes& a, const Lanes<T>& factor) {
        if constexpr (N == 2) return {a.x * factor, a.y * factor};
        else return {a.x * factor, a.y * factor, a.z * factor};
    }

    friend GRAZE_INLINE Lanes<T> dot(const VecLanes& a, const VecLanes& b) {
        if constexpr (std::same_as<T, Fixed>) return a.fixed_dot(b);
        else if constexpr (N == 2) return a.x * b.x + a.y * b.y;
        else return a.x * b.x + a.y * b.y + a.z * b.z;
    }

    friend GRAZE_INLINE auto cross(const VecLanes& a, const VecLanes& b) {
        if constexpr (N == 2) return a.x * b.y - a.y * b.x;
        else return VecLanes(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
    }

    /// `matrix` times each vector.
    [[nodiscard]] GRAZE_INLINE VecLanes mapped(const Mat<N, T>& matrix) const {
        if constexpr (std::same_as<T, Fixed>) {
            const Mat<N, T> rows = math::transpose(matrix);
            return {fixed_dot(rows[0]), fixed_dot(rows[1]), N == 3 ? fixed_dot(rows[N - 1]) : z};
        } else {
            const VecLanes planar = VecLanes(matrix[0]) * x + VecLanes(matrix[1]) * y;
            if constexpr (N == 2) return planar;
            else return planar + VecLanes(matrix[2]) * z;
        }
    }

private:
    [[nodiscard]] Vec<N, T> lane(std::size_t i) const {
        if constexpr (N == 2) return {x.parts[0][i], y.parts[0][i]};
        else return {x.parts[0][i], y.parts[0][i], z.parts[0][i]};
    }

    /// Rounds once, as `math::dot` does.
    [[nodiscard]] GRAZE_OWN_COPY GRAZE_KERNEL Lanes<T> fixed_dot(const VecLanes& other) const {
        Lanes<T> result;
        for (std::size_t i = 0; i < lane_count; ++i) result.parts[0][i] = math::dot(lane(i), other.lane(i));
        return result;
    }
};

}  // namespace GRAZE_ISA
}  // namespace GRAZE_NAMESPACE::detail
