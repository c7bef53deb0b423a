#include <imgui.h>

#include <cstdio>
#include <utility>

#include "testbed/interface.hpp"

namespace testbed {
namespace {

constexpr float value_column = 112;

class Panel {
public:
    Panel(App& app, Report& report) : app_(&app), report_(&report) {}

    void scenes() {
        heading("Scene");
        for (const int dimension : {2, 3}) {
            scene(dimension, SceneKind::Shapes, "shapes", 0);
            scene(dimension, SceneKind::Pile, "pile", 1);
            scene(dimension, SceneKind::Swarm, "swarm", 2);
            scene(dimension, SceneKind::Debris, "debris", 0);
            scene(dimension, SceneKind::Game, "game", 1);
        }
        ImGui::SetNextItemWidth(-56);
        const bool entered = ImGui::InputTextWithHint("##path", "OBJ, glTF or GLB path", app_->path.data(),
                                                      app_->path.size(), ImGuiInputTextFlags_EnterReturnsTrue);
        locate("path");
        ImGui::SameLine();
        if (button("Load") || entered) app_->load(app_->path.data());
        if (!app_->message.empty()) ImGui::TextWrapped("%s", app_->message.c_str());

        if (button(app_->paused ? "Run" : "Pause", 60)) app_->paused = !app_->paused;
        ImGui::SameLine();
        if (button("Step", 60)) app_->step_once();
        ImGui::SameLine();
        if (button("Restart", 60)) app_->restart();
        ImGui::SameLine();
        ImGui::TextDisabled("step %zu", readings().steps);
    }

    void broadphase() {
        heading("Broadphase");
        const char* tree = app_->dimension() == 2 ? "Quadtree" : "Octree";
        for (const auto& [kind, name] :
             {std::pair(PhaseKind::Bvh, "BVH"), {PhaseKind::Grid, "Grid"}, {PhaseKind::Tree, tree}}) {
            if (kind != PhaseKind::Bvh) ImGui::SameLine(20 + 86 * static_cast<float>(kind));
            if (choice(name, app_->broadphase == kind)) app_->broadphase = kind;
        }
        ImGui::TextDisabled("Shapes %zu    Pairs %zu    Contacts %zu", readings().colliders, readings().pairs,
                            readings().contacts);
    }

    void layers() {
        heading("Show");
        for (const auto& [shown, name] : {std::pair(&Layers::contacts, "Contacts"),
                                          {&Layers::cells, "Cells"},
                                          {&Layers::bounds, "Boxes"},
                                          {&Layers::rays, "Rays"}}) {
            if (shown != &Layers::contacts) ImGui::SameLine();
            ImGui::Checkbox(name, &(app_->layers.*shown));
            locate(name);
        }
    }

    void times() {
        heading("Time in a step");
        const StageTimes& times = app_->times;
        const double total = times.broadphase + times.narrowphase + times.solver + times.rays;
        for (const auto& [time, name] : {std::pair(times.broadphase, "Broadphase"),
                                         {times.narrowphase, "Narrowphase"},
                                         {times.solver, "Motion"},
                                         {times.rays, "Rays"}}) {
            ImGui::TextUnformatted(name);
            ImGui::SameLine(value_column);
            ImGui::Text("%.3f ms", time);
            ImGui::SameLine(200);
            ImGui::ProgressBar(total > 0 ? static_cast<float>(time / total) : 0, {-1, ImGui::GetTextLineHeight()}, "");
            report_->add(std::string("time.") + name, time);
        }
        ImGui::TextDisabled("Drawing");
        ImGui::SameLine(value_column);
        ImGui::TextDisabled("%.3f ms", app_->drawing_time);
    }

    void selection() {
        heading("Selected");
        if (!readings().selected) return ImGui::TextDisabled("Click a shape.");
        ImGui::AlignTextToFramePadding();
        ImGui::TextUnformatted(readings().selected->name.c_str());
        ImGui::SameLine(value_column);
        if (button("Copy as C++")) {
            const std::string code = app_->simulation().code();
            ImGui::SetClipboardText(code.c_str());
            static_cast<void>(std::fputs(code.c_str(), stdout));
            static_cast<void>(std::fflush(stdout));
        }
        ImGui::BeginChild("relations", {0, -3.4F * ImGui::GetTextLineHeightWithSpacing()});
        for (const Relation& relation : readings().relations) {
            if (relation.points == 0)
                ImGui::TextColored({0.4F, 0.8F, 0.5F, 1}, "Apart from the %s", relation.other.c_str());
            else
                ImGui::TextColored({1, 0.45F, 0.4F, 1}, "Touches the %s at %zu point%s", relation.other.c_str(),
                                   relation.points, relation.points > 1 ? "s" : "");
            ImGui::TextUnformatted(relation.points == 0 ? "Distance" : "Depth");
            ImGui::SameLine(70);
            ImGui::Text("%.4f", static_cast<double>(std::abs(relation.depth)));
            vector("Normal", relation.normal);
            vector("Point", relation.point);
        }
        ImGui::EndChild();
    }

