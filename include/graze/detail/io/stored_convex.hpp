#pragma once

// The convex shapes as bytes.

#include <graze/detail/io/stored_values.hpp>
#include <graze/shapes/box.hpp>
#include <graze/shapes/capsule.hpp>
#include <graze/shapes/cone.hpp>
#include <graze/shapes/convex_hull.hpp>
#include <graze/shapes/cylinder.hpp>
#include <graze/shapes/half_space.hpp>
#include <graze/shapes/segment.hpp>
#include <graze/shapes/sphere.hpp>
#include <graze/shapes/triangle.hpp>

namespace GRAZE_NAMESPACE::detail {

template <int N, Scalar T>
struct Stored<Obb<N, T>> {
    static void transfer(Bytes auto& bytes, auto& box) { bytes(box.center, box.half_extents, box.rotation); }
};

template <int N, Scalar T>
struct Stored<Sphere<N, T>> {
    static void transfer(Bytes auto& bytes, auto& sphere) { bytes(sphere.center, sphere.radius); }
};

template <int N, Scalar T>
struct Stored<Capsule<N, T>> {
    static void transfer(Bytes auto& bytes, auto& capsule) { bytes(capsule.a, capsule.b, capsule.radius); }
};

template <int N, Scalar T>
struct Stored<Segment<N, T>> {
    static void transfer(Bytes auto& bytes, auto& segment) { bytes(segment.a, segment.b); }
};

template <int N, Scalar T>
struct Stored<Triangle<N, T>> {
    static void transfer(Bytes auto& bytes, auto& triangle) { bytes(triangle.a, triangle.b, triangle.c); }
};

template <int N, Scalar T>
struct Stored<HalfSpace<N, T>> {
    static void transfer(Bytes auto& bytes, auto& half_space) { bytes(half_space.normal, half_space.offset); }
};

template <Scalar T>
struct Stored<Cylinder<3, T>> : Stored<Capsule<3, T>> {};

template <Scalar T>
struct Stored<Cone<3, T>> {
    static void transfer(Bytes auto& bytes, auto& cone) { bytes(cone.base, cone.apex, cone.radius); }
};

/// Whether a box that was read could be the bounds of a built shape.
template <int N, Scalar T>
[[nodiscard]] bool is_in_range(const Aabb<N, T>& box) {
    return all_at_most(box.min, box.max) && math::is_within(box.min, max_coordinate<T>) &&
           math::is_within(box.max, max_coordinate<T>);
}

template <int N, Scalar T>
struct Stored<Polytope<N, T>> {
    static void transfer(Bytes auto& bytes, auto& hull) {
        bytes(hull.face_count, hull.rank, hull.checksum, hull.bounds, hull.moments);
        transfer_points(bytes, hull.vertices);
        bytes.block(hull.vertex_blocks);
        bytes.block(hull.normal_blocks);
        bytes.block(hull.offsets);
        if constexpr (N == 3) {
            bytes.block(hull.face_starts);
            bytes.block(hull.face_corners);
            bytes.block(hull.edges);
        }
        bytes.verify_that([&] { return has_sound_sizes(hull) && has_sound_numbers(hull) && has_sound_faces(hull); },
                          "the bytes are damaged: a convex hull makes no sense");
    }

private:
    using Hull = Polytope<N, T>;

    [[nodiscard]] static bool has_sound_sizes(const Hull& hull) {
        const std::size_t count = hull.vertices.size();
        if (hull.rank < 0 || hull.rank > N || count <= static_cast<std::size_t>(hull.rank)) return false;
        const std::size_t flat_faces = hull.rank == N - 1 ? 2 : 0;
        const bool has_right_faces =
            hull.rank < N ? hull.face_count == flat_faces &&
                                (hull.rank > 1 || count == std::size_t{1} << static_cast<unsigned>(hull.rank))
                          : (N == 2 ? hull.face_count == count : hull.face_count > 3);
        return has_right_faces && hull.vertex_blocks.size() * lane_count == padded_to_lanes(count) &&
               hull.offsets.size() == padded_to_lanes(hull.face_count) &&
               hull.normal_blocks.size() * lane_count == hull.offsets.size();
    }

    /// The lanes that fill up a last block repeat element 0, so that no scan picks one.
    [[nodiscard]] static bool has_sound_numbers(const Hull& hull) {
        if (!is_in_range(hull.bounds) || !math::is_within(hull.moments.center, max_coordinate<T>) ||
            !are_within(hull.vertices, max_coordinate<T>) || !are_within(hull.offsets, max_diameter<T>) ||
            !are_within(hull.normal_blocks, T(2)))
            return false;
        for (std::size_t i = 0; i < hull.vertex_blocks.size() * lane_count; ++i) {
            if (hull.vertex_blocks[i / lane_count].get(i % lane_count) !=
                hull.vertices[i < hull.vertices.size() ? i : 0])
                return false;
        }
        for (std::size_t face = hull.face_count; face < hull.offsets.size(); ++face) {
            if (hull.normal(face) != hull.normal(0) || hull.offsets[face] != hull.offsets[0]) return false;
        }
        return true;
    }

    [[nodiscard]] static bool has_sound_faces(const Hull& hull) {
        if (N == 2 || hull.face_count == 0) return hull.edges.empty();
        const Array<std::uint32_t>& starts = hull.face_starts;
        if (starts.size() != std::size_t{hull.face_count} + 1 || starts.back() != hull.face_corners.size())
            return false;
        for (std::size_t face = 0; face < hull.face_count; ++face) {
            if (starts[face + 1] < std::uint64_t{starts[face]} + 3) return false;
        }
        return are_below(hull.face_corners, hull.vertices.size()) &&
               std::all_of(hull.edges.begin(), hull.edges.end(), [&](const PolytopeEdge& edge) {
                   return std::max(edge.from, edge.to) < hull.vertices.size() &&
                          std::max(edge.left, edge.right) < hull.face_count;
               });
    }
};

template <int N, Scalar T>
struct Stored<HullData<N, T>> {
    [[nodiscard]] static HullData<N, T> blank(std::pmr::memory_resource* memory) {
        return {Polytope<N, T>(memory), Array<Vec<N, T>>(memory)};
    }

    static void transfer(Bytes auto& bytes, auto& hull) {
        Stored<Polytope<N, T>>::transfer(bytes, hull);
        transfer_points(bytes, hull.input);
        bytes.verify_that([&] { return are_within(hull.input, max_coordinate<T>); },
                          "the bytes are damaged: a point is out of range");
    }
};

}  // namespace GRAZE_NAMESPACE::detail
