#pragma once

#include <graze/detail/simd/plain.hpp>

#ifdef GRAZE_HAS_AVX2

#include <immintrin.h>

namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA {

template <>
struct Register<float, 8> {
    using Value = __m256;
    using Mask = __m256;
    static constexpr int width = 8;

    GRAZE_INLINE static Value broadcast(float value) { return _mm256_set1_ps(value); }
    GRAZE_INLINE static Value load(const float* source) { return _mm256_loadu_ps(source); }
    GRAZE_INLINE static void store(float* target, Value a) { _mm256_storeu_ps(target, a); }

    GRAZE_INLINE static Value add(Value a, Value b) { return _mm256_add_ps(a, b); }
    GRAZE_INLINE static Value subtract(Value a, Value b) { return _mm256_sub_ps(a, b); }
    GRAZE_INLINE static Value multiply(Value a, Value b) { return _mm256_mul_ps(a, b); }
    GRAZE_INLINE static Value divide(Value a, Value b) { return _mm256_div_ps(a, b); }
    GRAZE_INLINE static Value minimum(Value a, Value b) { return _mm256_min_ps(a, b); }
    GRAZE_INLINE static Value maximum(Value a, Value b) { return _mm256_max_ps(a, b); }
    GRAZE_INLINE static Value copysign(Value a, Value b) { return either(abs(a), both(b, broadcast(-0.0F))); }
    GRAZE_INLINE static Value negate(Value a) { return _mm256_xor_ps(a, broadcast(-0.0F)); }
    GRAZE_INLINE static Value abs(Value a) { return _mm256_andnot_ps(broadcast(-0.0F), a); }
    GRAZE_INLINE static Value sqrt(Value a) { return _mm256_sqrt_ps(a); }

    GRAZE_INLINE static Value horizontal_minimum(Value a) {
        // Swap the halves, then the pairs, then the neighbors, so that every lane has met every other.
        a = minimum(a, _mm256_permute2f128_ps(a, a, 1));
        a = minimum(a, _mm256_shuffle_ps(a, a, 0x4E));
        return minimum(a, _mm256_shuffle_ps(a, a, 0xB1));
    }
    GRAZE_INLINE static Value horizontal_maximum(Value a) {
        a = maximum(a, _mm256_permute2f128_ps(a, a, 1));
        a = maximum(a, _mm256_shuffle_ps(a, a, 0x4E));
        return maximum(a, _mm256_shuffle_ps(a, a, 0xB1));
    }
    GRAZE_INLINE static float first(Value a) { return _mm256_cvtss_f32(a); }

    GRAZE_INLINE static Mask less(Value a, Value b) { return _mm256_cmp_ps(a, b, _CMP_LT_OQ); }
    GRAZE_INLINE static Mask less_equal(Value a, Value b) { return _mm256_cmp_ps(a, b, _CMP_LE_OQ); }
    GRAZE_INLINE static Mask equal(Value a, Value b) { return _mm256_cmp_ps(a, b, _CMP_EQ_OQ); }
    GRAZE_INLINE static Mask both(Mask a, Mask b) { return _mm256_and_ps(a, b); }
    GRAZE_INLINE static Mask either(Mask a, Mask b) { return _mm256_or_ps(a, b); }
    GRAZE_INLINE static Value select(Mask mask, Value a, Value b) { return _mm256_blendv_ps(b, a, mask); }
    GRAZE_INLINE static unsigned bits(Mask mask) { return static_cast<unsigned>(_mm256_movemask_ps(mask)); }

    /// Four scalars from each of `width` rows, as four registers; and back.
    GRAZE_INLINE static void load_rows(const float* const* rows, std::size_t first, Value& a, Value& b, Value& c,
                                       Value& d) {
        const auto two = [&](std::size_t i)
                             GRAZE_INLINE_LAMBDA { return _mm256_loadu2_m128(rows[i + 4] + first, rows[i] + first); };
        a = two(0), b = two(1), c = two(2), d = two(3);
        transpose(a, b, c, d);
    }
    GRAZE_INLINE static void store_rows(float* const* rows, std::size_t first, Value a, Value b, Value c, Value d) {
        const auto two = [&](std::size_t i, Value both)
                             GRAZE_INLINE_LAMBDA { _mm256_storeu2_m128(rows[i + 4] + first, rows[i] + first, both); };
        transpose(a, b, c, d);
        two(0, a), two(1, b), two(2, c), two(3, d);
    }

private:
    GRAZE_INLINE static void transpose(Value& a, Value& b, Value& c, Value& d) {
        const Value ab_low = _mm256_unpacklo_ps(a, b);
        const Value ab_high = _mm256_unpackhi_ps(a, b);
        const Value cd_low = _mm256_unpacklo_ps(c, d);
        const Value cd_high = _mm256_unpackhi_ps(c, d);
        a = _mm256_shuffle_ps(ab_low, cd_low, 0x44);
        b = _mm256_shuffle_ps(ab_low, cd_low, 0xEE);
        c = _mm256_shuffle_ps(ab_high, cd_high, 0x44);
        d = _mm256_shuffle_ps(ab_high, cd_high, 0xEE);
    }
};

template <>
struct Register<double, 4> {
    using Value = __m256d;
    using Mask = __m256d;
    static constexpr int width = 4;

    GRAZE_INLINE static Value broadcast(double value) { return _mm256_set1_pd(value); }
    GRAZE_INLINE static Value load(const double* source) { return _mm256_loadu_pd(source); }
    GRAZE_INLINE static void store(double* target, Value a) { _mm256_storeu_pd(target, a); }

    GRAZE_INLINE static Value add(Value a, Value b) { return _mm256_add_pd(a, b); }
    GRAZE_INLINE static Value subtract(Value a, Value b) { return _mm256_sub_pd(a, b); }
    GRAZE_INLINE static Value multiply(Value a, Value b) { return _mm256_mul_pd(a, b); }
    GRAZE_INLINE static Value divide(Value a, Value b) { return _mm256_div_pd(a, b); }
    GRAZE_INLINE static Value minimum(Value a, Value b) { return _mm256_min_pd(a, b); }
    GRAZE_INLINE static Value maximum(Value a, Value b) { return _mm256_max_pd(a, b); }
    GRAZE_INLINE static Value copysign(Value a, Value b) { return either(abs(a), both(b, broadcast(-0.0))); }
    GRAZE_INLINE static Value negate(Value a) { return _mm256_xor_pd(a, broadcast(-0.0)); }
    GRAZE_INLINE static Value abs(Value a) { return _mm256_andnot_pd(broadcast(-0.0), a); }
    GRAZE_INLINE static Value sqrt(Value a) { return _mm256_sqrt_pd(a); }

    GRAZE_INLINE static Value horizontal_minimum(Value a) {
        a = minimum(a, _mm256_permute2f128_pd(a, a, 1));
        return minimum(a, _mm256_shuffle_pd(a, a, 5));
    }
    GRAZE_INLINE static Value horizontal_maximum(Value a) {
        a = maximum(a, _mm256_permute2f128_pd(a, a, 1));
        return maximum(a, _mm256_shuffle_pd(a, a, 5));
    }
    GRAZE_INLINE static double first(Value a) { return _mm256_cvtsd_f64(a); }

    GRAZE_INLINE static Mask less(Value a, Value b) { return _mm256_cmp_pd(a, b, _CMP_LT_OQ); }
    GRAZE_INLINE static Mask less_equal(Value a, Value b) { return _mm256_cmp_pd(a, b, _CMP_LE_OQ); }
    GRAZE_INLINE static Mask equal(Value a, Value b) { return _mm256_cmp_pd(a, b, _CMP_EQ_OQ); }
    GRAZE_INLINE static Mask both(Mask a, Mask b) { return _mm256_and_pd(a, b); }
    GRAZE_INLINE static Mask either(Mask a, Mask b) { return _mm256_or_pd(a, b); }
    GRAZE_INLINE static Value select(Mask mask, Value a, Value b) { return _mm256_blendv_pd(b, a, mask); }
    GRAZE_INLINE static unsigned bits(Mask mask) { return static_cast<unsigned>(_mm256_movemask_pd(mask)); }
};

}  // namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA

#endif
