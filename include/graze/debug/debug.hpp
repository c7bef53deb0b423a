#pragma once

// Drawing and printing. `graze.hpp` leaves them out.

// `windows.h` defines these two as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include <graze/core/config.hpp>
GRAZE_PUSH_WARNINGS

#include <graze/debug/draw.hpp>
#include <graze/debug/draw_curved.hpp>
#include <graze/debug/draw_world.hpp>
#include <graze/debug/renderer.hpp>
#include <graze/debug/svg_writer.hpp>
#include <graze/debug/to_code.hpp>

GRAZE_POP_WARNINGS
#pragma pop_macro("max")
#pragma pop_macro("min")
