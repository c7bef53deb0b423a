#pragma once

// Worlds that wrap, curved surfaces, and portals. `graze.hpp` leaves them out.

// `windows.h` defines these two as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include <graze/core/config.hpp>
GRAZE_PUSH_WARNINGS

#include <graze/spaces/curved/bounce.hpp>
#include <graze/spaces/curved/bounds.hpp>
#include <graze/spaces/curved/curved_world.hpp>
#include <graze/spaces/curved/queries.hpp>
#include <graze/spaces/portals/portal_world.hpp>
#include <graze/spaces/portals/raycast_through.hpp>
#include <graze/spaces/portals/sweep_through.hpp>
#include <graze/spaces/wrapped/wrapped_world.hpp>

GRAZE_POP_WARNINGS
#pragma pop_macro("max")
#pragma pop_macro("min")
