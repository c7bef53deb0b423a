#pragma once

#include <glm/glm.hpp>

namespace games {

/// A joypad in one frame. A game's film is played by a script, and the testbed reads the keyboard.
struct Controls {
    glm::vec2 stick{0};  ///< To the right and forwards, each from -1 to 1.
    float turn = 0;      ///< To the right.
    bool jump = false;
    bool crouch = false;
    bool fire = false;
};

inline constexpr float frame_time = 1.0F / 60;

}  // namespace games
