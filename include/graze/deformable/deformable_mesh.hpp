#pragma once

#include <graze/detail/core/memory.hpp>
#include <graze/detail/deformable/mesh_topology.hpp>
#include <graze/detail/deformable/moving_tree.hpp>
#include <graze/shapes/mesh.hpp>

namespace GRAZE_NAMESPACE {

template <Scalar T>
struct DeformableOptions {
    /// The surface is grown by half of this on each side. Keep it below the height of the smallest triangle, or those
    /// that are just not adjacent will always be in contact.
    T thickness{};
    bool weld = true;  ///< Vertices that start at one position count as one for adjacency, as where a UV map is cut.
    std::pmr::memory_resource* memory = detail::default_memory();
};

/// What moving a mesh's vertices took.
struct Refit {
    bool rebuilt = false;  ///< The tree had degraded, and was built anew.
};

namespace detail {

template <Scalar T>
struct DeformableData {
    Shared<MeshTopology> topology;
    Array<Vec<3, T>> start;  ///< The same as `end`, unless a motion was set.
    Array<Vec<3, T>> end;
    MovingTree<3, T> tree;  ///< Of the triangles over their whole motion, with their thickness.
    T thickness;
    bool moves = false;

    [[nodiscard]] GRAZE_INLINE const MeshTopology::Face& face(std::uint32_t triangle) const {
        return topology->faces[triangle];
    }

    [[nodiscard]] GRAZE_INLINE TriangleCorners<T> corners(std::uint32_t triangle) const {
        const auto [a, b, c] = face(triangle).vertices;
        return {end[a], end[b], end[c]};
    }

    /// A function from a triangle to its box.
    [[nodiscard]] auto boxes() const {
        return [this](std::uint32_t triangle) {
            const auto [a, b, c] = face(triangle).vertices;
            Aabb<3, T> box = Aabb<3, T>{end[a], end[a]}.merged(end[b]).merged(end[c]);
            if (moves) box = box.merged(start[a]).merged(start[b]).merged(start[c]);
            return box.padded(thickness * half<T>);
        };
    }
};

}  // namespace detail

/// A two-sided surface of triangles whose vertices move, such as cloth or skin, in world space.
///
/// A copy is a snapshot. Moving the vertices allocates nothing. Queries allocate nothing either, and may run on many
/// threads at once.
template <int N, Scalar T>
class DeformableMesh {
    static_assert(N == 3, "graze: a DeformableMesh is 3D");

public:
    static constexpr std::size_t max_triangles = Mesh<N, T>::max_triangles;
    static constexpr std::size_t max_vertices = Mesh<N, T>::max_vertices;

    // Moving copies, so a mesh that was moved from still works.
    DeformableMesh(const DeformableMesh&) = default;
    DeformableMesh& operator=(const DeformableMesh&) = default;
    ~DeformableMesh() = default;

    /// Each three indices make a triangle, whose index in that list is its `part` in results. One that names a vertex
    /// twice, or the same three as an earlier one, is left out. The input is copied. Fails as `Mesh::from_triangles`
    /// does, and on a thickness that is NaN, negative or beyond `max_coordinate`.
    template <PointRange<N> Vertices = std::initializer_list<Vec<N, T>>,
              IndexRange Indices = std::initializer_list<std::int64_t>>
    static Result<DeformableMesh> from_triangles(Vertices&& vertices, Indices&& indices,
                                                 const DeformableOptions<T>& options = {}) {
        detail::MeshInput<T> input(options.memory);
        if (const std::optional<Error> error = input.read(vertices, indices)) return *error;
        if (!math::is_finite(options.thickness)) return Error(ErrorCode::NotFinite, "the thickness is NaN or infinite");
        if (options.thickness < T(0)) return Error(ErrorCode::BadArgument, "the thickness is negative");
        if (options.thickness > max_coordinate<T>) {
            return Error(ErrorCode::OutOfRange, "the thickness is beyond max_coordinate");
        }
        detail::MeshTopology topology(input.corners, detail::find_welded_ids<T>(input.points, options.weld));
        if (topology.active.empty()) return Error(ErrorCode::EmptyInput, "no triangle has three different vertices");
        return DeformableMesh({std::move(topology), options.memory}, input.points, options.thickness);
    }

