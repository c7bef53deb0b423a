#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

namespace demo {

inline constexpr const char* usage = R"(Drops shapes on a level, shoots rays at them, and draws the last frame.

  --mesh FILE       the level: OBJ, glTF or GLB, with y up (default: one that the demo makes)
  --shapes N        how many shapes move (default: 10000)
  --rays N          rays in each frame (default: 10000)
  --frames N        how many frames to run (default: 120)
  --svg FILE.svg    where the picture goes (default: demo.svg)
  --help            this text
)";

struct Options {
    std::optional<std::string> mesh;
    std::size_t shapes = 10000;
    std::size_t rays = 10000;
    std::size_t frames = 120;
    std::string svg = "demo.svg";
    bool help = false;
};

/// Takes `--name value` and `--name=value`. Throws `std::runtime_error` on anything else.
Options parse_options(std::span<const char* const> arguments);

}  // namespace demo
