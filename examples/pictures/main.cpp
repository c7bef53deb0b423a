// Draws the pictures of docs/concepts.md into the working folder. Every contact and hit in them is graze's own answer.

#include <fstream>
#include <graze/debug/debug.hpp>
#include <graze/graze.hpp>
#include <iostream>
#include <vector>

namespace {

using namespace graze;

constexpr DebugColor gray{110, 120, 135};
constexpr DebugColor blue{43, 108, 176};
constexpr DebugColor orange{221, 107, 32};
constexpr DebugColor red{197, 48, 48};

/// A strip that is 12 units wide.
class Picture {
public:
    Picture(std::string title, float low, float high)
        : svg_({.width = 720,
                .height = static_cast<int>(60 * (high - low)),
                .region = Aabb2f{{0, low}, {12, high}},
                .title = std::move(title)}) {}

    void shape(const Shape auto& drawn, DebugColor color, std::uint8_t fill = 48) {
        draw(svg_, drawn, {.color = color, .fill_alpha = fill});
    }

    void text(const Vec2f& at, std::string_view words, DebugColor color = {}) { svg_.label(at, words, color); }
    void dot(const Vec2f& at) { svg_.point(at, red); }
    void line(const Vec2f& from, const Vec2f& to, DebugColor color) { svg_.line(from, to, color); }

    void arrow(const Vec2f& from, const Vec2f& step, DebugColor color = red) {
        const Vec2f tip = from + step;
        line(from, tip, color);
        for (const float angle : {-0.4F, 0.4F})
            line(tip, tip - Rotation2f(angle) * math::normalize(step) * 0.15F, color);
    }

    void normals(const Manifold2f& found) {
        for (const ManifoldPoint2f& point : found.points) {
            dot(point.point);
            arrow(point.point, found.normal * 0.6F);
        }
    }

