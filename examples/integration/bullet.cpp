// graze finds the contacts, and Bullet solves them: a pyramid of boxes stands, and a heap beside it comes to rest.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <deque>

#include "bullet_bridge.hpp"

namespace {

using namespace graze;

constexpr int layers = 4;
constexpr int tumbling = 30;
constexpr int max_steps = 3000;

class Pile {
public:
    Pile() {
        btRigidBody& ground = bodies_.emplace_back(0.0F, nullptr, &no_shape_);
        world_.add(ground, Aabb3f{.min = {-50, -1, -50}, .max = {50, 0, 50}});
        world_.setGravity({0, -9.8F, 0});
    }

    const btRigidBody& drop_box(const btVector3& position, const btQuaternion& rotation) {
        const Obb3f box{.half_extents = Vec3f(0.5F)};
        const glm::mat3 inertia = mass_properties(box).inertia;
        btRigidBody& body =
            bodies_.emplace_back(1.0F, nullptr, &no_shape_, btVector3(inertia[0].x, inertia[1].y, inertia[2].z));
        body.setCenterOfMassTransform(btTransform(rotation, position));
        body.setFriction(1);
        world_.add(body, box);
        return body;
    }

    /// Returns the number of steps taken.
    int step_until_asleep() {
        int steps = 0;
        for (; steps < max_steps && !is_asleep(); ++steps) world_.stepSimulation(1.0F / 60, 0);
        return steps;
    }

    [[nodiscard]] bool is_asleep() const {
        return std::none_of(bodies_.begin() + 1, bodies_.end(), [](const btRigidBody& box) { return box.isActive(); });
    }

    /// Of any box in another or in the ground. The separating axis test is worked out here, without graze.
    [[nodiscard]] float deepest_overlap() const {
        float deepest = 0;
        for (std::size_t i = 1; i < bodies_.size(); ++i) {
            const btTransform& box = bodies_[i].getWorldTransform();
            deepest = std::max(deepest, reach(box, {0, 1, 0}) - box.getOrigin().y());
            for (std::size_t j = 1; j < i; ++j)
                deepest = std::max(deepest, overlap(box, bodies_[j].getWorldTransform()));
        }
        return deepest;
    }

private:
    static float reach(const btTransform& box, const btVector3& axis) {
        return (axis * box.getBasis()).absolute().dot({0.5F, 0.5F, 0.5F});
    }

    static float overlap(const btTransform& a, const btTransform& b) {
        float least = 1;
        const auto try_axis = [&](const btVector3& axis) {
            if (axis.length() < 1e-3F) return;
            const float gap = std::abs(axis.dot(b.getOrigin() - a.getOrigin())) - reach(a, axis) - reach(b, axis);
            least = std::min(least, -gap / axis.length());
        };
        for (int i = 0; i < 3; ++i) {
            try_axis(a.getBasis().getColumn(i));
            try_axis(b.getBasis().getColumn(i));
            for (int j = 0; j < 3; ++j) try_axis(a.getBasis().getColumn(i).cross(b.getBasis().getColumn(j)));
        }
        return least;
    }

    btEmptyShape no_shape_;
    std::deque<btRigidBody> bodies_;
    integration::GrazeDynamicsWorld world_;
};

}  // namespace

int main() {
    Pile pile;
    const btRigidBody* top = nullptr;
    for (int layer = 0; layer < layers; ++layer) {
        const int side = layers - layer;
        for (int i = 0; i < side * side; ++i) {
            const Vec3f place = Vec3f(i % side, layer, i / side) + Vec3f(layer, 1, layer) * 0.5F;
            top = &pile.drop_box(integration::to_bullet(place * 1.05F), btQuaternion::getIdentity());
        }
    }
    for (int i = 0; i < tumbling; ++i) {
        const auto turn = static_cast<float>(i);
        pile.drop_box({-20 + 0.4F * std::sin(turn), 1 + 1.8F * turn, 0.4F * std::cos(turn)},
                      {turn, 2 * turn, 3 * turn});
    }

    const int steps = pile.step_until_asleep();
    const float height = top->getCenterOfMassPosition().y() + 0.5F;
    const float overlap = pile.deepest_overlap();
    std::printf("After %d steps the boxes are %s. The pyramid is %.3f high, and the deepest overlap is %.4f.\n", steps,
                pile.is_asleep() ? "asleep" : "still awake", static_cast<double>(height), static_cast<double>(overlap));
    return pile.is_asleep() && std::abs(height - layers) < 0.02F && overlap < 0.02F ? 0 : 1;
}
