#pragma once

#include <cstddef>
#include <cstdint>
#include <graze/core/result.hpp>
#include <graze/core/strided_span.hpp>
#include <graze/detail/core/internals.hpp>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/core/shared.hpp>
#include <graze/detail/shapes/mesh_edits.hpp>
#include <graze/detail/shapes/mesh_input.hpp>
#include <graze/detail/shapes/mesh_packet_cast.hpp>
#include <graze/math/aliases.hpp>
#include <graze/shapes/shape.hpp>
#include <graze/shapes/triangle.hpp>
#include <initializer_list>
#include <span>

namespace GRAZE_NAMESPACE {

struct MeshOptions {
    std::span<const std::uint32_t> materials{};  ///< One for each triangle; or none, which makes them all 0.
    bool one_sided = false;  ///< Only the front of a triangle collides: where its corners run counterclockwise.
    bool compact = false;    ///< Takes about half the memory, for the same answers a little more slowly.
    std::pmr::memory_resource* memory = detail::default_memory();
    bool deformable = false;  ///< Its vertices can be moved by `set_vertices`. It cannot be `compact` too.
};

/// A surface of triangles. Copies share their data, and an edit of one never shows in another.
template <int N, Scalar T>
class Mesh {
    static_assert(N == 3, "graze: a Mesh is 3D; in 2D use Chain or Polygon");

public:
    static constexpr std::size_t max_triangles = detail::max_mesh_triangles;
    static constexpr std::size_t max_vertices = 3 * max_triangles;

    /// Each three indices make a triangle, whose place in that list is its `part` in results. Vertices need no
    /// welding, and a triangle without area stays the segment or point that it is. The input is copied.
    /// Fails without triangles, past the limits above, on an index that names no vertex, on a vertex that is NaN or
    /// beyond `max_coordinate`, on lists whose lengths do not fit, and on options that exclude each other.
    template <PointRange<N> Vertices = std::initializer_list<Vec<N, T>>,
              IndexRange Indices = std::initializer_list<std::int64_t>>
    static Result<Mesh> from_triangles(Vertices&& vertices, Indices&& indices, const MeshOptions& options = {}) {
        detail::MeshInput<T> input(options.memory);
        if (const std::optional<Error> error = input.read(vertices, indices)) return *error;
        return build(input.points, input.corners, options);
    }

    [[nodiscard]] std::size_t triangle_count() const { return data_->labels.size(); }

    /// The triangle at that place in the caller's list, bit for bit. `part` must be less than `triangle_count()`.
    [[nodiscard]] Triangle<3, T> triangle(std::size_t part) const {
        if (part >= triangle_count()) detail::fail("a mesh was asked for a triangle past its triangle_count");
        const auto [a, b, c] = data_->corners_of_part(static_cast<std::uint32_t>(part));
        return {a, b, c};
    }

    /// Whether the triangles meet edge to edge all round, judged by the positions of their corners. Only a closed mesh
    /// has an inside and a volume. Their windings may be mixed, unless they also lie hundreds deep.
    [[nodiscard]] bool is_closed() const { return detail::has_inside(data_->closure); }

    /// Moves every vertex of a mesh that was built as `deformable`, and refits its tree. It allocates only while
    /// another copy shares the mesh. False, with nothing changed, for a rigid mesh, the wrong number of vertices, and
    /// one that is NaN or beyond `max_coordinate`. A world holds its own copy, which `World::set_vertices` edits.
    template <PointRange<N> Vertices = std::initializer_list<Vec<N, T>>>
    bool set_vertices(Vertices&& vertices) {
        return detail::edit_vertices<N, T>(data_, detail::vertex_reader<N, T>(vertices), {});
    }

private:
    friend struct detail::Internals;

    Mesh(detail::MeshData<T> data, std::pmr::memory_resource* memory) : data_(std::move(data), memory) {}

    static Result<Mesh> build(std::span<const Vec<N, T>> vertices, std::span<const std::uint32_t> indices,
                              const MeshOptions& options) {
        const std::size_t count = indices.size() / 3;
        if (!options.materials.empty() && options.materials.size() != count) {
            return Error(ErrorCode::BadCount, "there are {} materials for {} triangles", options.materials.size(),
                         count);
        }
        if (options.compact && options.deformable)
            return Error(ErrorCode::BadArgument, "a mesh cannot be both compact and deformable");
        using enum detail::MeshLayout;
        const detail::MeshLayout layout = options.deformable ? Deformable : options.compact ? Compact : Plain;
        detail::MeshData<T> data =
            detail::build_mesh<3, T>(vertices, indices, options.materials, layout, options.memory);
        data.sides = options.one_sided ? detail::Sides::Front : detail::Sides::Both;
        return Mesh(std::move(data), options.memory);
    }

    detail::Shared<detail::MeshData<T>> data_;
};

GRAZE_ALIASES_IN(3, Mesh);

template <Scalar T>
struct detail::ShapeTraits<Mesh<3, T>> : Space<3, T> {
    GRAZE_INLINE static ShapeProxy<3, T> proxy(const Mesh<3, T>& mesh) {
        return CompositeProxy<3, T>{.shape = &Internals::of(mesh), .ops = &composite_ops<3, T, Mesh<3, T>>()};
    }

    GRAZE_INLINE static std::optional<PartHit<3, T>> raycast(const Mesh<3, T>& mesh, const Ray<3, T>& ray) {
        return Internals::of(mesh).raycast(ray);
    }

private:
    static const MeshData<T>& data(const void* shape) { return *static_cast<const MeshData<T>*>(shape); }

    static void search(const void* shape, const PartSearch<3, T>& search, PartVisitor<3, T> visit) {
        const auto visit_triangle = [&](const MeshTriangle<T>& triangle) {
            return visit({triangle.corners, {triangle.part, triangle.material}, triangle.adjacency});
        };
        data(shape).search(search, visit_triangle, search.tight);
    }

    static Packing cast_packet(const void* shape, std::span<const Ray<3, T>, lane_count> rays, PacketHits<3, T>& hits) {
        if constexpr (std::floating_point<T>) return MeshPacketCast<T>::cast(data(shape), rays, hits);
        else return Packing::Declined;
    }

    static Aabb<3, T> envelope(const void* shape) {
        const std::optional<MeshDeformation<T>>& deformation = data(shape).deformation;
        return deformation ? deformation->envelope : data(shape).bounds;
    }

    static const Pose<3, T>* triangle_frame(const void* shape, std::uint32_t part) {
        const std::optional<MeshDeformation<T>>& deformation = data(shape).deformation;
        return deformation && part < deformation->frames.size() ? &deformation->frames[part] : nullptr;
    }

public:
    static constexpr CompositeOps<3, T> ops{
        .bounds = [](const void* shape) { return data(shape).bounds; },
        .search = search,
        .moments = [](const void* shape) { return moments_of_mesh(data(shape)); },
        .encloses = [](const void* shape, const Vec<3, T>& point) { return data(shape).encloses(point); },
        .buries = [](const void* shape, const Vec<3, T>& point) { return data(shape).buries(point); },
        .raycast = [](const void* shape, const Ray<3, T>& ray) { return data(shape).raycast(ray); },
        .raycast_packet = cast_packet,
        .checksum =
            [](const void* shape) { return Checksum::of(data(shape).checksum, data(shape).sides == Sides::Front); },
        .envelope = envelope,
        .part_pose = triangle_frame};
};

namespace detail {
GRAZE_ENTRY_POINT_WITH_IN(3, composite_ops, Mesh);
}  // namespace detail

}  // namespace GRAZE_NAMESPACE
