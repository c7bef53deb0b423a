#pragma once

#include <graze/core/config.hpp>
#include <graze/core/error.hpp>
#include <optional>
#include <utility>

namespace GRAZE_NAMESPACE {

/// A value or the reason why there is none; reads like `std::expected`.
/// Taking the value of an error aborts with its message, in every build.
template <class T>
class [[nodiscard]] Result {
public:
    using value_type = T;

    Result(T value) : value_(std::move(value)) {}
    Result(const Error& error) : error_(error) {}

    [[nodiscard]] bool has_value() const { return value_.has_value(); }
    explicit operator bool() const { return has_value(); }

    [[nodiscard]] T& value() & { return checked(*this); }
    [[nodiscard]] const T& value() const& { return checked(*this); }
    /// By value, so that a reference bound to `*build()` does not dangle.
    T value() && { return std::move(checked(*this)); }
    [[nodiscard]] T value_or(T fallback) const { return value_ ? *value_ : std::move(fallback); }

    T& operator*() & { return checked(*this); }
    const T& operator*() const& { return checked(*this); }
    T operator*() && { return std::move(checked(*this)); }
    T* operator->() { return &checked(*this); }
    const T* operator->() const { return &checked(*this); }

    [[nodiscard]] const Error& error() const {
        GRAZE_ASSERT(!has_value(), "error() called on a Result that holds a value");
        return error_;
    }

private:
    static auto& checked(auto& self) {
        if (!self.value_) detail::fail(self.error_.message().c_str());
        return *self.value_;
    }

    std::optional<T> value_;
    Error error_{ErrorCode::BadArgument, "no error"};
};

}  // namespace GRAZE_NAMESPACE
