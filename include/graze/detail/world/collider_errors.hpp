#pragma once

#include <graze/core/result.hpp>
#include <graze/detail/proxy/validation.hpp>
#include <graze/shapes/any_shape.hpp>
#include <graze/world/collider.hpp>

namespace GRAZE_NAMESPACE::detail {

/// Why no world can hold a collider, if none can. `number` is its place in a batch.
template <int N, Scalar T>
[[nodiscard]] GRAZE_OWN_COPY std::optional<Error> find_collider_error(const AnyShape<N, T>& shape,
                                                                      const ColliderOptions<N, T>& options,
                                                                      std::size_t number) {
    if (!math::is_finite(options.pose.position) || !is_finite(options.pose.rotation.matrix())) {
        return Error(ErrorCode::NotFinite, "the pose of collider {} is NaN or infinite", number);
    }
    if (!is_usable(options.pose))
        return Error(ErrorCode::OutOfRange, "the pose of collider {} is beyond max_coordinate", number);
    if (!math::is_within(options.margin, max_coordinate<T>) || options.margin < T(0)) {
        return Error(ErrorCode::BadArgument, "the margin of collider {} is not between 0 and max_coordinate", number);
    }
    const std::optional<ShapeError> error = find_shape_error(proxy_of(shape));
    if (!error) return {};
    if (*error == ShapeError::NotFinite)
        return Error(ErrorCode::NotFinite, "the shape of collider {} has a NaN or an infinity", number);
    if (*error == ShapeError::Negative)
        return Error(ErrorCode::BadArgument, "the shape of collider {} has a negative size", number);
    return Error(ErrorCode::OutOfRange, "the shape of collider {} reaches beyond max_coordinate", number);
}

}  // namespace GRAZE_NAMESPACE::detail
