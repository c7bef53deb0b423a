#pragma once

// Shapes of every kind, made from whole numbers alone so that the fixed-point scene holds no floating point.
// Random numbers are drawn within braces or in separate statements, since arguments are evaluated in no fixed order.

#include <graze/graze.hpp>
#include <vector>

#include "support/random.hpp"

namespace test {

template <int N, graze::Scalar T>
class Props {
public:
    using V = graze::Vec<N, T>;
    using Any = graze::AnyShape<N, T>;

    static constexpr std::size_t plain_kinds = 6;
    static constexpr std::size_t kinds = 16;

    Random random{N};

    /// Between two numbers of thousandths.
    T number(int low, int high) {
        return T(low + static_cast<int>(random.below(static_cast<std::size_t>(high - low)))) / T(1000);
    }

    V vector(int low, int high) {
        V result{};
        for (glm::length_t axis = 0; axis < N; ++axis) result[axis] = number(low, high);
        return result;
    }

    graze::Pose<N, T> pose(int reach, int turn = 3000) {
        using Rotation = graze::Rotation<N, T>;
        if constexpr (N == 2) return {vector(-reach, reach), Rotation::from_angular(number(-turn, turn))};
        else return {vector(-reach, reach), Rotation::from_angular(vector(-turn, turn))};
    }

    Any make(std::size_t kind) {
        const V a = vector(-700, 700);
        const V b = vector(-700, 700);
        const V half = vector(200, 700);
        const T radius = number(100, 500);
        switch (kind) {
            case 0: return graze::Sphere<N, T>{a, radius};
            case 1: return graze::Capsule<N, T>{a, b, radius};
            case 2: return graze::Obb<N, T>{.half_extents = half};
            case 3: return *graze::ConvexHull<N, T>::from_points(cloud(4 + random.below(60)));
            case 4: return graze::Triangle<N, T>{a, b, half};
            case 5: return graze::Aabb<N, T>{-half, half};
            case 6: return graze::Segment<N, T>{a, b};
            case 7: return graze::rounded(make(3), radius / T(4));
            case 8: return graze::scaled(make(3), half * T(-2));
            case 9: return graze::scaled(make(1), half * T(2));
            case 10: return compound();
            case 11: return tiles();
            case 12: return surface();
            case 13: return outline_or_terrain();
            default: return round_ended(kind == 14, a, b, radius);
        }
    }

private:
    std::vector<V> cloud(std::size_t count) {
        std::vector<V> points(count);
        for (V& point : points) point = vector(-700, 700);
        return points;
    }

    Any compound() {
        std::vector<graze::CompoundChild<N, T>> children;
        children.reserve(4);
        for (std::size_t kind = 0; kind < 4; ++kind) children.push_back({make(kind), pose(500)});
        return *graze::Compound<N, T>::from_children(children);
    }

    Any tiles() {
        std::vector<std::uint8_t> cells(N == 2 ? 9 : 27);
        for (std::uint8_t& cell : cells) cell = static_cast<std::uint8_t>(random.below(2));
        return *graze::TileGrid<N, T>::from_cells(cells, graze::Vec<N, int>(3), {.cell_size = V(T(1) / T(2))});
    }

    Any surface() {
        const std::vector<V> points = cloud(20);
        std::vector<std::size_t> indices;
        for (std::size_t i = 2; i < points.size(); ++i) indices.insert(indices.end(), {i - 2, i - 1, i});
        if constexpr (N == 2) return *graze::Chain<2, T>::from_points(points);
        else return *graze::Mesh<3, T>::from_triangles(points, indices);
    }

    Any outline_or_terrain() {
        std::vector<T> heights(16);
        for (T& height : heights) height = number(400, 1200);
        if constexpr (N == 2) {
            std::vector<V> star;
            star.reserve(heights.size());
            for (const T reach : heights)
                star.push_back(graze::Rotation<2, T>(T(star.size() * 3) / T(8)) * V(reach, T(0)));
            return *graze::Polygon<2, T>::from_outline(star);
        } else {
            return *graze::HeightField<3, T>::from_heights(heights, 4, 4);
        }
    }

    static Any round_ended(bool is_cylinder, const V& a, const V& b, T radius) {
        if constexpr (N == 2) return graze::rounded(graze::Segment<2, T>{a, b}, radius);
        else if (is_cylinder) return graze::Cylinder<3, T>{a, b, radius};
        else return graze::Cone<3, T>{a, b, radius};
    }
};

}  // namespace test
