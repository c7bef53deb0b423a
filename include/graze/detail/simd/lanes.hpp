#pragma once

// Portable SIMD. Algorithms are written once for eight lanes, which map to one AVX2 register of floats, two of SSE2,
// NEON or WebAssembly, or a plain loop. Only operations that round identically everywhere are offered: there is no
// fused multiply-add and no approximate reciprocal. Code that depends on the instruction set lives in an inline
// namespace named after it, so that each version has its own symbols.

#include <bit>
#include <cstddef>
#include <graze/detail/simd/avx2.hpp>
#include <graze/detail/simd/fixed_lanes.hpp>
#include <graze/detail/simd/neon.hpp>
#include <graze/detail/simd/plain.hpp>
#include <graze/detail/simd/sse2.hpp>
#include <graze/detail/simd/wasm.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Data is laid out in blocks of this many lanes on every instruction set, so that all give the same answers.
inline constexpr std::size_t lane_count = 8;

/// `count` rounded up to whole blocks of lanes.
constexpr std::size_t padded_to_lanes(std::size_t count) { return (count + lane_count - 1) / lane_count * lane_count; }

/// Removes the lowest set bit of a mask that has one, and returns its lane.
template <std::unsigned_integral Bits>
GRAZE_INLINE unsigned pop_lane(Bits& bits) {
    const auto lane = static_cast<unsigned>(std::countr_zero(bits));
    bits &= bits - 1;
    return lane;
}

// Runs a statement for each `i` below `count`. GCC unrolls a loop only after inlining it, at thousands of places, which
// takes seconds of a build.
#define GRAZE_EACH_PART(...)                         \
    do {                                             \
        std::size_t i = 0;                           \
        __VA_ARGS__;                                 \
        if constexpr (count > 1) {                   \
            i = 1;                                   \
            __VA_ARGS__;                             \
        }                                            \
        if constexpr (count > 2) {                   \
            GRAZE_UNROLL                             \
            for (i = 2; i < count; ++i) __VA_ARGS__; \
        }                                            \
    } while (false)

