#pragma once

#include <graze/detail/core/entry_points.hpp>
#include <graze/detail/queries/pair_query.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
void for_each_proxy_manifold(const ShapeProxy<N, T>& a, const ShapeProxy<N, T>& b, const QueryOptions<N, T>& options,
                             std::type_identity_t<FunctionRef<bool(const Manifold<N, T>&)>> visit) {
    if (const auto twin = avx2_twin<for_each_proxy_manifold<N, T>>()) return twin(a, b, options, visit);
    if (a.is_convex() && b.is_convex()) {
        Manifold<N, T> only;
        convex_manifold(a.convex, b.convex, options, only);
        if (!only.empty()) visit(only);
    } else {
        for_each_part_contact(a, b, options.margin, Merging::Parallel,
                              [&](const PartContact<N, T>& contact) { return visit(contact.manifold); });
    }
}
GRAZE_ENTRY_POINT(for_each_proxy_manifold);

}  // namespace GRAZE_NAMESPACE::detail
