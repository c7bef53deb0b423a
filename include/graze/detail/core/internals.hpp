#pragma once

#include <graze/core/config.hpp>
#include <memory_resource>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// Gives the library access to the `data_` of a shape handle that befriends it, which keeps that out of the public API.
struct Internals {
    static const auto& of(const auto& handle) {
        if constexpr (requires { *handle.data_; }) return *handle.data_;
        else return handle.data_;
    }

    /// A handle on data that a builder has made.
    template <class Handle, class Data>
    static Handle make(Data data, std::pmr::memory_resource* memory) {
        return Handle(std::move(data), memory);
    }

    /// The member itself, to write to. An edit through a pointer can then leave the data shared if it changes nothing.
    static auto& pointer_of(auto& handle) { return handle.data_; }
};

}  // namespace GRAZE_NAMESPACE::detail
