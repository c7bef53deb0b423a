// The example games, played from the keyboard.

#include <graze/debug/debug.hpp>

#include "games/first_person.hpp"
#include "games/platformer.hpp"
#include "testbed/simulation.hpp"
#include "testbed/stopwatch.hpp"

namespace testbed {
namespace {

using Platformer = games::platformer::Game;
using FirstPerson = games::first_person::Game;

const graze::Character2f& player_of(const Platformer& game) { return game.player; }
const graze::Character3f& player_of(const FirstPerson& game) { return game.player(); }

void follow(const Platformer& game, Camera& camera) { camera.target = {game.player.step.position.x, 3, 0}; }

void follow(const FirstPerson& game, Camera& camera) {
    camera.distance = 3;
    camera.yaw = -game.heading - graze::math::pi<float> / 2;
    const glm::vec3 eye = game.player().step.position + glm::vec3(0, bounds(game.player().shape).max.y - 0.2F, 0);
    camera.target = eye - camera.axes()[2] * camera.distance;
}

/// In 2D the arrow keys run, and in 3D they turn.
void advance(Platformer& game, games::Controls controls) {
    controls.stick.x = std::clamp(controls.stick.x + controls.turn, -1.0F, 1.0F);
    controls.jump = controls.jump || controls.stick.y > 0;
    controls.crouch = controls.crouch || controls.stick.y < 0;
    game.advance(controls);
}

void advance(FirstPerson& game, const games::Controls& controls) { game.advance(controls); }

template <int N, std::movable Game>
class Play final : public Simulation {
public:
    explicit Play(Game game) : game_(std::move(game)) {}

    void steer(const games::Controls& controls) override { controls_ = controls; }
    void aim(Camera& camera) const override { follow(game_, camera); }

    void update(bool steps) override {
        readings_.times = {};
        if (steps) {
            const Stopwatch watch(readings_.times.solver);
            advance(game_, controls_);
        }
        readings_.steps = static_cast<std::size_t>(game_.frame);
        readings_.colliders = game_.world.size();
        readings_.contacts = game_.world.contacts().size();
        const graze::CharacterStep<N, float>& step = player_of(game_).step;
        readings_.player = {lifted(step.position), step.grounded, step.on_wall, game_.is_crouching()};
    }

    void draw(Drawing& drawing, const Layers& layers) const override {
        const graze::Character<N, float>& player = player_of(game_);
        const graze::Aabb<N, float> region =
            graze::Aabb<N, float>{player.step.position, player.step.position}.padded(35);
        const auto draw_shape = [&](const auto& shape, graze::DebugColor color) {
            graze::draw(drawing.shapes, shape, {.color = color, .fill_alpha = N == 2 ? 110 : 255, .region = region});
        };
        drawing.shapes.line_light = N == 2 ? 1 : 0.7F;
        const auto draw_collider = [&](graze::ColliderId id) {
            const graze::ColliderOptions<N, float> options = game_.world.options(id);
            graze::DebugColor color =
                options.sensor ? graze::DebugColor{250, 190, 80} : graze::DebugColor{86, 164, 245};
            if (options.motion == graze::Motion::Static) color = {120, 128, 144};
            draw_shape(graze::placed(std::cref(game_.world.shape(id)), options.pose), color);
        };
        game_.world.for_each_overlap(region, draw_collider, {.sensors = true, .ignore = player.collider});
        if constexpr (N == 2) draw_shape(graze::placed(player.shape, {player.step.position}), {240, 140, 180});
        if (!layers.contacts) return;
        for (const graze::Hit<N, float>& hit : player.step.hits) graze::draw(drawing.contacts, hit);
    }

    [[nodiscard]] const Readings& readings() const override { return readings_; }

private:
    Game game_;
    games::Controls controls_;
    Readings readings_;
};

}  // namespace

std::unique_ptr<Simulation> play(int dimension) {
    if (dimension == 2) return std::make_unique<Play<2, Platformer>>(Platformer());
    return std::make_unique<Play<3, FirstPerson>>(FirstPerson(games::first_person::make_level(), {-19, 3, 0.3F}));
}

}  // namespace testbed
