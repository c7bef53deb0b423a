#pragma once

#include <array>
#include <cstddef>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/core/shared.hpp>
#include <graze/detail/shapes/shape_ops.hpp>
#include <graze/detail/shapes/shape_view.hpp>
#include <graze/shapes/box.hpp>
#include <graze/shapes/sphere.hpp>
#include <new>

namespace GRAZE_NAMESPACE {

/// Holds any shape of one dimension and scalar, your own included, and is a shape itself. A point at first.
/// The built-in shapes are stored in place; a larger one is allocated once, and shared by the copies.
template <int N, Scalar T>
class AnyShape {
public:
    AnyShape() : AnyShape(Sphere<N, T>{}) {}

    template <class S>
        requires(!std::same_as<S, AnyShape> && ShapeIn<S, N, T>)
    AnyShape(S shape, [[maybe_unused]] std::pmr::memory_resource* memory = detail::default_memory())
        : ops_(detail::shape_ops<S>()) {
        if constexpr (detail::Holder<S>::in_place) ::new (static_cast<void*>(storage_.data())) S(std::move(shape));
        else ::new (static_cast<void*>(storage_.data())) detail::Shared<S>(std::move(shape), memory);
    }

    AnyShape(const AnyShape& other) noexcept : ops_(other.ops_) { ops_->copy(other.storage_.data(), storage_.data()); }

    // NOLINTNEXTLINE(performance-unnecessary-value-param): the argument may be a part of this shape
    AnyShape& operator=(AnyShape other) noexcept {
        replace_with(other);
        return *this;
    }

    ~AnyShape() { ops_->destroy(storage_.data()); }

    /// The shape, if its type is exactly `S`; else null. Another shared library may have made it, with the same
    /// compiler.
    template <ShapeIn<N, T> S>
    [[nodiscard]] const S* get_if() const {
        return ops_->type == detail::type_key<S> ? &detail::Holder<S>::get(storage_.data()) : nullptr;
    }

private:
    friend struct detail::ShapeTraits<AnyShape>;

    GRAZE_OWN_COPY void replace_with(const AnyShape& other) noexcept {
        ops_->destroy(storage_.data());
        ops_ = other.ops_;
        ops_->copy(other.storage_.data(), storage_.data());
    }

    const detail::ShapeOps<N, T>* ops_;
    alignas(detail::held_alignment<N, T>) std::array<std::byte, detail::held_size<N, T>> storage_;
};

GRAZE_ALIASES(AnyShape);

template <int N, Scalar T>
struct detail::ShapeTraits<AnyShape<N, T>> : Space<N, T> {
    static ShapeProxy<N, T> proxy(const AnyShape<N, T>& shape) { return shape.ops_->proxy(shape.storage_.data()); }

    static ShapeView held(const AnyShape<N, T>& shape) { return shape.ops_->view(shape.storage_.data()); }

    /// Assignment with one copy fewer, each of which counts a reference. `other` must be no part of `shape`.
    static void replace(AnyShape<N, T>& shape, const AnyShape<N, T>& other) { shape.replace_with(other); }

    /// The shape for editing, if its type is exactly `S`; else null.
    template <ShapeIn<N, T> S>
        requires Holder<S>::in_place
    static S* edit_if(AnyShape<N, T>& shape) {
        return shape.ops_->type == type_key<S>
                   ? std::launder(static_cast<S*>(static_cast<void*>(shape.storage_.data())))
                   : nullptr;
    }

    static bool is_of_convex_type(const AnyShape<N, T>& shape) { return shape.ops_->convex_proxy_at != nullptr; }

    /// The fast path for a hot loop. False, with nothing done, unless the held type is convex.
    GRAZE_INLINE static bool try_convex_proxy_at(const AnyShape<N, T>& shape, const Pose<N, T>& pose,
                                                 ConvexProxy<N, T>& result) {
        if (shape.ops_->convex_proxy_at == nullptr) return false;
        shape.ops_->convex_proxy_at(shape.storage_.data(), pose, result);
        return true;
    }

    GRAZE_OWN_COPY static ShapeProxy<N, T> proxy_at(const AnyShape<N, T>& shape, const Pose<N, T>& pose) {
        // It is written in place: a copy would stall on the numbers that were just stored one by one.
        ShapeProxy<N, T> result = ConvexProxy<N, T>();
        if (!try_convex_proxy_at(shape, pose, result.convex)) result = moved(proxy(shape), pose);
        return result;
    }
};

}  // namespace GRAZE_NAMESPACE
