#pragma once

// A manifold keeps four points of its outline, and rounding decides which. When they change, its load must go on acting
// where it did, or the jolt would change them again, and the body would never come to rest.

#include <graze/core/inline_vector.hpp>
#include <graze/math/tolerance.hpp>
#include <graze/math/vec.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct Bearer {
    Vec<N, T> offset;  ///< From where the loads should act.
    T* load;
};

/// Changes the loads by least squares so that they balance about that place, as far as they can without pulling. Their
/// sum stays, and must be positive.
template <int N, Scalar T, std::size_t Capacity>
void balance_loads(const InlineVector<Bearer<N, T>, Capacity>& bearers, const VecArg<N, T>& normal) {
    const T share = T(1) / T(static_cast<int>(bearers.size()));
    T total(0);
    Vec<N, T> middle{};
    for (const Bearer<N, T>& bearer : bearers) {
        total += *bearer.load;
        middle += bearer.offset * share;
    }
    Vec<N, T> longest{};
    for (const Bearer<N, T>& bearer : bearers) {
        if (math::max_abs(bearer.offset - middle) > math::max_abs(longest)) longest = bearer.offset - middle;
    }
    if (!(math::max_abs(longest) > tolerance::length(math::max_abs(middle)) * T(16))) return;

    // In fractions of the total and of the longest offset, which keeps `Fixed` in range.
    const T scale = T(1) / math::max_abs(longest);
    std::array<Vec<N, T>, Capacity> spreads{};
    Vec<N, T> error{};
    for (std::size_t i = 0; i < bearers.size(); ++i) {
        spreads[i] = (bearers[i].offset - middle) * scale;
        error += bearers[i].offset * scale * (*bearers[i].load / total);
    }
    // Along the manifold, and then across it with changes that leave the first balance alone.
    Vec<N, T> direction = longest * scale;
    for (int pass = 1; pass < N; ++pass) {
        Vec<N, T> effect{};
        for (const Vec<N, T>& spread : spreads) effect += spread * math::dot(spread, direction);
        const T stiffness = math::dot(effect, direction);
        constexpr T least_stiffness = constant<T>(1e-5);  // Below this, the points lie in a line.
        if (!(stiffness > least_stiffness)) break;
        const T amount = math::dot(error, direction) / stiffness;
        for (std::size_t i = 0; i < bearers.size(); ++i)
            *bearers[i].load -= total * (math::dot(spreads[i], direction) * amount);
        error -= effect * amount;
        if constexpr (N == 3) direction = math::cross(normal, effect);
    }
    T pressing(0);
    for (const Bearer<N, T>& bearer : bearers) pressing += * bearer.load = math::max(*bearer.load, T(0));
    for (const Bearer<N, T>& bearer : bearers) *bearer.load *= total / math::max(pressing, total);
}

}  // namespace GRAZE_NAMESPACE::detail