    [[nodiscard]] bool save(const std::string& name) const {
        std::ofstream file(name + ".svg");
        if ((file << *svg_.text()).flush()) return true;
        std::cerr << "graze_pictures: cannot write " << name << ".svg\n";
        return false;
    }

private:
    SvgWriter2f svg_;
};

Picture pipeline() {
    Picture picture("The pipeline", -0.6F, 3);
    const std::vector<AnyShape2f> shapes{Circle2f{{0.8F, 2.1F}, 0.6F}, Capsule2f{{1.2F, 1.1F}, {2.2F, 2.2F}, 0.22F},
                                         Obb2f{{2.5F, 1.25F}, {0.7F, 0.45F}, Rotation2f(-0.5F)},
                                         Triangle2f{{0.1F, 0.2F}, {0.9F, 0.3F}, {0.3F, 1}}};
    const std::array captions{"1. Shapes", "2. Broadphase: pairs of boxes", "3. Narrowphase: contacts"};
    for (std::size_t stage = 0; stage < captions.size(); ++stage) {
        const Vec2f corner(4.2F * static_cast<float>(stage) - (stage == 1 ? 0.3F : 0), 0);
        picture.text(corner + Vec2f(0, -0.5F), captions[stage]);
        for (std::size_t i = 0; i < shapes.size(); ++i) {
            const auto one = placed(shapes[i], {corner});
            picture.shape(one, stage == 1 ? gray : blue);
            if (stage == 1) picture.shape(bounds(one), blue, 0);
            for (std::size_t j = 0; j < i && stage > 0; ++j) {
                const auto other = placed(shapes[j], {corner});
                const Aabb2f common{math::max(bounds(one).min, bounds(other).min),
                                    math::min(bounds(one).max, bounds(other).max)};
                if (stage == 1 && common.is_valid()) picture.shape(common, orange, 110);
                if (stage == 2) picture.normals(manifold(one, other));
            }
        }
    }
    return picture;
}

Picture normal_and_depth() {
    Picture picture("Normal and depth", -0.6F, 3.4F);
    const Aabb2f box{{0.3F, 0}, {4.5F, 1.3F}};
    const Circle2f ball{{2.4F, 1.7F}, 1};
    const Contact2f found = *contact(box, ball);
    picture.shape(box, gray);
    picture.shape(ball, blue);
    picture.text({0.4F, 0.2F}, "a", gray);
    picture.text({1.6F, 1.9F}, "b", blue);
    picture.dot(found.point_a);
    picture.dot(found.point_b);
    picture.line(found.point_a, found.point_b, red);
    picture.text(found.point - Vec2f(0, 0.15F), "depth", red);
    picture.arrow(found.point_a, found.normal);
    picture.text(found.point_a + found.normal * 0.6F, "normal", red);
    picture.text({0.3F, -0.5F}, "contact(a, b)");

    const Vec2f aside(6.5F, 0);
    picture.shape(placed(box, {aside}), gray);
    picture.shape(placed(ball, {aside + found.normal * found.depth}), blue);
    picture.text(aside + Vec2f(0.3F, -0.5F), "b, moved by normal * depth");
    return picture;
}

Picture manifolds() {
    Picture picture("A contact and a manifold", -1.1F, 1.7F);
    for (const float x : {0.0F, 6.5F}) {
        const Aabb2f floor{{x + 0.3F, -0.5F}, {x + 4.8F, 0}};
        const Obb2f crate{{x + 2.5F, 0.6F}, {1.2F, 0.7F}, Rotation2f(0.02F)};
        picture.shape(floor, gray);
        picture.shape(crate, blue);
        Manifold2f found = manifold(floor, crate);
        if (x == 0) {
            found.points[0] = found.deepest();
            found.points.truncate(1);
        }
        picture.normals(found);
        picture.text({x + 0.3F, -1}, x == 0 ? "The deepest point alone" : "manifold(a, b)");
    }
    return picture;
}

Picture internal_edges() {
    Picture picture("An internal edge", -1.7F, 1.3F);
    for (const float x : {0.3F, 6.8F}) {
        const Aabb2f crate{{x + 1.2F, -0.16F}, {x + 3.08F, 1}};
        picture.shape(crate, blue);
        for (const float tile : {0.0F, 1.0F, 2.0F, 3.0F, 4.0F}) {
            const Aabb2f alone{{x + tile, -1}, {x + tile + 1, 0}};
            picture.shape(alone, gray);
            if (const auto found = contact(alone, crate); found && x < 1) {
                picture.dot(found->point);
                picture.arrow(found->point, found->normal * 0.6F);
            }
        }
        if (x > 1)
            picture.normals(manifold(*TileGrid2f::from_cells({1, 1, 1, 1, 1}, {5, 1}, {.origin = {x, -1}}), crate));
        picture.text({x, -1.55F}, x < 1 ? "Each tile alone: one pushes backwards" : "The tiles as one shape");
    }
    return picture;
}

Picture sweep_and_tunnelling() {
    Picture picture("Tunnelling and a sweep", -0.6F, 2.2F);
    for (const float x : {0.0F, 6.5F}) {
        const Circle2f ball{{x + 0.7F, 0.7F}, 0.4F};
        const Vec2f move(3.8F, 0.8F);
        const Aabb2f wall{{x + 3, 0}, {x + 3.15F, 2}};
        const Hit2f hit = *sweep(ball, move, wall);
        const Vec2f travelled = x == 0 ? move : move * hit.t;
        picture.shape(wall, gray);
        picture.shape(ball, blue, 0);
        picture.shape(placed(ball, {travelled}), blue);
        picture.arrow(ball.center, travelled, blue);
        if (x > 0) picture.dot(hit.point);
        picture.text({x + 0.3F, -0.5F},
                     x == 0 ? "Tunnelling: no frame has an overlap" : "sweep(ball, move, wall) stops at t");
    }
    return picture;
}

}  // namespace

int main() {
    const bool are_saved = pipeline().save("pipeline") && normal_and_depth().save("normal_and_depth") &&
                           manifolds().save("manifold") && internal_edges().save("internal_edges") &&
                           sweep_and_tunnelling().save("sweep");
    return are_saved ? 0 : 1;
}