    void player() const {
        heading("Player");
        const Player& state = *readings().player;
        vector("Position", state.position);
        ImGui::Text("%s%s%s", state.is_grounded ? "On the ground" : "In the air", state.is_on_wall ? ", at a wall" : "",
                    state.is_crouching ? ", crouching" : "");
        heading("Keys");
        ImGui::TextWrapped(
            "%s", app_->dimension() == 2
                      ? "Left and right run. Space jumps, also off a wall. Down crouches, and with Space drops through "
                        "a ledge."
                      : "W, A, S and D run, and left and right turn. Space jumps, C crouches, and F throws a grenade.");
        ImGui::TextDisabled("P pauses, N steps, R restarts.");
    }

    static void help() {
        ImGui::SetCursorPosY(
            std::max(ImGui::GetCursorPosY(), ImGui::GetWindowHeight() - 3.5F * ImGui::GetTextLineHeightWithSpacing()));
        ImGui::TextDisabled("Drag a shape to move it, right-drag to turn it.");
        ImGui::TextDisabled("Drag elsewhere or scroll for the view.");
        ImGui::TextDisabled("Space pauses, N steps, R restarts.");
    }

private:
    void scene(int dimension, SceneKind kind, const char* name, float column) {
        if (column > 0) ImGui::SameLine(20 + 86 * column);
        if (choice(std::to_string(dimension) + "D " + name, app_->dimension() == dimension && app_->kind() == kind))
            app_->open(dimension, kind);
    }

    [[nodiscard]] const Readings& readings() const { return app_->simulation().readings(); }

    static void heading(const char* text) {
        ImGui::Spacing();
        ImGui::TextColored({0.45F, 0.7F, 1, 1}, "%s", text);
        ImGui::Separator();
    }

    void locate(const std::string& name) {
        const ImVec2 low = ImGui::GetItemRectMin();
        const ImVec2 high = ImGui::GetItemRectMax();
        report_->add("at." + name, glm::vec2(low.x + high.x, low.y + high.y) / 2.0F);
    }

    bool button(const char* name, float width = 0) {
        const bool pressed = ImGui::Button(name, {width, 0});
        locate(name);
        return pressed;
    }

    bool choice(const std::string& name, bool chosen) {
        const bool pressed = ImGui::RadioButton(name.c_str(), chosen);
        locate(name);
        return pressed;
    }

    void vector(const char* name, const glm::dvec3& value) const {
        ImGui::TextUnformatted(name);
        ImGui::SameLine(70);
        if (app_->dimension() == 2) ImGui::Text("%+.3f  %+.3f", value.x, value.y);
        else ImGui::Text("%+.3f  %+.3f  %+.3f", value.x, value.y, value.z);
    }

    App* app_;
    Report* report_;
};

}  // namespace

void style_panel() {
    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowPadding = {12, 8};
    style.WindowBorderSize = 0;
    style.FramePadding = {6, 2};
    style.FrameRounding = 3;
    style.ItemSpacing = {6, 5};
    style.Colors[ImGuiCol_WindowBg] = {0.06F, 0.065F, 0.085F, 1};
    style.Colors[ImGuiCol_TextDisabled] = {0.58F, 0.61F, 0.67F, 1};
    style.Colors[ImGuiCol_PlotHistogram] = {0.34F, 0.64F, 0.96F, 1};
}

void show_panel(App& app, Report& report) {
    ImGui::SetNextWindowPos({0, 0});
    ImGui::SetNextWindowSize({panel_width, ImGui::GetIO().DisplaySize.y});
    ImGui::Begin("graze", nullptr, ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
    Panel panel(app, report);
    panel.scenes();
    if (app.is_playing()) {
        panel.player();
    } else {
        panel.broadphase();
        panel.layers();
        panel.times();
        panel.selection();
        Panel::help();
    }
    ImGui::End();
}

}  // namespace testbed
