#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <graze/graze.hpp>
#include <optional>
#include <stdexcept>
#include <variant>
#include <vector>

#include "demo/drop_zone.hpp"
#include "demo/level.hpp"

namespace demo {

using Shape = std::variant<graze::Sphere3f, graze::Obb3f, graze::Capsule3f, graze::ConvexHull3f>;
inline constexpr std::array shape_names{"sphere", "box", "capsule", "hull"};

/// The user value of the level's collider. That of a body is its index.
inline constexpr std::uint64_t level_user = UINT64_MAX;

struct Body {
    Shape shape;
    graze::ColliderId collider{};
    graze::Pose3f pose{};
    graze::Rotation3f spin{};  ///< In each frame.
    glm::vec3 velocity{};      ///< Per frame.
};

/// A ray and how far it got.
struct Shot {
    graze::Ray3f ray;
    std::optional<float> hit_at;
};

template <class T>
T value_or_throw(graze::Result<T> result) {
    if (!result) throw std::runtime_error(result.error().message());
    return *std::move(result);
}

/// Bodies that tumble through a level. They have just enough physics to keep meeting each other.
class Scene {
public:
    Scene(const Level& level, std::size_t body_count)
        : mesh_(value_or_throw(graze::Mesh3f::from_triangles(level.vertices, level.indices))),
          bounds_(graze::bounds(mesh_)),
          zone_(level),
          size_(zone_.size_for(body_count)) {
        value_or_throw(world_.add(mesh_, {.motion = graze::Motion::Static, .user = level_user}));
        for (std::size_t i = 0; i < body_count; ++i) add_body(make_shape(i));
        world_.update();
    }

    [[nodiscard]] const graze::World3f& world() const { return world_; }
    [[nodiscard]] const graze::Mesh3f& mesh() const { return mesh_; }
    [[nodiscard]] const std::vector<Body>& bodies() const { return bodies_; }
    [[nodiscard]] const std::vector<Shot>& shots() const { return shots_; }

    /// About the radius of a body. All other lengths and speeds follow from it, so a level may be in any unit.
    [[nodiscard]] float size() const { return size_; }

    void move() {
        for (Body& body : bodies_) {
            body.velocity.y -= 0.01F * size_;
            // Any faster, and a body could pass through a wall between two frames.
            body.velocity /= std::max(1.0F, glm::length(body.velocity) / (0.4F * size_));
            body.pose = {.position = body.pose.position + body.velocity, .rotation = body.spin * body.pose.rotation};
            if (body.pose.position.y < bounds_.min.y - 4 * size_) drop(body);
            world_.set_pose(body.collider, body.pose);
        }
    }

    void collide() { world_.update(); }

    void bounce() {
        const auto body = [&](std::uint64_t user) { return user == level_user ? nullptr : &bodies_[user]; };
        for (const graze::WorldContact3f& contact : world_.contacts()) {
            for (const graze::Manifold3f& manifold : contact.manifolds) {
                push_apart(body(contact.user_a), body(contact.user_b), manifold);
            }
        }
    }

    void aim(std::size_t ray_count) {
        shots_.resize(ray_count);
        for (Shot& shot : shots_) {
            const glm::vec3 origin = zone_.pick(dice_, 5 * size_);
            shot.ray = {.origin = origin, .direction = dice_.direction(), .max_t = 100 * size_};
        }
    }

    void shoot() {
        for (Shot& shot : shots_) {
            const auto hit = world_.raycast(shot.ray);
            shot.hit_at = hit ? std::optional(hit->t) : std::nullopt;
        }
    }

private:
    Shape make_shape(std::size_t index) {
        const glm::vec3 extents =
            size_ * glm::vec3{dice_.between(0.5F, 1), dice_.between(0.5F, 1), dice_.between(0.5F, 1)};
        const glm::vec3 tip(0, 0.7F * extents.y, 0);
        switch (index % shape_names.size()) {
            case 0: return graze::Sphere3f{.radius = extents.x};
            case 1: return graze::Obb3f{.half_extents = 0.8F * extents};
            case 2: return graze::Capsule3f{.a = -tip, .b = tip, .radius = 0.6F * extents.x};
            default: break;
        }
        std::array<glm::vec3, 16> points{};
        for (glm::vec3& point : points) point = 1.3F * extents * dice_.direction();
        return *graze::ConvexHull3f::from_points(points);
    }

    void add_body(const Shape& shape) {
        Body body{.shape = shape, .spin = graze::Rotation3f(0.03F, dice_.direction())};
        drop(body);
        const auto add = [&](const auto& kind) {
            return world_.add(kind, {.pose = body.pose, .user = bodies_.size()});
        };
        body.collider = value_or_throw(std::visit(add, shape));
        bodies_.push_back(body);
    }

    void drop(Body& body) {
        body.pose.position = zone_.pick(dice_, dice_.between(1, 4) * size_);
        body.pose.rotation = graze::Rotation3f(2, dice_.direction());
        body.velocity = 0.2F * size_ * dice_.direction();
    }

    /// Bodies weigh the same. Null stands for the level, which does not give.
    static void push_apart(Body* a, Body* b, const graze::Manifold3f& manifold) {
        constexpr float restitution = 0.6F;
        constexpr float friction = 0.3F;
        const auto velocity = [](const Body* body) { return body != nullptr ? body->velocity : glm::vec3(0); };
        const glm::vec3 approach = velocity(a) - velocity(b);
        const float closing = std::max(0.0F, glm::dot(approach, manifold.normal));
        const glm::vec3 impulse =
            manifold.normal * (closing * (1 + restitution)) + graze::math::reject(approach, manifold.normal) * friction;
        const auto push = [&](Body* body, float share) {
            if (body == nullptr) return;
            body->velocity += impulse * share;
            body->pose.position += manifold.normal * (share * manifold.deepest().depth / 2);
        };
        const float share = a != nullptr && b != nullptr ? 0.5F : 1;
        push(a, -share);
        push(b, share);
    }

    graze::World3f world_;
    graze::Mesh3f mesh_;
    graze::Aabb3f bounds_;
    DropZone zone_;
    Dice dice_;
    float size_;
    std::vector<Body> bodies_;
    std::vector<Shot> shots_;
};

}  // namespace demo
