#pragma once

#include <concepts>
#include <graze/core/config.hpp>
#include <type_traits>
#include <utility>

namespace GRAZE_NAMESPACE {

template <class Signature>
class FunctionRef;

/// Borrows a callable, which must outlive it. Two pointers, and no allocation.
template <class R, class... Args>
class FunctionRef<R(Args...)> {
public:
    FunctionRef() = default;

    template <class F>
        requires(!std::same_as<F, FunctionRef> && std::is_object_v<F> && std::is_invocable_r_v<R, const F&, Args...>)
    FunctionRef(const F& callable)
        : callable_(&callable), call_([](const void* erased, Args... args) -> R {
              return (*static_cast<const F*>(erased))(std::forward<Args>(args)...);
          }) {}

    explicit operator bool() const { return call_ != nullptr; }
    R operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

private:
    const void* callable_ = nullptr;
    R (*call_)(const void*, Args...) = nullptr;
};

namespace detail {

/// Calls a visitor that either returns nothing, or returns false to stop. True means go on.
template <class Visitor, class... Args>
GRAZE_INLINE bool visit_and_continue(Visitor& visitor, Args&&... args) {
    if constexpr (std::is_void_v<std::invoke_result_t<Visitor&, Args...>>) {
        visitor(std::forward<Args>(args)...);
        return true;
    } else {
        return static_cast<bool>(visitor(std::forward<Args>(args)...));
    }
}

}  // namespace detail
}  // namespace GRAZE_NAMESPACE
