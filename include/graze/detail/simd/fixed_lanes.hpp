#pragma once

#include <array>
#include <cstddef>
#include <graze/detail/simd/plain.hpp>

#ifdef GRAZE_HAS_AVX2
#include <immintrin.h>
#endif

namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA {

/// No instruction set multiplies or saturates 64-bit lanes, so these are loops. The arithmetic stays out of line, since
/// eight copies of it at each use would only bloat the code.
template <>
struct Register<Fixed, 8> {
    using Value = std::array<Fixed, 8>;
    using Mask = unsigned;
    static constexpr int width = 8;

    GRAZE_INLINE static Value broadcast(Fixed value) {
        return {value, value, value, value, value, value, value, value};
    }
    GRAZE_INLINE static Value load(const Fixed* source) {
        return {source[0], source[1], source[2], source[3], source[4], source[5], source[6], source[7]};
    }
    static void store(Fixed* target, const Value& a) {
        for (const Fixed lane : a) *target++ = lane;
    }

    static Value add(const Value& a, const Value& b) { return each<One::add>(a, b); }
    static Value subtract(const Value& a, const Value& b) { return each<One::subtract>(a, b); }
    static Value multiply(const Value& a, const Value& b) { return each<One::multiply>(a, b); }
    static Value divide(const Value& a, const Value& b) { return each<One::divide>(a, b); }
    static Value minimum(const Value& a, const Value& b) { return each<One::minimum>(a, b); }
    static Value maximum(const Value& a, const Value& b) { return each<One::maximum>(a, b); }
    static Value copysign(const Value& a, const Value& b) { return each<One::copysign>(a, b); }
    static Value negate(const Value& a) { return each<One::negate>(a); }
    static Value abs(const Value& a) { return each<One::abs>(a); }
    static Value sqrt(const Value& a) { return each<One::sqrt>(a); }

    static Value horizontal_minimum(const Value& a) { return reduce<One::minimum>(a); }
    static Value horizontal_maximum(const Value& a) { return reduce<One::maximum>(a); }
    static Fixed first(const Value& a) { return a[0]; }

#ifdef GRAZE_HAS_AVX2
    GRAZE_INLINE static Mask less(const Value& a, const Value& b) {
        return four_less(a.data(), b.data()) | four_less(&a[4], &b[4]) << 4U;
    }
#else
    static Mask less(const Value& a, const Value& b) { return where<One::less>(a, b); }
#endif
    GRAZE_INLINE static Mask less_equal(const Value& a, const Value& b) { return less(b, a) ^ 0xFFU; }
    static Mask equal(const Value& a, const Value& b) { return where<One::equal>(a, b); }
    static Mask both(Mask a, Mask b) { return a & b; }
    static Mask either(Mask a, Mask b) { return a | b; }
    static unsigned bits(Mask mask) { return mask; }

    static Value select(Mask mask, const Value& a, const Value& b) {
        Value result;
        for (std::size_t i = 0; i < width; ++i) result[i] = ((mask >> i & 1U) != 0 ? a : b)[i];
        return result;
    }

private:
    using One = Register<Fixed, 1>;

    template <auto Operation>
    GRAZE_KERNEL static Value each(const std::same_as<Value> auto&... operands) {
        Value result;
        for (std::size_t i = 0; i < width; ++i) result[i] = Operation(operands[i]...);
        return result;
    }

    template <auto Holds>
    static Mask where(const Value& a, const Value& b) {
        Mask mask = 0;
        GRAZE_UNROLL
        for (std::size_t i = 0; i < width; ++i) mask |= static_cast<Mask>(Holds(a[i], b[i])) << i;
        return mask;
    }

    template <auto Combine>
    static Value reduce(const Value& a) {
        Fixed combined = a[0];
        for (const Fixed lane : a) combined = Combine(combined, lane);
        return broadcast(combined);
    }

#ifdef GRAZE_HAS_AVX2
    GRAZE_INLINE static Mask four_less(const Fixed* a, const Fixed* b) {
        const __m256i greater = _mm256_cmpgt_epi64(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(b)),
                                                   _mm256_loadu_si256(reinterpret_cast<const __m256i*>(a)));
        return static_cast<Mask>(_mm256_movemask_pd(_mm256_castsi256_pd(greater)));
    }
#endif
};

}  // namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA
