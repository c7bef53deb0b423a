#pragma once

// Shapes as C++.

#include <algorithm>
#include <graze/detail/core/memory.hpp>
#include <graze/detail/debug/code_text.hpp>
#include <graze/detail/shapes/shape_view.hpp>
#include <graze/shapes/box.hpp>
#include <graze/shapes/capsule.hpp>
#include <graze/shapes/chain.hpp>
#include <graze/shapes/compound.hpp>
#include <graze/shapes/cone.hpp>
#include <graze/shapes/convex_hull.hpp>
#include <graze/shapes/cylinder.hpp>
#include <graze/shapes/half_space.hpp>
#include <graze/shapes/height_field.hpp>
#include <graze/shapes/mesh.hpp>
#include <graze/shapes/polygon.hpp>
#include <graze/shapes/segment.hpp>
#include <graze/shapes/sphere.hpp>
#include <graze/shapes/tile_grid.hpp>
#include <graze/shapes/triangle.hpp>
#include <map>

namespace GRAZE_NAMESPACE::detail::code {

template <int N, Scalar T>
class ShapePrinter {
public:
    [[nodiscard]] std::string print(const ShapeView& view) {
        if (view.wrapper == Wrapper::Bare) return print_bare(view, BareShapes<N, T>{});
        const std::string inner = print(view.inner());
        switch (view.wrapper) {
            case Wrapper::Placing: return join({"placed(", inner, ", ", of(view.as<Pose<N, T>>()), ")"});
            case Wrapper::Scaling:
                return join({"scaled(", inner, ", ", alias<N, T>("Vec"), of(view.as<Vec<N, T>>()), ")"});
            case Wrapper::Rounding: return join({"rounded(", inner, ", ", of(view.as<T>()), ")"});
            default: return join({alias<N, T>("AnyShape"), "(", inner, ")"});
        }
    }

private:
    template <class... Shapes>
    std::string print_bare(const ShapeView& view, TypeList<Shapes...> /*candidates*/) {
        std::string text;
        (print_if<Shapes>(view, text), ...);
        return text.empty() ? join({"own_shape_", of(own_shapes_++)}) : text;
    }

    template <class S>
    void print_if([[maybe_unused]] const ShapeView& view, [[maybe_unused]] std::string& text) {
        if constexpr (dimension_of<S> == N) {
            if (const S* shape = view.get_if<S>()) text = code_of(*shape);
        }
    }

    static std::string plain(std::string_view name, const std::vector<std::string>& members) {
        return aggregate<N, T>(name, members);
    }

    /// Empty arguments are left out.
    static std::string built(std::string_view name, std::string_view builder,
                             const std::vector<std::string>& arguments) {
        const std::string all = braced(arguments);
        return join({"*", alias<N, T>(name), "::", builder, "(", std::string_view(all).substr(1, all.size() - 2), ")"});
    }

    /// Nothing, if there are none.
    static std::string numbers(std::string_view name, std::span<const std::uint32_t> values) {
        return values.empty() ? std::string() : field(name, join({"std::vector<std::uint32_t>", list(values)}));
    }

    static std::string materials_of(const PackedArray& packed, std::size_t count) {
        std::vector<std::uint32_t> materials(packed.empty() ? 0 : count);
        for (std::size_t i = 0; i < materials.size(); ++i) materials[i] = packed.narrow(i);
        return numbers("materials", materials);
    }

    static std::string flag(std::string_view name, bool is_set) { return is_set ? field(name, "true") : std::string(); }

    /// Nothing, if all are empty.
    static std::string options_of(const std::vector<std::string>& members) {
        const std::string text = braced(members);
        return text == "{}" ? std::string() : text;
    }

    static std::string code_of(const Aabb<N, T>& s) {
        return plain("Aabb", {member("min", s.min), member("max", s.max)});
    }

    static std::string code_of(const Obb<N, T>& s) {
        return plain("Obb", {member("center", s.center), member("half_extents", s.half_extents),
                             member("rotation", s.rotation, {})});
    }

    static std::string code_of(const Sphere<N, T>& s) {
        return plain("Sphere", {member("center", s.center), member("radius", s.radius)});
    }

    static std::string code_of(const Capsule<N, T>& s) {
        return plain("Capsule", {member("a", s.a), member("b", s.b), member("radius", s.radius)});
    }

    static std::string code_of(const Segment<N, T>& s) {
        return plain("Segment", {member("a", s.a), member("b", s.b)});
    }

    static std::string code_of(const Triangle<N, T>& s) {
        return plain("Triangle", {member("a", s.a), member("b", s.b), member("c", s.c)});
    }

    static std::string code_of(const HalfSpace<N, T>& s) {
        return plain("HalfSpace", {member("normal", s.normal), member("offset", s.offset)});
    }

    static std::string code_of(const Cylinder<3, T>& s) {
        return plain("Cylinder", {member("a", s.a), member("b", s.b), member("radius", s.radius)});
    }

    static std::string code_of(const Cone<3, T>& s) {
        return plain("Cone", {member("base", s.base), member("apex", s.apex), member("radius", s.radius)});
    }

    static std::string code_of(const ConvexHull<N, T>& hull) {
        const HullData<N, T>& data = Internals::of(hull);
        return built("ConvexHull", "from_points", {list(data.input.empty() ? data.vertices : data.input)});
    }

    static std::string code_of(const Chain<2, T>& chain) {
        const auto& data = Internals::of(chain);
        return built("Chain", "from_points",
                     {list(chain.points()), options_of({materials_of(data.materials, chain.points().size() - 1),
                                                        flag("one_sided", data.ends[0].sides == Sides::Front)})});
    }

