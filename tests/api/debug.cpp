#include <graze/debug/debug.hpp>
#include <graze/spaces/spaces.hpp>
#include <sstream>

#include "api.hpp"

namespace api {
namespace {

using namespace graze;

struct LineCounter {
    int lines = 0;

    void line(const Vec3f& /*a*/, const Vec3f& /*b*/, DebugColor /*color*/) { ++lines; }
};

static_assert(DebugRenderer<LineCounter, 3, float> && CellSource<DynamicBvh3f>);

}  // namespace

void use_debug() {
    const Aabb3f box{.max = Vec3f(1)};
    const Ray3f ray{.origin = {-1, 0.5F, 0.5F}, .direction = {1, 0, 0}};
    World3f world;
    *world.add(box);
    *world.add(box);
    world.update();

    const DebugColor red{.r = 255, .g = 0, .b = 0, .a = 255};
    const DrawOptions<3, float> options{.color = red,
                                        .fill_alpha = 0,
                                        .label = "a",
                                        .normal_length = 1,
                                        .circle_segments = DrawOptions3f::max_circle_segments,
                                        .region = box.padded(9),
                                        .extent = 5};
    const auto draws = [&](const auto&... things) {
        LineCounter counter;
        return !draw(counter, things..., options) && counter.lines > 0;
    };
    EXPECT(draws(box) && draws(world) && draws(world.contacts()[0]) && draws(ray) && draws(ray, raycast(ray, box)));
    EXPECT(draws(contact(box, box)) && draws(manifold(box, box)) && draws(distance(box, Sphere3f{ray.origin})));
    EXPECT(draws(*raycast(ray, box)) && red != DebugColor{});
    EXPECT(draws(SphericalDisc2f{.radius = 1}) && !to_code(HyperbolicDisc2f{}).empty() && !draws(WrappedWorld3f()));

    SvgWriter<3, float> svg(
        SvgOptions<3, float>{.width = 9, .height = 9, .region = box, .camera = {}, .background = red, .title = "t"});
    svg.line({}, box.max, red);
    svg.triangle({}, box.max, ray.origin, red);
    svg.point({}, red);
    svg.label({}, "a < b", red);
    EXPECT(!draw_cells(svg, world.broadphase(), options) && svg.text()->find("a &lt; b") != std::string::npos);
    EXPECT(SvgWriter2f().text());

    int cells = 0;
    world.broadphase().for_each_cell([&](const Aabb3f& /*cell*/, int /*depth*/) { ++cells; });
    std::ostringstream text;
    text << box << contact(box, box) << world;
    EXPECT(cells > 0 && text.str() == to_code(box) + to_code(contact(box, box)) + to_code(world));
}

}  // namespace api
