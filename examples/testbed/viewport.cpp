#include <GLFW/glfw3.h>
#include <imgui.h>

#include <glm/gtc/type_ptr.hpp>

#include "testbed/interface.hpp"

namespace testbed {
namespace {

void paint(GLenum primitive, const std::vector<Batch::Vertex>& vertices) {
    if (vertices.empty()) return;
    glVertexPointer(3, GL_FLOAT, sizeof(Batch::Vertex), &vertices[0].position);
    glColorPointer(4, GL_UNSIGNED_BYTE, sizeof(Batch::Vertex), &vertices[0].color);
    glDrawArrays(primitive, 0, static_cast<GLsizei>(vertices.size()));
}

void paint(const Batch& batch, float line_width, float point_size) {
    glLineWidth(line_width);
    glPointSize(point_size);
    paint(GL_TRIANGLES, batch.triangles);
    paint(GL_LINES, batch.lines);
    paint(GL_POINTS, batch.points);
}

}  // namespace

void follow_mouse(App& app) {
    const ImGuiIO& io = ImGui::GetIO();
    app.camera.corner = {panel_width, 0};
    app.camera.size = glm::max(glm::vec2(io.DisplaySize.x - panel_width, io.DisplaySize.y), 1.0F);
    if (io.WantCaptureMouse || !ImGui::IsMousePosValid()) return app.point({});
    app.point({.position = {io.MousePos.x, io.MousePos.y},
               .motion = {io.MouseDelta.x, io.MouseDelta.y},
               .wheel = io.MouseWheel,
               .left = ImGui::IsMouseDown(ImGuiMouseButton_Left),
               .right = ImGui::IsMouseDown(ImGuiMouseButton_Right)});
}

void paint_view(const App& app) {
    const float scale = ImGui::GetIO().DisplayFramebufferScale.x;
    const glm::ivec2 size(app.camera.size * scale);
    glViewport(static_cast<GLint>(app.camera.corner.x * scale), 0, size.x, size.y);
    glClearColor(0.10F, 0.11F, 0.14F, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glMatrixMode(GL_PROJECTION);
    glLoadMatrixf(glm::value_ptr(app.camera.matrix()));
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    glEnable(GL_POINT_SMOOTH);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(1, 1);

    if (app.dimension() == 3) glEnable(GL_DEPTH_TEST);
    paint(app.drawing.shapes, (app.dimension() == 2 ? 1.5F : 1) * scale, 5 * scale);
    paint(app.drawing.guides, 1.2F * scale, 5 * scale);
    glDisable(GL_DEPTH_TEST);
    paint(app.drawing.contacts, 1.4F * scale, 4 * scale);
    paint(app.drawing.overlay, 2.4F * scale, 7 * scale);

    for (const Batch::Label& label : app.drawing.overlay.labels) {
        const std::optional<glm::vec2> pixel = app.camera.pixel(label.position);
        if (!pixel) continue;
        const ImVec2 corner(pixel->x - ImGui::CalcTextSize(label.text.c_str()).x / 2, pixel->y + 4);
        ImGui::GetBackgroundDrawList()->AddText(corner, ImColor(label.color.r, label.color.g, label.color.b),
                                                label.text.c_str());
    }
}

}  // namespace testbed