    /// A polygon does not keep its fill rule, so this finds one that gives the same boundary. Nothing, if none is
    /// needed.
    static std::string fill_rule_of(const PolygonData<T>& polygon) {
        const auto is_built_by = [&](std::optional<FillRule> rule) {
            // The copies keep the work out of the polygon's own memory resource.
            std::pmr::memory_resource* const memory = default_memory();
            Array<Vec<2, T>> points(memory);
            Array<std::uint32_t> ends(memory);
            points.append(polygon.input.points);
            ends.append(polygon.input.ring_ends);
            const auto rebuilt = build_polygon<2, T>({std::move(points), std::move(ends)}, rule, memory);
            const Array<Vec<2, T>>& vertices = polygon.boundary.vertices;
            return rebuilt && std::equal(vertices.begin(), vertices.end(), rebuilt->boundary.vertices.begin(),
                                         rebuilt->boundary.vertices.end());
        };
        if (is_built_by(std::nullopt)) return {};
        return field("fill_rule", is_built_by(FillRule::NonZero) ? "FillRule::NonZero" : "FillRule::EvenOdd");
    }

    static std::string code_of(const Polygon<2, T>& polygon) {
        const auto& [points, ends] = Internals::of(polygon).input;
        const std::span<const Vec<2, T>> all = points;
        const std::string ring = join({"std::vector<", alias<2, T>("Vec"), ">"});
        std::vector<std::string> holes(ends.size() - 1);
        for (std::size_t i = 0; i < holes.size(); ++i)
            holes[i] = ring + list(all.subspan(ends[i], ends[i + 1] - ends[i]));
        return built(
            "Polygon", "from_outline",
            {list(all.first(ends[0])), holes.empty() ? std::string() : join({"std::vector<", ring, ">", braced(holes)}),
             options_of({fill_rule_of(Internals::of(polygon))})});
    }

    /// The triangles keep their order. Corners with the same bits become one vertex.
    static std::string code_of(const Mesh<3, T>& mesh) {
        std::vector<Vec<3, T>> corners(3 * mesh.triangle_count());
        const MeshData<T>& data = Internals::of(mesh);
        data.search({.box = Aabb<3, T>::everything()}, [&](const MeshTriangle<T>& triangle) {
            for (std::size_t i = 0; i < 3; ++i) corners[3 * std::size_t{triangle.part} + i] = triangle.corners[i];
            return T(0);
        });
        std::map<std::string, std::size_t> known;
        std::vector<std::string> vertices;
        std::vector<std::size_t> indices;
        for (const Vec<3, T>& corner : corners) {
            const auto [entry, is_new] = known.try_emplace(of(corner), vertices.size());
            if (is_new) vertices.push_back(entry->first);
            indices.push_back(entry->second);
        }
        return built(
            "Mesh", "from_triangles",
            {braced(vertices), list(indices),
             options_of({materials_of(data.materials, mesh.triangle_count()),
                         flag("one_sided", data.sides == Sides::Front), flag("compact", data.leaves.is_compact()),
                         flag("deformable", data.deformation.has_value())})});
    }

    static std::string code_of(const HeightField<3, T>& terrain) {
        const HeightGrid<T>& grid = Internals::of(terrain).grid;
        std::vector<T> heights(grid.columns() * grid.rows());
        for (std::size_t i = 0; i < heights.size(); ++i)
            heights[i] = terrain.height(i % grid.columns(), i / grid.columns());
        std::vector<std::uint32_t> holes;
        for (std::uint32_t cell = 0; cell < grid.cell_count(); ++cell) {
            if (terrain.is_hole(cell % (grid.columns() - 1), cell / (grid.columns() - 1))) holes.push_back(cell);
        }
        return built(
            "HeightField", "from_heights",
            {list(heights), of(grid.columns()), of(grid.rows()),
             braced({member("spacing", grid.spacing), numbers("holes", holes),
                     materials_of(*grid.materials, grid.cell_count()), member("height_step", grid.height_step, {})})});
    }

    static std::string code_of(const TilePalette<N, T>& palette) {
        std::vector<std::string> shapes;
        for (const PaletteEntry<N, T>& entry : palette.entries) {
            const auto up = generate<Vec<N, T>>([&](int axis) {
                return T(int{entry.one_way_axis == axis + 1} - int{entry.one_way_axis == -(axis + 1)});
            });
            shapes.push_back(braced(
                {member("value", entry.value), field("corners", list(entry.corners)), member("one_way_up", up, {})}));
        }
        return join({"std::vector<", alias<N, T>("TileShape"), ">", braced(shapes)});
    }

    /// Only the solid cells, since a grid may be vast.
    static std::string code_of(const TileGrid<N, T>& grid) {
        const TileCells<N, T>& cells = Internals::of(grid);
        const std::string options =
            braced({member("cell_size", cells.cell_size()), member("origin", cells.origin()),
                    cells.palette() != nullptr ? field("shapes", code_of(*cells.palette())) : ""});
        std::string text =
            join({"[] {\n    auto grid = ", built("TileGrid", "from_size", {of(grid.size()), options}), ";\n"});
        cells.search({.box = Aabb<N, T>::everything()}, [&](const typename TileCells<N, T>::Tile& tile) {
            text += join({"    grid.set(", of(tile.cell), ", ", of(*tile.value), ");\n"});
            return T(0);
        });
        return text += "    return grid;\n}()";
    }

    std::string code_of(const Compound<N, T>& compound) {
        std::vector<std::string> children;
        for (const CompoundChild<N, T>& child : compound.children())
            children.push_back(braced({print(view_of(child.shape)), of(child.pose), of(child.material)}));
        return built("Compound", "from_children", {braced(children)});
    }

    std::size_t own_shapes_ = 0;
};

}  // namespace GRAZE_NAMESPACE::detail::code
