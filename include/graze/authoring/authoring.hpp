#pragma once

// Tools that make fewer and simpler shapes. `graze.hpp` leaves them out.

// `windows.h` defines these two as macros.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include <graze/authoring/decompose.hpp>
#include <graze/authoring/fit.hpp>
#include <graze/authoring/merge_boxes.hpp>
#include <graze/authoring/merge_tiles.hpp>
#include <graze/authoring/simplify_hull.hpp>
#include <graze/authoring/split_polygon.hpp>

#pragma pop_macro("max")
#pragma pop_macro("min")
