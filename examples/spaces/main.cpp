// Balls in a world that wraps, billiards on a sphere and in the hyperbolic plane, and casts through portals. Writes
// spaces.svg, and fails unless the balls keep their energy and the casts end where geometry says.

#include <fstream>
#include <graze/graze.hpp>
#include <graze/spaces/spaces.hpp>
#include <iostream>

#include "picture.hpp"

using namespace graze;

namespace {

constexpr float pi = math::pi<float>;

Vec2f heading(float angle) { return Rotation2f(angle) * Vec2f(1, 0); }

/// Returns how many bounces there were across the seam.
int step_balls(WrappedWorld2f& world, const std::vector<ColliderId>& ids, std::vector<BodyState2f>& balls) {
    for (std::size_t i = 0; i < balls.size(); ++i) {
        world.set_pose(ids[i], {balls[i].position + balls[i].velocity / 120.0F});
        balls[i].position = world.pose(ids[i]).position;
    }
    world.update();
    int across_seam = 0;
    for (const WrappedContact2f& touch : world.contacts()) {
        for (const WrappedManifold2f& patch : touch.manifolds) {
            BodyState2f copy = balls[touch.user_b];
            copy.position += patch.offset_b;
            const Impact2f impact = resolve(balls[touch.user_a], copy, patch, {.restitution = 1});
            balls[touch.user_b].velocity = copy.velocity;
            across_seam += impact.normal_impulse > 0 && patch.offset_b != Vec2f(0) ? 1 : 0;
        }
    }
    return across_seam;
}

bool wrapped_balls(spaces::Picture& picture) {
    constexpr float radius = 0.12F;
    WrappedWorld2f world(*Wrapping2f::from_periods({2, 2}, {-1, -1}));
    std::vector<ColliderId> ids;
    std::vector<BodyState2f> balls;
    for (std::uint32_t i = 0; i < 12; ++i) {
        const Vec2f position = Vec2f(i % 4, i / 4) * 0.5F;
        ids.push_back(*world.add(Sphere2f{.radius = radius}, {.pose = {position}, .user = i}));
        balls.push_back({.position = position, .velocity = heading(static_cast<float>(i) * 2.4F), .inverse_mass = 1});
    }
    int across_seam = 0;
    for (int frame = 0; frame < 2400 && across_seam < 10; ++frame) across_seam += step_balls(world, ids, balls);

    // The longest shot of a fan from the first ball.
    std::optional<WorldHit2f> hit;
    for (int i = 0; i < 16; ++i) {
        const Ray2f ray{balls[0].position, heading(static_cast<float>(i) * 0.4F), 4};
        const auto shot = world.raycast(ray, {.ignore = ids[0]});
        if (shot && (!hit || shot->t > hit->t)) hit = shot;
    }
    picture.begin_panel("Wrapping on both axes");
    picture.box({-1, -1}, {1, 1}, spaces::paper);
    float energy = 0;
    for (const BodyState2f& ball : balls) energy += math::dot(ball.velocity, ball.velocity);
    for (int copy = 0; copy < 25; ++copy) {
        const Vec2f shift = Vec2f(copy % 5 - 2, copy / 5 - 2) * 2.0F;
        if (hit) picture.line({balls[0].position + shift, hit->point + shift}, spaces::orange);
        for (std::size_t i = 0; i < balls.size(); ++i) {
            const char* color = i == 0 ? spaces::orange : (hit && hit->user == i ? spaces::blue : spaces::stone);
            const Vec2f center = balls[i].position + shift;
            if (math::max_abs(center) < 1 + radius) picture.disc(center, radius, color);
        }
    }
    std::cout << "Wrapped: " << across_seam << " bounces across the seam, energy times " << energy / 12 << '\n';
    return across_seam >= 10 && hit && math::abs(energy / 12 - 1) < 1e-4F;
}

/// A puck among walls, drawn from above the sphere or in the Poincare disc.
template <Curvature K>
class Billiards {
public:
    using Space = CurvedSpace<K, float>;
    using Pose = CurvedPose<K, float>;
    using Disc = CurvedDisc<K, float>;

