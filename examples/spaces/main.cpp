// Balls in a world that wraps, billiards on a sphere and in the hyperbolic plane, casts through portals, and a crate
// that is pushed through one. Writes spaces.svg, and fails unless the balls keep their momentum or speed, the casts end
// where geometry says, and the crate goes through once and stays out of the walls.

#include <fstream>
#include <graze/graze.hpp>
#include <graze/spaces/spaces.hpp>
#include <iostream>

#include "crate_referee.hpp"
#include "picture.hpp"

using namespace graze;

namespace {

constexpr float pi = math::pi<float>;

Vec2f heading(float angle) { return Rotation2f(angle) * Vec2f(1, 0); }

bool wrapped_balls(spaces::Picture& picture) {
    constexpr float radius = 0.12F;
    WrappedWorld2f world(*Wrapping2f::from_periods({2, 2}, {-1, -1}));
    Solver2f solver({.material = {.restitution = 1}});
    std::vector<ColliderId> ids;
    for (std::uint32_t i = 0; i < 12; ++i) {
        const ColliderId id = *world.add(Sphere2f{.radius = radius}, {.pose = {Vec2f(i % 4, i / 4) * 0.5F}, .user = i});
        ids.push_back(*solver.add(world, id, {.velocity = heading(static_cast<float>(i) * 2.4F)}));
    }
    const auto totals = [&] {
        std::pair<glm::dvec2, double> momentum_and_energy{};
        for (const ColliderId id : ids) {
            const glm::dvec2 velocity(solver.body(id).velocity);
            momentum_and_energy.first += velocity;
            momentum_and_energy.second += glm::dot(velocity, velocity);
        }
        return momentum_and_energy;
    };
    const auto [first_momentum, first_energy] = totals();
    int across_seam = 0;
    for (int frame = 0; frame < 2400 && across_seam < 10; ++frame) {
        world.update();
        solver.step(world, 1.0F / 120);
        for (const WorldImpact2f& impact : solver.impacts())
            across_seam += math::distance(world.pose(impact.a).position, world.pose(impact.b).position) > 1 ? 1 : 0;
    }
    const auto [momentum, energy] = totals();
    const Vec2f shooter = world.pose(ids[0]).position;

    // The longest shot of a fan from the first ball.
    std::optional<WorldHit2f> hit;
    for (int i = 0; i < 16; ++i) {
        const Ray2f ray{shooter, heading(static_cast<float>(i) * 0.4F), 4};
        const auto shot = world.raycast(ray, {.ignore = ids[0]});
        if (shot && (!hit || shot->t > hit->t)) hit = shot;
    }
    picture.begin_panel("Wrapping on both axes");
    picture.box({-1, -1}, {1, 1}, spaces::paper);
    for (int copy = 0; copy < 25; ++copy) {
        const Vec2f shift = Vec2f(copy % 5 - 2, copy / 5 - 2) * 2.0F;
        if (hit) picture.line({shooter + shift, hit->point + shift}, spaces::orange);
        for (std::size_t i = 0; i < ids.size(); ++i) {
            const char* color = i == 0 ? spaces::orange : (hit && hit->user == i ? spaces::blue : spaces::stone);
            const Vec2f center = world.pose(ids[i]).position + shift;
            if (math::max_abs(center) < 1 + radius) picture.disc(center, radius, color);
        }
    }
    std::cout << "Wrapped: " << across_seam << " bounces across the seam, energy times " << energy / first_energy
              << '\n';
    return across_seam >= 10 && hit && glm::distance(momentum, first_momentum) < 1e-4 &&
           std::abs(energy / first_energy - 1) < 1e-3;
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

/// The room, and the crate and the character as they were at some moments.
void draw_crate(spaces::Picture& picture, const char* title, const std::vector<spaces::Moment>& moments) {
    constexpr float scale = 0.2F;
    constexpr float wall = spaces::room_half_size * scale;
    const Vec2f through(-2 * spaces::room_half_size, spaces::high_door - spaces::low_door);
    picture.begin_panel(title);
    picture.box({-wall, -wall}, {wall, wall}, spaces::paper);
    for (const spaces::Moment& moment : moments) {
        // What is in a door is drawn at both. The walls then cover the halves that have gone through.
        const Vec2f other_side = through * (moment.crate.position.x > 0 ? 1.0F : -1.0F);
        for (const Vec2f& shift : {Vec2f(0), other_side}) {
            std::vector<Vec2f> outline;
            for (const Vec2f& sign : {Vec2f(1, 1), Vec2f(-1, 1), Vec2f(-1, -1), Vec2f(1, -1), Vec2f(1, 1)})
                outline.push_back((moment.crate.to_world(sign * spaces::crate_half_size) + shift) * scale);
            picture.line(outline, spaces::orange, 3);
        }
    }
    const Capsule2f walker = spaces::walker_shape();
    const Vec2f feet = moments.back().walker;
    picture.box((feet + walker.a - Vec2f(walker.radius, 0)) * scale,
                (feet + walker.b + Vec2f(walker.radius, 0)) * scale, spaces::ink);
    for (const Vec2f& end : {walker.a, walker.b})
        picture.disc((feet + end) * scale, walker.radius * scale, spaces::ink);
    for (const float side : {-1.0F, 1.0F}) {
        picture.box({side * wall, -1}, {side, 1}, spaces::stone);
        picture.box({-1, side * wall}, {1, side}, spaces::stone);
        const float height = (side > 0 ? spaces::low_door : spaces::high_door) * scale;
        const float half_size = spaces::door_half_size * scale;
        picture.box({side * wall, height - half_size}, {side * (wall + 0.04F), height + half_size}, spaces::blue);
    }
}

bool crate(spaces::Picture& picture) {
    const std::vector<spaces::Moment> film = spaces::push_crate();
    const auto crossing =
        static_cast<std::size_t>(std::ranges::find(film, true, &spaces::Moment::has_crossed) - film.begin());
    if (crossing == film.size()) return false;
    draw_crate(picture, "A crate halfway through", {film[crossing]});
    std::vector<spaces::Moment> fall;
    for (std::size_t frame = crossing + 16; frame < std::min(crossing + 80, film.size()); frame += 12)
        fall.push_back(film[frame]);
    draw_crate(picture, "It tips off the sill", fall);

    const spaces::Verdict verdict = spaces::judge(film);
    std::cout << "Crate: " << verdict.crossings << " crossing, " << verdict.frames_halfway
              << " frames on both sides, at most " << verdict.deepest << " into a wall\n";
    // It falls 4, and so never goes faster than 10, or a sixth in a frame.
    const float rest = spaces::crate_half_size - spaces::room_half_size;
    return verdict.crossings == 1 && verdict.misreported == 0 && verdict.frames_halfway > 20 &&
           verdict.deepest < 0.02 && verdict.longest_stride < 0.17 &&
           math::abs(film.back().crate.position.y - rest) < 0.01F;
}

}  // namespace

int main() {
    std::ofstream file("spaces.svg");
    spaces::Picture picture(file);
    const std::array checks{
        wrapped_balls(picture), portals(picture), billiards<Curvature::Spherical>(picture, "Sphere", 1.1F, 0.575F),
        billiards<Curvature::Hyperbolic>(picture, "Hyperbolic plane", 1.05F, 1.52F), crate(picture)};
    picture.finish();
    if (!file.flush()) {
        std::cerr << "cannot write spaces.svg\n";
        return 1;
    }
    std::cout << "The picture is in spaces.svg\n";
    return std::ranges::count(checks, false) == 0 ? 0 : 1;
}
