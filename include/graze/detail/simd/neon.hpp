#pragma once

#include <graze/detail/simd/plain.hpp>

#ifdef GRAZE_HAS_NEON

#include <arm_neon.h>

#include <array>
#include <cstdint>

namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA {

// NEON's own minimum and maximum treat NaNs and signed zeros otherwise than `math::min` does, so these compare.

template <>
struct Register<float, 4> {
    using Value = float32x4_t;
    using Mask = uint32x4_t;
    static constexpr int width = 4;

    GRAZE_INLINE static Value broadcast(float value) { return vdupq_n_f32(value); }
    GRAZE_INLINE static Value load(const float* source) { return vld1q_f32(source); }
    GRAZE_INLINE static void store(float* target, Value a) { vst1q_f32(target, a); }

    GRAZE_INLINE static Value add(Value a, Value b) { return vaddq_f32(a, b); }
    GRAZE_INLINE static Value subtract(Value a, Value b) { return vsubq_f32(a, b); }
    GRAZE_INLINE static Value multiply(Value a, Value b) { return vmulq_f32(a, b); }
    GRAZE_INLINE static Value divide(Value a, Value b) { return vdivq_f32(a, b); }
    GRAZE_INLINE static Value minimum(Value a, Value b) { return select(less(a, b), a, b); }
    GRAZE_INLINE static Value maximum(Value a, Value b) { return select(less(b, a), a, b); }
    GRAZE_INLINE static Value copysign(Value a, Value b) {
        return select(vreinterpretq_u32_f32(broadcast(-0.0F)), b, a);
    }
    GRAZE_INLINE static Value negate(Value a) { return vnegq_f32(a); }
    GRAZE_INLINE static Value abs(Value a) { return vabsq_f32(a); }
    GRAZE_INLINE static Value sqrt(Value a) { return vsqrtq_f32(a); }

    GRAZE_INLINE static Value horizontal_minimum(Value a) {
        a = minimum(a, vextq_f32(a, a, 2));
        return minimum(a, vrev64q_f32(a));
    }
    GRAZE_INLINE static Value horizontal_maximum(Value a) {
        a = maximum(a, vextq_f32(a, a, 2));
        return maximum(a, vrev64q_f32(a));
    }
    GRAZE_INLINE static float first(Value a) { return vgetq_lane_f32(a, 0); }

    GRAZE_INLINE static Mask less(Value a, Value b) { return vcltq_f32(a, b); }
    GRAZE_INLINE static Mask less_equal(Value a, Value b) { return vcleq_f32(a, b); }
    GRAZE_INLINE static Mask equal(Value a, Value b) { return vceqq_f32(a, b); }
    GRAZE_INLINE static Mask both(Mask a, Mask b) { return vandq_u32(a, b); }
    GRAZE_INLINE static Mask either(Mask a, Mask b) { return vorrq_u32(a, b); }
    GRAZE_INLINE static Value select(Mask mask, Value a, Value b) { return vbslq_f32(mask, a, b); }
    GRAZE_INLINE static unsigned bits(Mask mask) {
        static constexpr std::array<std::uint32_t, 4> weights{1, 2, 4, 8};
        return vaddvq_u32(both(mask, vld1q_u32(weights.data())));
    }
};

template <>
struct Register<double, 2> {
    using Value = float64x2_t;
    using Mask = uint64x2_t;
    static constexpr int width = 2;

    GRAZE_INLINE static Value broadcast(double value) { return vdupq_n_f64(value); }
    GRAZE_INLINE static Value load(const double* source) { return vld1q_f64(source); }
    GRAZE_INLINE static void store(double* target, Value a) { vst1q_f64(target, a); }

    GRAZE_INLINE static Value add(Value a, Value b) { return vaddq_f64(a, b); }
    GRAZE_INLINE static Value subtract(Value a, Value b) { return vsubq_f64(a, b); }
    GRAZE_INLINE static Value multiply(Value a, Value b) { return vmulq_f64(a, b); }
    GRAZE_INLINE static Value divide(Value a, Value b) { return vdivq_f64(a, b); }
    GRAZE_INLINE static Value minimum(Value a, Value b) { return select(less(a, b), a, b); }
    GRAZE_INLINE static Value maximum(Value a, Value b) { return select(less(b, a), a, b); }
    GRAZE_INLINE static Value copysign(Value a, Value b) {
        return select(vreinterpretq_u64_f64(broadcast(-0.0)), b, a);
    }
    GRAZE_INLINE static Value negate(Value a) { return vnegq_f64(a); }
    GRAZE_INLINE static Value abs(Value a) { return vabsq_f64(a); }
    GRAZE_INLINE static Value sqrt(Value a) { return vsqrtq_f64(a); }

    GRAZE_INLINE static Value horizontal_minimum(Value a) { return minimum(a, vextq_f64(a, a, 1)); }
    GRAZE_INLINE static Value horizontal_maximum(Value a) { return maximum(a, vextq_f64(a, a, 1)); }
    GRAZE_INLINE static double first(Value a) { return vgetq_lane_f64(a, 0); }

    GRAZE_INLINE static Mask less(Value a, Value b) { return vcltq_f64(a, b); }
    GRAZE_INLINE static Mask less_equal(Value a, Value b) { return vcleq_f64(a, b); }
    GRAZE_INLINE static Mask equal(Value a, Value b) { return vceqq_f64(a, b); }
    GRAZE_INLINE static Mask both(Mask a, Mask b) { return vandq_u64(a, b); }
    GRAZE_INLINE static Mask either(Mask a, Mask b) { return vorrq_u64(a, b); }
    GRAZE_INLINE static Value select(Mask mask, Value a, Value b) { return vbslq_f64(mask, a, b); }
    GRAZE_INLINE static unsigned bits(Mask mask) {
        static constexpr std::array<std::uint64_t, 2> weights{1, 2};
        return static_cast<unsigned>(vaddvq_u64(both(mask, vld1q_u64(weights.data()))));
    }
};

}  // namespace GRAZE_NAMESPACE::detail::inline GRAZE_ISA

#endif
