#pragma once

// Finds the row of pairs/table.hpp for a query: at compile time from two kinds, or at run time from two proxies.

#include <array>
#include <graze/detail/convex/pairs/table.hpp>
#include <tuple>

namespace GRAZE_NAMESPACE::detail {

/// The members that a row may have; fast_path.hpp describes them.
enum class FastPath : std::uint8_t { ClosestFeatures, Intersects, Batch, Clip, Manifold, ManifoldBatch };

template <class Row, FastPath Path, int N, class T>
concept Offers = (Path == FastPath::ClosestFeatures &&
                  requires(ConvexProxy<N, T>& proxy, T margin, Separation<N, T>& result) {
                      Row::closest_features(proxy, proxy, margin, result);
                  }) ||
                 (Path == FastPath::Intersects &&
                  requires(ConvexProxy<N, T>& proxy, T margin) { Row::intersects(proxy, proxy, margin); }) ||
                 (Path == FastPath::Batch &&
                  requires(ProxyBlock<Row::kind_a, N, T>& a, ProxyBlock<Row::kind_b, N, T>& b) { Row::batch(a, b); }) ||
                 (Path == FastPath::Clip &&
                  requires(ConvexProxy<N, T>& proxy, Separation<N, T>& contact, T margin, Manifold<N, T>& result) {
                      Row::clip(proxy, proxy, contact, margin, result);
                  }) ||
                 (Path == FastPath::Manifold &&
                  requires(ConvexProxy<N, T>& proxy, T margin, Manifold<N, T>& result) {
                      Row::manifold(proxy, proxy, margin, result, margin);
                  }) ||
                 (Path == FastPath::ManifoldBatch &&
                  requires(ProxyBlock<Row::kind_a, N, T>& block, Lanes<T>& margins, ManifoldLanes<N, T>& result) {
                      Row::manifold_batch(block, block, margins, result);
                  });

template <class Row, int N>
concept OffersAnyIn = Offers<Row, FastPath::ClosestFeatures, N, float> || Offers<Row, FastPath::Intersects, N, float> ||
                      Offers<Row, FastPath::Batch, N, float> || Offers<Row, FastPath::Clip, N, float> ||
                      Offers<Row, FastPath::Manifold, N, float>;

template <class Row>
concept OffersAny = OffersAnyIn<Row, 3> || OffersAnyIn<Row, 2>;

template <FastPath Path, int N, Scalar T, class Table = PairTable>
class PairLookup;

/// The table as one query sees it. The kinds may come in either order.
template <FastPath Path, int N, Scalar T, class... Rows>
class PairLookup<Path, N, T, PairRows<Rows...>> {
    static_assert((OffersAny<Rows> && ...), "a row has no member with a signature that fast_path.hpp lists");

    static constexpr std::size_t no_row = sizeof...(Rows);
    static constexpr std::size_t stride = 8;  // At least the number of kinds, and a power of two.

    static constexpr auto rows = [] {
        std::array<std::uint8_t, stride * stride> result{};
        for (std::size_t cell = 0; cell < result.size(); ++cell) {
            const auto a = static_cast<CoreKind>(std::max(cell / stride, cell % stride));
            const auto b = static_cast<CoreKind>(std::min(cell / stride, cell % stride));
            const std::array fits{(Offers<Rows, Path, N, T> && Rows::serves(a, b))...};
            while (result[cell] < no_row && !fits[result[cell]]) ++result[cell];
        }
        return result;
    }();

    [[nodiscard]] GRAZE_INLINE static constexpr std::size_t row_of(CoreKind a, CoreKind b) {
        return rows[static_cast<std::size_t>(a) * stride + static_cast<std::size_t>(b)];
    }

    template <std::size_t Index>
    using RowAt = std::tuple_element_t<Index, std::tuple<Rows...>>;

    // Compilers turn this chain of comparisons into a jump table.
    template <std::size_t Index>
    GRAZE_INLINE static bool run_from(std::size_t row, const auto& run) {
        if constexpr (Index == no_row) {
            return false;
        } else {
            if constexpr (Offers<RowAt<Index>, Path, N, T>) {
                if (row == Index) return run(RowAt<Index>{});
            }
            return run_from<Index + 1>(row, run);
        }
    }

public:
    [[nodiscard]] static constexpr bool has(CoreKind a, CoreKind b) { return row_of(a, b) != no_row; }

    /// The kinds must have a row.
    template <CoreKind A, CoreKind B>
    using Row = RowAt<row_of(A, B)>;

    /// Returns `run(row)` for the row of two kinds, or false if they have none.
    [[nodiscard]] GRAZE_INLINE static bool with_row(CoreKind a, CoreKind b, const auto& run) {
        return run_from<0>(row_of(a, b), run);
    }

    /// The same for two proxies, which the row must also accept.
    [[nodiscard]] GRAZE_INLINE static bool with_row(const ConvexProxy<N, T>& a, const ConvexProxy<N, T>& b,
                                                    const auto& run) {
        return with_row(a.kind, b.kind,
                        [&](auto row) GRAZE_INLINE_LAMBDA { return row.accepts(a) && row.accepts(b) && run(row); });
    }
};

}  // namespace GRAZE_NAMESPACE::detail
