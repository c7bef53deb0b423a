#pragma once

// Tools that make fewer and simpler shapes, and that cut and join polygons. `graze.hpp` leaves them out.

// `windows.h` defines these two as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include <graze/core/config.hpp>
GRAZE_PUSH_WARNINGS

#include <graze/authoring/clip_polygon.hpp>
#include <graze/authoring/decompose.hpp>
#include <graze/authoring/fit.hpp>
#include <graze/authoring/merge_boxes.hpp>
#include <graze/authoring/merge_tiles.hpp>
#include <graze/authoring/simplify_hull.hpp>
#include <graze/authoring/split_polygon.hpp>

GRAZE_POP_WARNINGS
#pragma pop_macro("max")
#pragma pop_macro("min")