    /// Moves every vertex, and refits the tree, or rebuilds it if it has degraded. Fails, and changes nothing, on the
    /// wrong number of vertices, and on one that is NaN or beyond `max_coordinate`.
    template <PointRange<N> Vertices = std::initializer_list<Vec<N, T>>>
    Result<Refit> set_vertices(Vertices&& vertices) {
        if (const std::optional<Error> error = read(vertices, staged_end_)) return *error;
        data_.end = staged_end_;
        data_.start = staged_end_;
        return refit(false);
    }

    /// As `set_vertices(end)`, and also tells the queries where each vertex came from: those for impacts, and
    /// those for contacts with rigid shapes.
    template <PointRange<N> Start = std::initializer_list<Vec<N, T>>,
              PointRange<N> End = std::initializer_list<Vec<N, T>>>
    Result<Refit> set_motion(Start&& start, End&& end) {
        if (const std::optional<Error> error = read(start, staged_start_)) return *error;
        if (const std::optional<Error> error = read(end, staged_end_)) return *error;
        data_.start = staged_start_;
        data_.end = staged_end_;
        return refit(true);
    }

    /// Builds the tree anew, at a time of the caller's choosing.
    void rebuild() { data_.tree.rebuild(data_.boxes()); }

    /// Valid until another mesh is assigned to this one.
    [[nodiscard]] std::span<const Vec<N, T>> vertices() const { return data_.end; }
    [[nodiscard]] std::size_t triangle_count() const { return data_.topology->faces.size(); }

    /// Indices into `vertices()`, in the caller's order, which is also that of barycentric coordinates.
    [[nodiscard]] std::array<std::uint32_t, 3> triangle(std::uint32_t part) const { return data_.face(part).vertices; }

    [[nodiscard]] T thickness() const { return data_.thickness; }

    /// With the thickness, and all along any motion.
    [[nodiscard]] Aabb<N, T> bounds() const { return data_.tree.bounds(); }

private:
    friend struct detail::Internals;

    DeformableMesh(const detail::Shared<detail::MeshTopology>& topology, const detail::Array<Vec<N, T>>& vertices,
                   T thickness)
        : data_{topology, vertices, vertices, {topology->active, vertices.memory()}, thickness},
          staged_start_(vertices),
          staged_end_(vertices) {
        rebuild();
    }

    /// Into a buffer that has the right size, and keeps it.
    template <PointRange<N> Vertices>
    static std::optional<Error> read(Vertices& vertices, detail::Array<Vec<N, T>>& buffer) {
        std::size_t count = 0;
        const auto take = [&](const Vec<N, T>& vertex) -> std::optional<Error> {
            if (count == buffer.size())
                return Error(ErrorCode::BadCount, "vertex {} is one too many for the mesh", count);
            buffer[count++] = vertex;
            return {};
        };
        if (const std::optional<Error> error = detail::for_each_point<N, T>(vertices, take)) return error;
        if (count < buffer.size())
            return Error(ErrorCode::BadCount, "there are {} vertices for a mesh of {}", count, buffer.size());
        return detail::find_bad_point<N, T>(buffer);
    }

    Refit refit(bool moves) {
        data_.moves = moves;
        if (data_.tree.refit(data_.boxes())) return {};
        rebuild();
        return {.rebuilt = true};
    }

    detail::DeformableData<T> data_;
    // Input waits here until it is checked.
    detail::Array<Vec<N, T>> staged_start_;
    detail::Array<Vec<N, T>> staged_end_;
};

GRAZE_ALIASES_IN(3, DeformableMesh);

}  // namespace GRAZE_NAMESPACE
