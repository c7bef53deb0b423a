#pragma once

#include <concepts>
#include <cstdint>
#include <graze/detail/builders/point_input.hpp>

namespace GRAZE_NAMESPACE::detail {

inline constexpr std::size_t max_mesh_triangles = std::size_t{1} << 27U;

/// A checked copy of the caller's vertices and indices.
template <Scalar T>
struct MeshInput {
    Array<Vec<3, T>> points;
    Array<std::uint32_t> corners;

    explicit MeshInput(std::pmr::memory_resource* memory) : points(memory), corners(memory) {}

    template <PointRange<3> Vertices, IndexRange Indices>
    [[nodiscard]] std::optional<Error> read(Vertices& vertices, Indices& indices) {
        constexpr std::size_t max_corners = 3 * max_mesh_triangles;
        constexpr Error too_many{ErrorCode::TooLarge, "triangle {} is past the limit of a mesh, max_triangles",
                                 max_mesh_triangles};
        const Error past_limit(ErrorCode::TooLarge, "vertex {} is past the limit of a mesh, max_vertices", max_corners);
        if (const auto error = append_points<3, T>(points, vertices, max_corners, past_limit)) return error;
        if constexpr (requires { std::size(indices); }) {
            if (static_cast<std::size_t>(std::size(indices)) > max_corners) return too_many;
            corners.reserve(static_cast<std::size_t>(std::size(indices)));
        }
        for (const auto index : indices) {
            if (corners.size() == max_corners) return too_many;
            if (static_cast<std::uint64_t>(index) >= points.size()) {
                return Error(ErrorCode::BadIndex, "index {} of the list names none of the {} vertices", corners.size(),
                             points.size());
            }
            corners.push_back(static_cast<std::uint32_t>(index));
        }
        if (corners.empty()) return Error(ErrorCode::EmptyInput, "a mesh needs at least one triangle");
        if (corners.size() % 3 != 0) {
            return Error(ErrorCode::BadCount,
                         "index {} starts an unfinished triangle: {} indices are not a multiple of 3",
                         corners.size() / 3 * 3, corners.size());
        }
        return find_bad_point<3, T>(points);
    }
};

}  // namespace GRAZE_NAMESPACE::detail
