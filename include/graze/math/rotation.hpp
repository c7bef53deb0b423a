#pragma once

#include <glm/gtc/quaternion.hpp>
#include <graze/math/aliases.hpp>
#include <graze/math/mat.hpp>
#include <graze/math/trigonometry.hpp>

namespace GRAZE_NAMESPACE {

/// An angle in 2D. In 3D a vector along the axis, whose length is the angle.
template <int N, class T>
using Angular = std::conditional_t<N == 2, T, Vec<3, T>>;

namespace detail {

/// By member name: GLM's constructor order depends on the host's settings.
template <Scalar T>
glm::qua<T> make_quaternion(T w, const VecArg<3, T>& axis) {
    glm::qua<T> result{};
    result.w = w;
    result.x = axis.x;
    result.y = axis.y;
    result.z = axis.z;
    return result;
}

template <Scalar T, glm::qualifier Q>
GRAZE_INLINE Mat<3, T> matrix_of(const glm::qua<T, Q>& q) {
    const T norm = (q.w * q.w + q.x * q.x) + (q.y * q.y + q.z * q.z);
    // Dividing by the norm takes out any drift, and makes GLM's all-zero default the identity.
    const Vec<3, T> twice = Vec<3, T>(q.x, q.y, q.z) * (math::is_within(norm, T(0)) ? T(0) : T(2) / norm);
    const Vec<3, T> x = twice * q.x;
    const Vec<3, T> y = twice * q.y;
    const Vec<3, T> w = twice * q.w;
    const T zz = twice.z * q.z;
    return Mat<3, T>(Vec<3, T>(T(1) - (y.y + zz), x.y + w.z, x.z - w.y),
                     Vec<3, T>(x.y - w.z, T(1) - (x.x + zz), y.z + w.x),
                     Vec<3, T>(x.z + w.y, y.z - w.x, T(1) - (x.x + y.y)));
}

/// Shepperd's method: start from the largest component, which is never near zero. `w` is not negative.
template <Scalar T>
GRAZE_OWN_COPY glm::qua<T> quaternion_of(const Mat<3, T>& m) {
    const Vec<3, T> skew(m[1].z - m[2].y, m[2].x - m[0].z, m[0].y - m[1].x);
    const Vec<3, T> diagonal(m[0].x, m[1].y, m[2].z);
    // Either branch gives the quaternion times four of its largest component, so one normalization ends both.
    T w = T(1) + math::trace(m);
    Vec<3, T> axis = skew;
    if (math::max_component(diagonal) > math::trace(m)) {
        const int i = math::largest_axis(diagonal);
        const Mat<3, T> symmetric = m + math::transpose(m) + Mat<3, T>(T(1) - math::trace(m));
        axis = at(symmetric, i);
        w = at(skew, i);
    }
    const T scale = math::copysign(T(1), w) / math::sqrt(w * w + math::dot(axis, axis));
    return make_quaternion<T>(w * scale, axis * scale);
}

}  // namespace detail

/// A rotation, the identity by default. It is kept as its axes, so that queries need not convert it.
template <int N, Scalar T>
class Rotation {
    static_assert(N == 2 || N == 3, "graze works in 2 or 3 dimensions");

public:
    Rotation() = default;

    /// Counterclockwise.
    GRAZE_OWN_COPY explicit Rotation(T radians)
        requires(N == 2)
    {
        const math::SinCos<T> trig = math::sin_cos(radians);
        matrix_ = Mat<2, T>(trig.cos, trig.sin, -trig.sin, trig.cos);
    }

    /// From a quaternion of any length. The zero quaternion is the identity.
    template <glm::qualifier Q>
    GRAZE_OWN_COPY Rotation(const glm::qua<T, Q>& quaternion)
        requires(N == 3)
        : matrix_(detail::matrix_of(quaternion)) {}

    /// Right-handed, about an axis of any length. A zero axis gives the identity.
    GRAZE_OWN_COPY Rotation(T radians, const Vec<3, T>& axis)
        requires(N == 3)
    {
        const math::SinCos<T> trig = math::sin_cos(radians * detail::half<T>);
        matrix_ = detail::matrix_of(detail::make_quaternion<T>(trig.cos, math::normalize(axis) * trig.sin));
    }

    /// The inverse of `angular()`.
    [[nodiscard]] GRAZE_OWN_COPY static Rotation from_angular(const Angular<N, T>& rotation_vector) {
        if constexpr (N == 2) return Rotation(rotation_vector);
        else return Rotation(math::length(rotation_vector), rotation_vector);
    }

    /// The columns must be orthonormal and right-handed.
    [[nodiscard]] static Rotation from_matrix(const Mat<N, T>& axes) {
        Rotation result;
        result.matrix_ = axes;
        return result;
    }

    /// Its columns are the rotated x, y and z axes.
    [[nodiscard]] const Mat<N, T>& matrix() const { return matrix_; }

    /// Between -pi and pi.
    [[nodiscard]] T angle() const
        requires(N == 2)
    {
        return math::atan2(matrix_[0].y, matrix_[0].x);
    }

    [[nodiscard]] glm::qua<T> quaternion() const
        requires(N == 3)
    {
        return detail::quaternion_of<T>(matrix_);
    }

    /// The rotation as an angle in 2D, or as an axis times an angle in 3D, along the shorter arc.
    [[nodiscard]] GRAZE_OWN_COPY Angular<N, T> angular() const {
        if constexpr (N == 2) {
            return angle();
        } else {
            const glm::qua<T> q = quaternion();
            const Vec<3, T> axis(q.x, q.y, q.z);
            // Unlike `acos(w)`, this stays accurate for small angles.
            return math::normalize(axis) * (T(2) * math::atan2(math::length(axis), q.w));
        }
    }

    [[nodiscard]] Rotation inverse() const { return from_matrix(math::transpose(matrix_)); }

    /// `inverse() * v`.
    [[nodiscard]] GRAZE_INLINE Vec<N, T> unrotate(const Vec<N, T>& v) const {
        return math::multiply_transposed(matrix_, v);
    }

    friend GRAZE_INLINE Vec<N, T> operator*(const Rotation& rotation, const Vec<N, T>& v) {
        return math::multiply(rotation.matrix_, v);
    }

    /// `first`, then `second`. Rounding does not build up, however long the chain.
    friend GRAZE_OWN_COPY Rotation operator*(const Rotation& second, const Rotation& first) {
        // One Newton step leads towards the nearest orthonormal matrix.
        if constexpr (N == 2) {
            const Vec<2, T> product = math::multiply(second.matrix_, first.matrix_[0]);
            const Vec<2, T> x = product - product * ((math::dot(product, product) - T(1)) * detail::half<T>);
            return from_matrix(Mat<2, T>(x.x, x.y, -x.y, x.x));
        } else {
            const Mat<N, T> product = math::multiply(second.matrix_, first.matrix_);
            const Mat<N, T> error = math::multiply(math::transpose(product), product) - Mat<N, T>(T(1));
            return from_matrix(product - math::multiply(product, error) * detail::half<T>);
        }
    }

    friend bool operator==(const Rotation& a, const Rotation& b) { return a.matrix_ == b.matrix_; }

private:
    Mat<N, T> matrix_{T(1)};
};

GRAZE_ALIASES(Rotation);

}  // namespace GRAZE_NAMESPACE
