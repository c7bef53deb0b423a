#pragma once

// An engine that is built for plain x86-64 may have a twin that is built for AVX2, and gives the same bits. An entry
// point whose speed matters begins by handing its call to the twin, if the processor can run that.
//
// The twin has a namespace of its own, so that no linker can give its code to the plain engine. Its types therefore
// have other names, though the same layout, and the two meet through C symbols alone. It is kept out of link-time
// optimisation, which would take those types for unrelated.

#include <graze/core/config.hpp>

#if defined(GRAZE_CALLS_AVX2_TWIN) && defined(_MSC_VER)
#include <isa_availability.h>
extern "C" int __isa_available;  // NOLINT: Microsoft's runtime sets it.
#endif

namespace GRAZE_NAMESPACE::detail {

/// Selects the overload of `twin_address` that implementation.hpp defines for an entry point.
template <auto Entry>
struct EntryTag {};

/// The twin's version of an entry point. Null if there is none, or if the processor cannot run it.
template <auto Entry>
[[nodiscard]] GRAZE_OWN_COPY GRAZE_INLINE decltype(Entry) avx2_twin() {
#ifdef GRAZE_CALLS_AVX2_TWIN
    if constexpr (requires { twin_address(EntryTag<Entry>{}); }) {
#ifdef _MSC_VER
        const bool can_run = __isa_available >= __ISA_AVAILABLE_AVX2;
#else
        const bool can_run =
            __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
#endif
        if (can_run) [[likely]]
            return twin_address(EntryTag<Entry>{});
    }
#endif
    return nullptr;
}

}  // namespace GRAZE_NAMESPACE::detail
