// A bowl without thickness is lifted and carried off, with water in it and a cork on that. The film is in water.svg.

#include <cmath>
#include <fstream>
#include <iostream>

#include "games/animation.hpp"
#include "water.hpp"

namespace {

using namespace graze;

constexpr float frame_time = 1.0F / 60;
constexpr int frames = 150;
constexpr float bowl_radius = 0.35F;
const Aabb2f cork_box{{-0.1F, -0.04F}, {0.1F, 0.04F}};

/// It stands for a while, and then goes a metre to the right and up, at 1.1 m/s at the most.
Pose2f bowl_pose(int frame) {
    const float t = std::clamp((static_cast<float>(frame) * frame_time - 0.4F) / 1.9F, 0.0F, 1.0F);
    return {.position = Vec2f(t * t * (3 - 2 * t)), .rotation = Rotation2f(-0.2F * math::sin(t * 6.2832F))};
}

std::vector<Vec2f> bowl_outline() {
    std::vector<Vec2f> points;
    for (int i = -14; i <= 14; ++i)
        points.push_back(Rotation2f(0.14F * static_cast<float>(i)) * Vec2f(0, -bowl_radius));
    return points;
}

water::Water fill_bowl() {
    water::Water water;
    for (int row = -12; row < -2; ++row) {
        for (int column = -12; column <= 12; ++column) {
            const Vec2f point = Vec2f(column, row) * water::spacing;
            if (math::length(point) < bowl_radius - water::spacing) water.positions.push_back(point);
        }
    }
    water.velocities.resize(water.positions.size(), Vec2f(0));
    return water;
}

/// Those outside the circle that the bowl was cut from, in double and without the library.
int count_leaks(const std::vector<Vec2f>& drops, const Vec2f& center) {
    return static_cast<int>(std::ranges::count_if(drops, [&](const Vec2f& drop) {
        return std::hypot(double{drop.x} - double{center.x}, double{drop.y} - double{center.y}) > double{bowl_radius};
    }));
}

void draw(games::Animation& film, const Pose2f& bowl, const Pose2f& cork, const water::Water& water) {
    film.next_frame();
    film.discs(water.positions, water::drop_radius * 1.2F, "#4299e1");
    const std::vector<Vec2f> outline = bowl_outline();
    for (std::size_t i = 1; i < outline.size(); ++i)
        film.line(bowl.to_world(outline[i - 1]), bowl.to_world(outline[i]), 0.006F, "black");
    const auto [low, high] = cork_box;
    film.polygon(std::array{cork.to_world(low), cork.to_world({high.x, low.y}), cork.to_world(high),
                            cork.to_world({low.x, high.y})},
                 "#c05621");
}

}  // namespace

int main() {
    World2f world;
    Solver2f solver({.gravity = {0, -9.8F}});
    const ColliderId bowl = *world.add(*Chain2f::from_points(bowl_outline()));
    const ColliderId cork = *world.add(cork_box, {.pose = {{0.05F, -0.035F}}});
    *solver.add(world, cork, {.mass = 200 * 0.2F * 0.08F});
    water::Water water = fill_bowl();

    games::Animation film("Water and a cork, carried in a bowl", {-0.6F, -0.45F}, {1.6F, 1.25F}, 3 * frame_time);
    int leaks = 0;
    for (int frame = 0; frame < frames; ++frame) {
        world.set_pose(bowl, bowl_pose(frame));
        world.update();
        solver.step(world, frame_time);
        water.flow(world, solver, frame_time);
        leaks = std::max(leaks, count_leaks(water.positions, world.pose(bowl).position));
        if (frame % 3 == 0) draw(film, world.pose(bowl), world.pose(cork), water);
    }

    std::ofstream file("water.svg");
    film.write(file);
    if (!file.flush()) {
        std::cerr << "graze_water: cannot write water.svg\n";
        return 1;
    }
    const float height = world.pose(cork).position.y - world.pose(bowl).position.y + bowl_radius;
    std::cout << leaks << " of " << water.positions.size() << " drops leaked, and the cork floats " << height
              << " m above the bottom.\nThe film is in water.svg\n";
    return leaks == 0 && height > 0.18F ? 0 : 1;
}
