#pragma once

#include <graze/detail/simd/plain.hpp>

#ifdef GRAZE_HAS_WASM_SIMD

#include <wasm_simd128.h>

namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA {

// `pmin` and `pmax` keep their first operand on a tie or a NaN, where `math::min` keeps its second.

template <>
struct Register<float, 4> {
    using Value = v128_t;
    using Mask = v128_t;
    static constexpr int width = 4;

    GRAZE_INLINE static Value broadcast(float value) { return wasm_f32x4_splat(value); }
    GRAZE_INLINE static Value load(const float* source) { return wasm_v128_load(source); }
    GRAZE_INLINE static void store(float* target, Value a) { wasm_v128_store(target, a); }

    GRAZE_INLINE static Value add(Value a, Value b) { return wasm_f32x4_add(a, b); }
    GRAZE_INLINE static Value subtract(Value a, Value b) { return wasm_f32x4_sub(a, b); }
    GRAZE_INLINE static Value multiply(Value a, Value b) { return wasm_f32x4_mul(a, b); }
    GRAZE_INLINE static Value divide(Value a, Value b) { return wasm_f32x4_div(a, b); }
    GRAZE_INLINE static Value minimum(Value a, Value b) { return wasm_f32x4_pmin(b, a); }
    GRAZE_INLINE static Value maximum(Value a, Value b) { return wasm_f32x4_pmax(b, a); }
    GRAZE_INLINE static Value copysign(Value a, Value b) { return select(broadcast(-0.0F), b, a); }
    GRAZE_INLINE static Value negate(Value a) { return wasm_f32x4_neg(a); }
    GRAZE_INLINE static Value abs(Value a) { return wasm_f32x4_abs(a); }
    GRAZE_INLINE static Value sqrt(Value a) { return wasm_f32x4_sqrt(a); }

    GRAZE_INLINE static Value horizontal_minimum(Value a) {
        a = minimum(a, wasm_i32x4_shuffle(a, a, 2, 3, 0, 1));
        return minimum(a, wasm_i32x4_shuffle(a, a, 1, 0, 3, 2));
    }
    GRAZE_INLINE static Value horizontal_maximum(Value a) {
        a = maximum(a, wasm_i32x4_shuffle(a, a, 2, 3, 0, 1));
        return maximum(a, wasm_i32x4_shuffle(a, a, 1, 0, 3, 2));
    }
    GRAZE_INLINE static float first(Value a) { return wasm_f32x4_extract_lane(a, 0); }

    GRAZE_INLINE static Mask less(Value a, Value b) { return wasm_f32x4_lt(a, b); }
    GRAZE_INLINE static Mask less_equal(Value a, Value b) { return wasm_f32x4_le(a, b); }
    GRAZE_INLINE static Mask equal(Value a, Value b) { return wasm_f32x4_eq(a, b); }
    GRAZE_INLINE static Mask both(Mask a, Mask b) { return wasm_v128_and(a, b); }
    GRAZE_INLINE static Mask either(Mask a, Mask b) { return wasm_v128_or(a, b); }
    GRAZE_INLINE static Value select(Mask mask, Value a, Value b) { return wasm_v128_bitselect(a, b, mask); }
    GRAZE_INLINE static unsigned bits(Mask mask) { return wasm_i32x4_bitmask(mask); }
};

template <>
struct Register<double, 2> {
    using Value = v128_t;
    using Mask = v128_t;
    static constexpr int width = 2;

    GRAZE_INLINE static Value broadcast(double value) { return wasm_f64x2_splat(value); }
    GRAZE_INLINE static Value load(const double* source) { return wasm_v128_load(source); }
    GRAZE_INLINE static void store(double* target, Value a) { wasm_v128_store(target, a); }

    GRAZE_INLINE static Value add(Value a, Value b) { return wasm_f64x2_add(a, b); }
    GRAZE_INLINE static Value subtract(Value a, Value b) { return wasm_f64x2_sub(a, b); }
    GRAZE_INLINE static Value multiply(Value a, Value b) { return wasm_f64x2_mul(a, b); }
    GRAZE_INLINE static Value divide(Value a, Value b) { return wasm_f64x2_div(a, b); }
    GRAZE_INLINE static Value minimum(Value a, Value b) { return wasm_f64x2_pmin(b, a); }
    GRAZE_INLINE static Value maximum(Value a, Value b) { return wasm_f64x2_pmax(b, a); }
    GRAZE_INLINE static Value copysign(Value a, Value b) { return select(broadcast(-0.0), b, a); }
    GRAZE_INLINE static Value negate(Value a) { return wasm_f64x2_neg(a); }
    GRAZE_INLINE static Value abs(Value a) { return wasm_f64x2_abs(a); }
    GRAZE_INLINE static Value sqrt(Value a) { return wasm_f64x2_sqrt(a); }

    GRAZE_INLINE static Value horizontal_minimum(Value a) { return minimum(a, wasm_i64x2_shuffle(a, a, 1, 0)); }
    GRAZE_INLINE static Value horizontal_maximum(Value a) { return maximum(a, wasm_i64x2_shuffle(a, a, 1, 0)); }
    GRAZE_INLINE static double first(Value a) { return wasm_f64x2_extract_lane(a, 0); }

    GRAZE_INLINE static Mask less(Value a, Value b) { return wasm_f64x2_lt(a, b); }
    GRAZE_INLINE static Mask less_equal(Value a, Value b) { return wasm_f64x2_le(a, b); }
    GRAZE_INLINE static Mask equal(Value a, Value b) { return wasm_f64x2_eq(a, b); }
    GRAZE_INLINE static Mask both(Mask a, Mask b) { return wasm_v128_and(a, b); }
    GRAZE_INLINE static Mask either(Mask a, Mask b) { return wasm_v128_or(a, b); }
    GRAZE_INLINE static Value select(Mask mask, Value a, Value b) { return wasm_v128_bitselect(a, b, mask); }
    GRAZE_INLINE static unsigned bits(Mask mask) { return wasm_i64x2_bitmask(mask); }
};

}  // namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA

#endif
