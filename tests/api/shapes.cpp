#include <functional>
#include <vector>

#include "api.hpp"

namespace api {
namespace {

using namespace graze;

struct UnitBall {
    [[nodiscard]] Vec3f support(const Vec3f& unit_direction) const { return unit_direction; }
};

static_assert(SupportShape<UnitBall> && ConvexShape<UnitBall> && ShapeIn<UnitBall, 3, float> && Shape<Mesh3d>);
struct OneBlock {
    [[nodiscard]] static Aabb3f bounds() { return {Vec3f(0), Vec3f(1)}; }
    static void for_each_part(const Aabb3f& /*region*/, auto&& visit) { visit(bounds(), 0, 0); }
};

static_assert(CompositeShape<OneBlock> && ShapeIn<OneBlock, 3, float>);
static_assert(dimension_of<Circle2x> == 2 && std::same_as<ScalarOf<Circle2d>, double> &&
              std::same_as<Circle<float>, Circle2f>);
static_assert(std::same_as<VecOf<Obb3x>, Vec3x> && std::same_as<PoseOf<Capsule2d>, Pose2d>);
static_assert(PointRange<std::vector<Vec3f>, 3> && IndexRange<std::vector<short>> && ShapeRange<std::vector<Obb2f>>);
static_assert(RingRange<std::vector<std::vector<Vec2f>>>);

void use_plain_shapes() {
    const Vec3f x(1, 0, 0);
    const AnyShape<3, float> nothing;
    for (const AnyShape3f& shape : std::initializer_list<AnyShape3f>{
             Aabb3f{.min = -x, .max = x}, Obb<3, float>{.center = {}, .half_extents = x, .rotation = glm::quat()},
             Sphere<3, float>{.center = {}, .radius = 1}, Capsule<3, float>{.a = -x, .b = {}, .radius = 1},
             Segment<3, float>{.a = -x, .b = x}, Triangle<3, float>{.a = -x, .b = x, .c = {0, 1, 0}},
             HalfSpace<3, float>{.normal = x, .offset = 1}, Cylinder<3, float>{.a = -x, .b = x, .radius = 1},
             Cone<3, float>{.base = -x, .apex = x, .radius = 1}, UnitBall{}})
        EXPECT(is_near(bounds(shape).max.x, 1));
    EXPECT(nothing.get_if<Sphere3f>() != nullptr);

    const Sphere3f ball{.radius = 1};
    const Placed<Sphere3f> moved = placed(ball, {.position = x});
    const Scaled<Sphere3f> stretched = scaled(moved.shape, {2, 1, 1});
    const Rounded<Sphere3f> grown = rounded(stretched.shape, 1);
    EXPECT(moved.pose.position.x + grown.shape.radius == stretched.scale.x * grown.radius);
    EXPECT(is_near(bounds(scaled(std::cref(ball), 2)).max.x, 2));

    const MassProperties<2, float> square = mass_properties(Aabb2f{.max = {1, 1}});
    const Inertia<2, float> inertia = square.inertia;
    EXPECT(is_near(square.volume, 1) && is_near(square.center, {0.5F, 0.5F}) && is_near(inertia, 1.0F / 6));
}

void use_built_shapes() {
    std::pmr::memory_resource* memory = std::pmr::new_delete_resource();
    const std::vector<Vec3f> corners{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const std::vector<Vec2f> outline{{0, 0}, {9, 0}, {0, 9}};
    const std::vector<std::uint32_t> materials{5};

    const ConvexHull<3, float> hull = *ConvexHull3f::from_points(corners, memory);
    EXPECT(hull.vertices().size() == hull.face_count() && hull.face_corners(0).size() == 3);
    EXPECT(is_near(math::length(hull.face_normal(0)), 1) && ConvexHull2f::from_points({{0, 0}, {1, 0}}));

    const Polygon<2, float> polygon = *Polygon2f::from_outline(outline, {{{1, 1}, {2, 1}, {1, 2}}}, memory);
    EXPECT(polygon.ring_count() == 2 && polygon.ring(1).size() == 3 && Polygon2f::from_outline(outline, memory));

    const Chain<2, float> chain =
        *Chain2f::from_points(outline, ChainOptions{.closed = true, .materials = {}, .memory = memory});
    const Mesh<3, float> mesh =
        *Mesh3f::from_triangles(corners, {0, 1, 2}, MeshOptions{.materials = materials, .memory = memory});
    EXPECT(chain.points().size() >= 3 && mesh.triangle_count() == 1 && !mesh.is_closed());

    const HeightFieldOptions<float> terrain{.spacing = {2, 3}, .holes = {}, .materials = materials, .memory = memory};
    const HeightField<3, float> field = *HeightField3f::from_heights({0, 1, 2, 3}, 2, 2, terrain);
    EXPECT(field.columns() == field.rows() && field.spacing() == terrain.spacing && field.height(1, 1) == 3);

    const TileGridOptions<2, float> layout{.cell_size = {2, 2}, .origin = {1, 1}, .memory = memory};
    TileGrid<2, float> tiles = *TileGrid2f::from_size({2, 1}, layout);
    const TileGrid2f::Cell cell = tiles.cell_of(1);
    EXPECT(tiles.set(cell, 4) && tiles.get(cell) == 4 && tiles.cell_bounds(cell).min.x == 3);
    EXPECT(TileGrid2f::from_cells({0, 4}, tiles.size(), layout));

    const CompoundChild<3, float> child{.shape = AnyShape3f(hull, memory), .pose = {}, .material = 2};
    const Compound<3, float> both = *Compound3f::from_children({child, Compound3f::Child{mesh}}, memory);
    EXPECT(both.children().size() == 2);

    static_assert(ConvexHull3f::max_points >= 1U << 24U && Polygon2f::max_points >= 1U << 22U);
    static_assert(Chain2f::max_points >= 1U << 24U && HeightField3f::max_samples >= 1U << 29U);
    static_assert(Mesh3f::max_triangles >= 1U << 27U && Mesh3f::max_vertices >= 3U << 27U);
    static_assert(TileGrid2f::max_cells >= 1U << 30U && TileGrid2f::max_side >= 65536);
    static_assert(Compound3f::max_children >= 1U << 22U && Compound3f::max_nesting >= 16);
}

void use_tile_shapes() {
    const TileShape<2, float> spike{.value = 5, .corners = {{0, 0}, {1, 0}, {0.5f, 1}}, .one_way_up = {}};
    const std::vector shapes{TileShape2f::slope(1), TileShape2f::slope(2, 0, 0.5f).flipped(0).swapped(0, 1),
                             TileShape2f::half(3), TileShape2f::box(4, {0, 0.75f}, {1, 1}).one_way(), spike};
    const TileGrid2f grid = *TileGrid2f::from_cells({1, 2, 3, 4, 5}, {5, 1}, {.shapes = shapes});
    EXPECT(grid.get({2, 0}) == 3 && TileShape3x::box(1).corners.size() == 8);
}

void use_storage_options() {
    const Mesh3f mesh =
        *Mesh3f::from_triangles({{0, 0, 0}, {0, 0, 1}, {1, 0, 0}}, {0, 1, 2}, {.one_sided = true, .compact = true});
    const Triangle3f face = mesh.triangle(0);
    EXPECT(face.b.z == 1 && !raycast(Ray3f{.origin = {0.1F, -1, 0.1F}, .direction = {0, 1, 0}}, mesh));
    EXPECT(Chain2f::from_points({{0, 0}, {1, 0}}, {.one_sided = true}));

    const HeightField3f field = *HeightField3f::from_heights({0, 1, 2, 3.1F}, 2, 2, {.height_step = 0.5F});
    int visits = 0;
    for_each_triangle(
        field, bounds(field),
        [&](const Triangle3f& /*face*/, std::uint32_t /*part*/, std::uint32_t /*material*/) { ++visits; });
    EXPECT(field.height(1, 1) == 3 && visits == 2);
}

void use_pairs() {
    const Aabb3f box{.min = Vec3f(-1), .max = Vec3f(1)};
    const Sphere3f ball{.center = {1.5F, 0, 0}, .radius = 1};
    PairCache<3, float> cache{.axis = {}};
    const QueryOptionsOf<Aabb3f> options = QueryOptions<3, float>{.margin = 0.1F, .cache = &cache};

    EXPECT(overlaps(box, ball, options) && penetrates(box, ball) && gjk::overlaps(box, ball, options) &&
           sat::overlaps(box, box));
    EXPECT(ManifoldCache3f().manifold(box, box, 0.1F).points.size() == 4);
    const Distance<3, float> gap = signed_distance(box, ball, options);
    EXPECT(is_near(gap.value, gap.point_b.x - gap.point_a.x) && distance(box, ball, options).value == 0);
    EXPECT(distance(box, box).value == 0 && gjk::distance(box, ball, options).value == 0);

    for (const Contact<3, float>& found :
         {*contact(box, ball, options), *epa::contact(box, ball, options), *sat::contact(box, ball)}) {
        EXPECT(is_near(found.depth, 0.5F) && is_near(found.point_a - found.point_b, found.normal * 0.5F));
        const PartInfo& parts = found;
        EXPECT(is_near(found.point.x, 0.75F) && parts.part == no_part && parts.part_a == parts.part_b);
        EXPECT(parts.material + parts.material_a + parts.material_b == 0);
        EXPECT(parts.inner_part == no_part && parts.inner_part_a == parts.inner_part_b);
    }

    const Manifold<3, float> patch = manifold(box, ball, options);
    const ManifoldPoint<3, float>& point = patch.deepest();
    EXPECT(!patch.empty() && patch.points.size() <= Manifold3f::max_points && point.id == patch.points[0].id);
    EXPECT(is_near(point.point_a - point.point_b, patch.normal * point.depth) && is_near(point.point.x, 0.75F));

    int visits = 0;
    for_each_manifold(box, ball, [&](const Manifold3f& /*patch*/) { ++visits; }, options);
    for_each_contact(
        std::vector{box}, std::vector{ball}, [&](std::size_t /*i*/, const Contact3f& /*found*/) { ++visits; }, options);
    EXPECT(visits == 2);
}

void use_casts() {
    const Aabb3f box{.min = Vec3f(-1), .max = Vec3f(1)};
    const Sphere3f dot{.center = {3, 0, 0}};
    const Ray3f ray{.origin = dot.center, .direction = {-4, 0, 0}};
    const SweepOptions<float> options{.skin = 0, .allow_escape = true};
    for (const Hit<3, float>& hit : {*raycast(ray, box), *sweep(dot, ray.direction, box, options),
                                     *time_of_impact(dot, {}, {.position = ray.direction}, box, {}, {}, options)}) {
        EXPECT(is_near(hit.t, 0.5F) && is_near(hit.point, hit.normal) && is_near(hit.depth, 0));
        EXPECT(!hit.started_inside && !hit.back_face && hit.converged);
    }
    EXPECT(contains(box, {1, 1, 1}) && is_near(closest_point(box, dot.center), {1, 0, 0}));

    int visits = 0;
    for_each_contained(box, std::vector{dot.center, Vec3f(0)}, [&](std::size_t /*i*/) { ++visits; });
    for_each_hit(std::vector{ray}, box, [&](std::size_t /*i*/, const Hit3f& /*hit*/) { return ++visits < 0; });
    EXPECT(visits == 2);
}

}  // namespace

void use_shapes() {
    use_plain_shapes();
    use_built_shapes();
    use_tile_shapes();
    use_storage_options();
}

void use_queries() {
    use_pairs();
    use_casts();
}

}  // namespace api
