#pragma once

#include <concepts>
#include <cstdint>
#include <graze/core/ids.hpp>
#include <graze/math/aabb.hpp>

namespace GRAZE_NAMESPACE {
namespace detail {

/// Stands for a callback on one user value or two.
struct AnyUserVisitor {
    bool operator()(std::uint64_t /*a*/, std::uint64_t /*b*/ = 0) const { return true; }
};

}  // namespace detail

/// Keeps boxes and finds those that overlap; touching counts. Edits take effect at the next `update()`.
///
/// `insert` takes an unsigned user value, which callbacks get back, and returns a null id for a NaN or inverted box.
/// `for_each_pair` reports exactly the overlapping pairs, each once. A callback may return false to stop.
template <class B, int N, class T>
concept Broadphase = std::copyable<B> && requires(B& phase, const B& reader, const Aabb<N, T>& box, ProxyId id,
                                                  std::uint32_t user, detail::AnyUserVisitor visitor) {
    { phase.insert(box, user) } -> std::same_as<ProxyId>;
    phase.move(id, box);
    phase.remove(id);
    phase.update();
    reader.for_each_pair(visitor);
    reader.query(box, visitor);
};

}  // namespace GRAZE_NAMESPACE
