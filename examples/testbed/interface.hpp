#pragma once

#include "testbed/app.hpp"

namespace testbed {

inline constexpr float panel_width = 300;

/// Sets Dear ImGui's colors and spacing.
void style_panel();

/// The controls and readings, at the left of the window. It notes in `report` where each control is.
void show_panel(App& app, Report& report);

/// Hands the mouse to the app, unless the panel has it.
void follow_mouse(App& app);

/// Paints the app's drawing with OpenGL, and hands its labels to Dear ImGui.
void paint_view(const App& app);

}  // namespace testbed