    explicit Billiards(spaces::Picture& picture) : picture_(&picture) { picture.disc({0, 0}, 1, spaces::paper); }

    static Vec3f polar(float out, float angle) { return Space::advance(Space::origin(), {heading(angle) * out, 0}); }

    /// `shape` lies within `reach` of the origin.
    template <CurvedShape S>
    void add(const S& shape, float reach, const Pose& pose, std::vector<S>& list) {
        list.push_back(placed(shape, pose));
        draw(shape, reach, pose, spaces::stone);
    }

    bool play(const char* name, int bounces) {
        Disc puck{.radius = 0.06F};
        Vec3f velocity(0.8F, -0.6F, 0);
        float least_gap = 1;
        int count = 0;
        for (int leg = 0; count < bounces && leg < 4 * bounces; ++leg) {
            std::optional<Hit3f> first;
            for_each_wall([&](const auto& wall) {
                least_gap = math::min(least_gap, signed_distance(puck, wall).value);
                const auto hit = sweep(puck, velocity * 2.0F, wall);
                if (hit && (!first || hit->t < first->t)) first = hit;
            });
            // It stops a hair short, which rounding cannot turn into an overlap.
            const float time = first ? math::max(first->t * 2 - 1e-5F, 0.0F) : 2;
            const CurvedRay<K, float> path{puck.center, velocity};
            std::vector<Vec2f> trail;
            for (int i = 0; i <= 24; ++i) trail.push_back(seen(path.at(time * static_cast<float>(i) / 24)));
            picture_->line(trail, spaces::orange);
            puck.center = path.at(time);
            velocity = path.direction_at(time);
            if (!first) continue;
            const Vec3f normal = Space::transport(first->normal, first->point, puck.center);
            velocity = Space::reflect(puck.center, velocity, normal);
            ++count;
        }
        draw(Disc{.radius = puck.radius}, 0.2F, {puck.center}, spaces::ink);
        const float speed = Space::length(puck.center, velocity);
        std::cout << name << ": " << count << " bounces, speed times " << speed << '\n';
        return count == bounces && least_gap > -1e-5F && math::abs(speed - 1) < 1e-4F;
    }

    std::vector<Disc> discs;
    std::vector<CurvedCapsule<K, float>> capsules;
    std::vector<CurvedPolygon<K, float>> polygons;

private:
    static Vec2f seen(const Vec3f& point) {
        return K == Curvature::Spherical ? Vec2f(point) : Space::to_stereographic(point);
    }

    void for_each_wall(const auto& visit) const {
        for (const auto& wall : discs) visit(wall);
        for (const auto& wall : capsules) visit(wall);
        for (const auto& wall : polygons) visit(wall);
    }

    void draw(const CurvedShape auto& shape, float reach, const Pose& pose, const char* color) {
        std::vector<Vec2f> outline;
        outline.reserve(120);
        for (int i = 0; i < 120; ++i)
            outline.push_back(seen(pose.to_world(closest_point(shape, polar(reach, static_cast<float>(i) * pi / 60)))));
        picture_->fill(outline, color);
    }