inline namespace GRAZE_ISA {

/// The widest register of this instruction set that holds at most `Width` scalars.
template <Scalar T, int Width>
consteval int register_width() {
    if constexpr (requires { Register<T, Width>::width; }) return Width;
    else return register_width<T, Width / 2>();
}

/// A truth value for each lane.
template <Scalar T, int W = lane_count>
struct LaneMask {
    using Ops = Register<T, register_width<T, W>()>;
    static constexpr std::size_t count = W / Ops::width;

    typename Ops::Mask parts[count];  // NOLINT(modernize-avoid-c-arrays): std::array drops a register's attributes

    /// Lane i is bit i.
    [[nodiscard]] GRAZE_INLINE unsigned bits() const {
        unsigned result = 0;
        GRAZE_EACH_PART(result |= Ops::bits(parts[i]) << (i * Ops::width));
        return result;
    }

    friend GRAZE_INLINE LaneMask operator&(const LaneMask& a, const LaneMask& b) {
        LaneMask result;
        GRAZE_EACH_PART(result.parts[i] = Ops::both(a.parts[i], b.parts[i]));
        return result;
    }

    friend GRAZE_INLINE LaneMask operator|(const LaneMask& a, const LaneMask& b) {
        LaneMask result;
        GRAZE_EACH_PART(result.parts[i] = Ops::either(a.parts[i], b.parts[i]));
        return result;
    }
};

/// `W` scalars that are worked on together. A scalar converts to lanes that all hold it.
template <Scalar T, int W = lane_count>
struct Lanes {
    using Mask = LaneMask<T, W>;
    using Ops = typename Mask::Ops;
    using Value = typename Ops::Value;
    static constexpr std::size_t count = Mask::count;

    Value parts[count];  // NOLINT(modernize-avoid-c-arrays): as above

    Lanes() = default;

    GRAZE_INLINE Lanes(T value) { GRAZE_EACH_PART(parts[i] = Ops::broadcast(value)); }

    /// `source` needs no alignment.
    [[nodiscard]] GRAZE_INLINE static Lanes load(const T* source) {
        Lanes result;
        GRAZE_EACH_PART(result.parts[i] = Ops::load(source + i * Ops::width));
        return result;
    }

    GRAZE_INLINE void store(T* target) const { GRAZE_EACH_PART(Ops::store(target + i * Ops::width, parts[i])); }

    [[nodiscard]] GRAZE_INLINE T first() const { return Ops::first(parts[0]); }

    friend GRAZE_INLINE Lanes operator+(const Lanes& a, const Lanes& b) { return each<Lanes, Ops::add>(a, b); }
    friend GRAZE_INLINE Lanes operator-(const Lanes& a, const Lanes& b) { return each<Lanes, Ops::subtract>(a, b); }
    friend GRAZE_INLINE Lanes operator*(const Lanes& a, const Lanes& b) { return each<Lanes, Ops::multiply>(a, b); }
    friend GRAZE_INLINE Lanes operator/(const Lanes& a, const Lanes& b) { return each<Lanes, Ops::divide>(a, b); }
    friend GRAZE_INLINE Lanes min(const Lanes& a, const Lanes& b) { return each<Lanes, Ops::minimum>(a, b); }
    friend GRAZE_INLINE Lanes max(const Lanes& a, const Lanes& b) { return each<Lanes, Ops::maximum>(a, b); }
    friend GRAZE_INLINE Lanes copysign(const Lanes& a, const Lanes& b) { return each<Lanes, Ops::copysign>(a, b); }
    friend GRAZE_INLINE Lanes operator-(const Lanes& a) { return each<Lanes, Ops::negate>(a); }
    friend GRAZE_INLINE Lanes abs(const Lanes& a) { return each<Lanes, Ops::abs>(a); }
    friend GRAZE_INLINE Lanes sqrt(const Lanes& a) { return each<Lanes, Ops::sqrt>(a); }

    friend GRAZE_INLINE Mask operator<(const Lanes& a, const Lanes& b) { return each<Mask, Ops::less>(a, b); }
    friend GRAZE_INLINE Mask operator<=(const Lanes& a, const Lanes& b) { return each<Mask, Ops::less_equal>(a, b); }
    friend GRAZE_INLINE Mask operator>(const Lanes& a, const Lanes& b) { return each<Mask, Ops::less>(b, a); }
    friend GRAZE_INLINE Mask operator>=(const Lanes& a, const Lanes& b) { return each<Mask, Ops::less_equal>(b, a); }
    friend GRAZE_INLINE Mask operator==(const Lanes& a, const Lanes& b) { return each<Mask, Ops::equal>(a, b); }

    /// `a` where the mask holds, and `b` elsewhere.
    friend GRAZE_INLINE Lanes select(const Mask& mask, const Lanes& a, const Lanes& b) {
        return each<Lanes, Ops::select>(mask, a, b);
    }

    /// The least or greatest lane, in every lane.
    friend GRAZE_INLINE Lanes horizontal_min(const Lanes& a) {
        return a.template reduce<Ops::minimum, Ops::horizontal_minimum>();
    }
    friend GRAZE_INLINE Lanes horizontal_max(const Lanes& a) {
        return a.template reduce<Ops::maximum, Ops::horizontal_maximum>();
    }

private:
    template <class Result, auto Operation, class... Operands>
    GRAZE_INLINE static Result each(const Operands&... operands) {
        Result result;
        GRAZE_EACH_PART(result.parts[i] = Operation(operands.parts[i]...));
        return result;
    }

    template <auto Combine, auto Horizontal>
    [[nodiscard]] GRAZE_INLINE Lanes reduce() const {
        // Combining the registers first leaves just one horizontal operation, which is the slow kind.
        Value combined = parts[0];
        GRAZE_EACH_PART(combined = i == 0 ? combined : Combine(combined, parts[i]));
        combined = Horizontal(combined);
        Lanes result;
        GRAZE_EACH_PART(result.parts[i] = combined);
        return result;
    }
};

}  // namespace GRAZE_ISA

#undef GRAZE_EACH_PART

}  // namespace GRAZE_NAMESPACE::detail
