// A cloth falls over a ball and folds on itself, and a character runs about in a cape. Writes cloth.svg and cape.svg,
// and fails if either crosses itself or what it lies on.

#include <fstream>
#include <iostream>

#include "cloth.hpp"
#include "crossings.hpp"
#include "picture.hpp"
#include "runner.hpp"

namespace {

bool drop_sheet(std::ostream& file) {
    const graze::Sphere3f ball{.center = {0, 0.2F, 0}, .radius = 0.2F};
    graze::World3f world;
    *world.add(ball);
    *world.add(graze::HalfSpace3f{.normal = {0, 1, 0}});

    // It starts almost upright above the ball, so that it has to fold as it lands.
    constexpr std::uint32_t columns = 20;
    std::vector<glm::vec3> positions;
    for (std::uint32_t i = 0; i < columns * 32; ++i) {
        const glm::vec2 place = glm::vec2(glm::uvec2(i % columns, i / columns)) * cloth::Cloth::spacing;
        positions.emplace_back(place.x - 0.46F, 0.45F + place.y, 0.15F * place.y - 0.15F);
    }
    cloth::Cloth sheet(positions, columns, 0);
    cloth::Picture picture(file, 4, 1.55F);
    for (int step = 1; step <= 480; ++step) {
        sheet.step(1.0F / 240, world);
        if (step == 100 || step == 150 || step == 200 || step == 480) picture.add_panel(sheet.mesh(), ball);
    }
    picture.finish();

    int on_itself = 0;
    int on_ball = 0;
    float deepest = 0;
    for (const auto& contact : sheet.contacts()) on_itself += contact.collider ? 0 : 1;
    for_each_contact(sheet.mesh(), ball, [&](const graze::DeformableContact3f& contact) {
        ++on_ball;
        deepest = std::max(deepest, contact.depth);
    });
    const int crossings = cloth::count_crossings(sheet.mesh());
    std::cout << "Sheet: " << sheet.mesh().triangle_count() << " triangles, " << on_itself << " contacts with itself, "
              << on_ball << " with the ball, " << crossings << " crossings\n";
    return crossings == 0 && on_itself >= 50 && on_ball >= 10 && deepest < cloth::Cloth::thickness / 2;
}

/// A strip along x with no thickness: a floor, three stairs up, a drop and a ridge.
std::vector<cloth::Corners> make_level() {
    const std::vector<glm::dvec2> outline{{-3, 0},     {2, 0},     {2, 0.125}, {2.5, 0.125}, {2.5, 0.25},
                                          {3, 0.25},   {3, 0.375}, {4, 0.375}, {4, 0},       {6, 0},
                                          {6.5, 0.25}, {7, 0},     {14, 0}};
    std::vector<cloth::Corners> level;
    for (std::size_t i = 0; i + 1 < outline.size(); ++i) {
        const auto corner = [&](std::size_t point, double z) { return glm::dvec3(outline[point], z); };
        level.push_back({corner(i, -4), corner(i, 4), corner(i + 1, 4)});
        level.push_back({corner(i, -4), corner(i + 1, 4), corner(i + 1, -4)});
    }
    return level;
}

graze::Mesh3f mesh_of(const std::vector<cloth::Corners>& level) {
    std::vector<glm::dvec3> vertices;
    std::vector<std::size_t> indices;
    for (const cloth::Corners& face : level) vertices.insert(vertices.end(), face.begin(), face.end());
    while (indices.size() < vertices.size()) indices.push_back(indices.size());
    return *graze::Mesh3f::from_triangles(vertices, indices);
}

bool run_in_cape(std::ostream& file) {
    using cloth::Runner;
    const std::vector<cloth::Corners> level = make_level();
    Runner runner(mesh_of(level), {0, 0.01F, 0});
    cloth::Picture picture(file, 4, 2);
    int crossings = 0;
    int on_body = 0;
    int on_level = 0;
    double nearest = 1;
    float furthest = 0;
    // It stands, runs over the stairs and jumps, stops dead so that the cape overtakes it, spins round, and runs back.
    for (int frame = 0; frame < 330; ++frame) {
        const graze::DeformableMesh3f before = runner.cape().mesh();
        const bool runs = (frame >= 40 && frame < 160) || (frame >= 210 && frame < 290);
        runner.run(runs ? 4.5F : 0, frame >= 190 && frame < 210 ? glm::pi<float>() / 20 : 0, frame == 115);

        const graze::DeformableMesh3f& cape = runner.cape().mesh();
        crossings +=
            cloth::count_crossings(before, cape, level) + (frame % 30 == 29 ? cloth::count_crossings(cape) : 0);
        nearest = std::min(nearest, cloth::distance_to_spine(cape, runner.position() + Runner::body.a, 0.6));
        furthest = std::max(furthest, runner.position().x);
        for (const graze::DeformableContact3f& contact : runner.cape().contacts()) {
            if (contact.collider) ++(contact.collider == runner.collider() ? on_body : on_level);
        }
        if (frame == 39 || frame == 130 || frame == 170 || frame == 260)
            picture.add_panel(cape, placed(Runner::body, {runner.position()}), runner.position());
    }
    picture.finish();
    const double gap = nearest - double{Runner::body.radius};
    std::cout << "Cape: " << on_body << " contacts with the body, " << on_level << " with the level, " << crossings
              << " crossings, and never nearer to the body than " << gap * 1000 << " mm\n";
    return crossings == 0 && gap > 0 && on_body >= 1000 && on_level >= 1000 && furthest > 8;
}

}  // namespace

int main() {
    std::ofstream sheet_file("cloth.svg");
    std::ofstream cape_file("cape.svg");
    const bool sheet_holds = drop_sheet(sheet_file);
    const bool cape_holds = run_in_cape(cape_file);
    if (!sheet_file.flush() || !cape_file.flush()) {
        std::cerr << "cannot write cloth.svg and cape.svg\n";
        return 1;
    }
    std::cout << "The pictures are in cloth.svg and cape.svg\n";
    return sheet_holds && cape_holds ? 0 : 1;
}
