#include <algorithm>
#include <graze/haptics/scene_buffer.hpp>
#include <thread>
#include <vector>

#include "support/catch.hpp"

TEST_CASE("a scene buffer hands over whole scenes, in order, up to the last", "[haptics]") {
    constexpr int last = 20000;
    graze::SceneBuffer<std::vector<int>> scenes(std::vector(1, 0));
    std::thread game([&] {
        for (int frame = 1; frame <= last; ++frame)
            scenes.publish(std::vector(1 + static_cast<std::size_t>(frame) % 50, frame));
    });
    bool is_sound = true;
    for (int seen = 0; seen != last;) {
        const std::vector<int>& scene = scenes.latest();
        is_sound = is_sound && scene[0] >= seen && std::ranges::count(scene, scene[0]) == 1 + scene[0] % 50;
        seen = scene[0];
    }
    game.join();
    CHECK(is_sound);
}

TEST_CASE("a reader that holds a scene does not hold up the writer", "[haptics]") {
    graze::SceneBuffer<int> scenes;
    scenes.publish(1);
    const int& held = scenes.latest();
    for (int frame = 2; frame <= 9; ++frame) scenes.publish(frame);
    CHECK(held == 1);
    CHECK(scenes.latest() == 9);
    CHECK(scenes.latest() == 9);
}
