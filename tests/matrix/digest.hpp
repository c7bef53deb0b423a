#pragma once

#include <bit>
#include <cstdint>
#include <graze/graze.hpp>
#include <optional>

namespace test {

/// Folds answers into one number that depends on every bit of them, and on their order.
class Digest {
public:
    void add(const auto&... values) { (add_one(values), ...); }
    [[nodiscard]] std::uint64_t value() const { return state_; }

private:
    void add_one(std::integral auto value) {
        state_ = std::rotl(state_ ^ static_cast<std::uint64_t>(value), 29) * 0x100000001B3U;
    }
    void add_one(float value) { add(std::bit_cast<std::uint32_t>(value)); }
    void add_one(double value) { add(std::bit_cast<std::uint64_t>(value)); }
    void add_one(graze::Fixed value) { add(value.raw()); }
    void add_one(graze::ColliderId id) { add(id.bits()); }

    template <class V>
        requires graze::Vector<V> || graze::detail::Matrix<V>
    void add_one(const V& v) {
        for (glm::length_t axis = 0; axis < V::length(); ++axis) add(v[axis]);
    }

    template <class R>
    void add_one(const std::optional<R>& result) {
        add(result.has_value());
        if (result) add(*result);
    }

    template <int N, class T>
    void add_one(const graze::Distance<N, T>& gap) {
        add(gap.value, gap.point_a, gap.point_b, gap.part);
    }

    template <int N, class T>
    void add_one(const graze::Contact<N, T>& contact) {
        add(contact.normal, contact.depth, contact.point_a, contact.point_b, contact.part);
    }

    template <int N, class T>
    void add_one(const graze::Manifold<N, T>& manifold) {
        add(manifold.normal, manifold.part_a, manifold.part_b);
        for (const auto& point : manifold.points) add(point.point_a, point.point_b, point.depth, point.id);
    }

    template <int N, class T>
    void add_one(const graze::Hit<N, T>& hit) {
        add(hit.t, hit.point, hit.normal, hit.depth, hit.part, hit.back_face, hit.converged);
    }

    std::uint64_t state_ = 1;
};

}  // namespace test
