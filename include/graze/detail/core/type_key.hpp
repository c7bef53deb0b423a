#pragma once

// Tells types apart at run time, without RTTI.
//
// Within one program or shared library, an address does. But each library has its own addresses, so between two of them
// a type is known by the name that the compiler gives it. A type without linkage is never that of another library.
// The twin of an engine counts as another library.

#include <cstdint>
#include <graze/core/config.hpp>
#include <string_view>

namespace GRAZE_NAMESPACE::detail {

struct TypeKey {
    const void* mark = nullptr;
    const void* library = nullptr;
    std::uint64_t name = 0;

    friend GRAZE_INLINE constexpr bool operator==(const TypeKey& a, const TypeKey& b) {
        return a.mark == b.mark || (a.name == b.name && a.name != 0 && a.library != b.library);
    }
};

/// These point to themselves, so that no linker folds two of them into one.
template <class Type>
inline constexpr const void* type_mark = static_cast<const void*>(&type_mark<Type>);
GRAZE_HIDDEN inline constexpr const void* library_mark = static_cast<const void*>(&library_mark);

/// The FNV-1a hash of a type's size and name, or 0 if it has no linkage.
template <class Type>
[[nodiscard]] consteval std::uint64_t hash_of_type() {
    const std::string_view signature = GRAZE_FUNCTION_SIGNATURE;
    for (const std::string_view sign : {"anonymous", "unnamed", "<lambda", "(lambda", ")::"}) {
        if (signature.find(sign) != std::string_view::npos) return 0;
    }
    std::uint64_t hash = 0xCBF29CE484222325U + sizeof(Type);
    constexpr std::string_view twin = "avx2_twin_engine::";
    for (std::size_t i = 0; i < signature.size(); ++i) {
        if (signature.substr(i).starts_with(twin)) i += twin.size();
        hash = (hash ^ static_cast<unsigned char>(signature[i])) * 0x100000001B3U;
    }
    return hash | 1U;
}

template <class Type>
GRAZE_HIDDEN inline constexpr TypeKey type_key{type_mark<Type>, library_mark, hash_of_type<Type>()};

}  // namespace GRAZE_NAMESPACE::detail