    spaces::Picture* picture_;
};

/// A fence of five walls, each `out` from the origin and `half_length` to either side, around some obstacles.
template <Curvature K>
bool billiards(spaces::Picture& picture, const char* name, float out, float half_length) {
    using Table = Billiards<K>;
    picture.begin_panel(name);
    Table table(picture);
    const auto at = [](float distance, float angle) {
        const auto turned = typename Table::Pose{}.turned(angle);
        return turned.advanced(turned.heading * distance);
    };
    const CurvedCapsule<K, float> wall{Table::polar(half_length, pi / 2), Table::polar(half_length, -pi / 2), 0.04F};
    for (int side = 0; side < 5; ++side)
        table.add(wall, half_length + 0.1F, at(out, pi * (0.3F + 0.4F * static_cast<float>(side))), table.capsules);
    const auto triangle = *CurvedPolygon<K, float>::from_outline(
        {Table::polar(0.25F, 0), Table::polar(0.25F, 2.1F), Table::polar(0.25F, 4.2F)});
    table.add(triangle, 0.3F, at(out * 0.55F, 2.8F), table.polygons);
    table.add(typename Table::Disc{.radius = 0.16F}, 0.3F, at(out * 0.55F, -0.9F), table.discs);
    return table.play(name, 24);
}

bool portals(spaces::Picture& picture) {
    picture.begin_panel("Portals");
    World2f world;
    const std::vector<std::vector<Vec2f>> room{{{-0.9F, -0.9F}, {0.9F, -0.9F}, {0.9F, 0.9F}, {-0.9F, 0.9F}}};
    *world.add(*Polygon2f::from_outline(std::vector<Vec2f>{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}, room));
    picture.box({-1, -1}, {1, 1}, spaces::stone);
    picture.box({-0.9F, -0.9F}, {0.9F, 0.9F}, spaces::paper);
    const std::array doors{
        *Portal2f::from_openings({{0.9F, -0.4F}, Rotation2f(pi / 2)}, {{-0.4F, 0.9F}, Rotation2f(pi)}, {0.3F}),
        *Portal2f::from_openings({{-0.4F, -0.9F}}, {{0.9F, 0.5F}, Rotation2f(pi / 2)}, {0.3F})};
    for (std::size_t i = 0; i < doors.size(); ++i) {
        for (const PortalSide side : {PortalSide::A, PortalSide::B}) {
            const Pose2f& pose = doors[i].opening(side);
            picture.line({pose.to_world({-0.3F, -0.02F}), pose.to_world({0.3F, -0.02F})},
                         i == 0 ? spaces::blue : spaces::ink, 8);
        }
    }
    const auto draw = [&](const PortalPath2f& path, const Vec2f& start, const Vec2f& way, const char* color) {
        Vec2f from = start;
        picture.disc(start, 0.02F, color);
        for (const PortalCrossing2f& crossing : path.crossings)
            picture.line({std::exchange(from, crossing.exit), crossing.entry}, color);
        const Vec2f end = path.transform.to_world(start + way * path.t);
        picture.line({from, end}, color);
        return end;
    };

    const Ray2f ray{{0, -0.6F}, {1, 0.05F}};
    const PortalPath2f beam = *raycast_through(world, doors, ray);
    const Vec2f spot = draw(beam, ray.origin, ray.direction, spaces::orange);
    const Sphere2f ball{{0, -0.3F}, 0.1F};
    const PortalPath2f roll = *sweep_through(world, doors, ball, {9, 0});
    const Vec2f rest = draw(roll, ball.center, {9, 0}, spaces::stone);
    picture.disc(rest, ball.radius, spaces::stone);
    std::cout << "Portals: " << beam.crossings.size() << " crossings by the ray, " << roll.crossings.size()
              << " by the ball\n";
    // Both go 0.9 to the first door and then twice across the room, the ball less its radius.
    return math::abs(beam.t - 4.5F) < 1e-4F && math::abs(spot.x + 0.9F) < 1e-4F && math::abs(roll.t * 9 - 4.4F) < 1e-4F;
}

}  // namespace

int main() {
    std::ofstream file("spaces.svg");
    spaces::Picture picture(file);
    const std::array checks{wrapped_balls(picture), portals(picture),
                            billiards<Curvature::Spherical>(picture, "Sphere", 1.1F, 0.575F),
                            billiards<Curvature::Hyperbolic>(picture, "Hyperbolic plane", 1.05F, 1.52F)};
    picture.finish();
    if (!file.flush()) {
        std::cerr << "cannot write spaces.svg\n";
        return 1;
    }
    std::cout << "The picture is in spaces.svg\n";
    return std::ranges::count(checks, false) == 0 ? 0 : 1;
}
