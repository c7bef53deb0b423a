#include "testbed/app.hpp"

#include <exception>
#include <filesystem>

#include "demo/model_file.hpp"
#include "testbed/stopwatch.hpp"

namespace testbed {

void App::start(int dimension, Camera view, std::unique_ptr<Simulation> simulation) {
    view.corner = camera.corner;
    view.size = camera.size;
    camera = view;
    dimension_ = dimension;
    grabbed_.reset();
    simulation_ = std::move(simulation);
    simulation_->set_broadphase(broadphase);
    simulation_->update(false);
}

template <int N>
void App::start(Scene<N> scene) {
    const Camera view = scene.camera;
    start(N, view, simulate(std::move(scene)));
}

void App::open(int scene_dimension, SceneKind scene_kind) {
    kind_ = scene_kind;
    message.clear();
    if (is_playing()) start(scene_dimension, {}, play(scene_dimension));
    else if (scene_dimension == 2) start(make_scene_2d(scene_kind));
    else start(make_scene_3d(scene_kind));
}

void App::restart() {
    const Camera view = camera;
    if (kind_) open(dimension_, *kind_);
    else start(model_);
    camera = view;
}

bool App::load(const std::string& file) {
    try {
        demo::Level level = demo::load_model(file);
        const std::size_t triangles = level.triangle_count();
        model_ = make_model_scene(std::move(level));
        message = std::filesystem::path(file).filename().string() + ": " + std::to_string(triangles) + " triangles";
    } catch (const std::exception& error) {
        message = error.what();
        return false;
    }
    kind_.reset();
    start(model_);
    return true;
}

void App::point(const Pointer& pointer) {
    camera.zoom(pointer.wheel);
    const bool was_dragging = std::exchange(is_dragging_, pointer.left || pointer.right);
    const glm::vec2 angle = pointer.motion * 0.01F;
    if (!is_dragging_) {
        simulation_->release();
    } else if (!was_dragging) {
        grabbed_ = simulation_->grab(camera.ray(pointer.position));
    } else if (pointer.motion == glm::vec2(0)) {
        return;
    } else if (grabbed_ && pointer.left) {
        const glm::vec3 offset = camera.shift(*grabbed_, pointer.motion);
        *grabbed_ += offset;
        simulation_->nudge(offset, glm::vec3(0));
    } else if (grabbed_) {
        simulation_->nudge(glm::vec3(0), dimension_ == 2 ? glm::vec3(0, 0, -angle.x - angle.y)
                                                         : camera.axes() * glm::vec3(angle.y, angle.x, 0));
    } else if (pointer.left && dimension_ == 3) {
        camera.orbit(angle / 2.0F);
    } else {
        camera.target -= camera.shift(camera.target, pointer.motion);
    }
}

void App::advance() {
    simulation_->set_broadphase(broadphase);
    simulation_->steer(controls);
    simulation_->update(std::exchange(wants_step_, false) || !paused);
    simulation_->aim(camera);

    double spent = 0;
    {
        const Stopwatch watch(spent);
        for (Batch* batch : {&drawing.shapes, &drawing.guides, &drawing.contacts, &drawing.overlay}) batch->clear();
        simulation_->draw(drawing, layers);
    }
    const StageTimes& latest = simulation_->readings().times;
    const double share = paused || simulation_->readings().steps < 2 ? 1 : 0.1;
    for (const auto stage : {&StageTimes::broadphase, &StageTimes::narrowphase, &StageTimes::solver, &StageTimes::rays})
        times.*stage += (latest.*stage - times.*stage) * share;
    drawing_time += (spent - drawing_time) * 0.1;
}

void App::describe(Report& report) const {
    const Readings& readings = simulation_->readings();
    report.add("dimension", dimension_);
    report.add("paused", paused);
    report.add("steps", readings.steps);
    report.add("colliders", readings.colliders);
    report.add("pairs", readings.pairs);
    report.add("contacts", readings.contacts);
    report.add("cells", readings.cells);
    report.add("asleep", readings.asleep);
    report.add("fallen", readings.fallen);
    report.add("guide lines", drawing.guides.lines.size() / 2);
    report.add("eye", camera.eye());
    report.add("path", path.data());
    report.add("message", message);
    for (const Marker& marker : readings.loose) {
        report.add(marker.name, marker.position);
        report.add(marker.name + ".angle", marker.angle);
        if (const auto pixel = camera.pixel(marker.position)) report.add("at." + marker.name, *pixel);
    }
    if (readings.player) {
        report.add("player", readings.player->position);
        report.add("grounded", readings.player->is_grounded);
        report.add("on wall", readings.player->is_on_wall);
        report.add("crouching", readings.player->is_crouching);
    }
    if (readings.selected) report.add("selected", readings.selected->name);
    for (const Relation& relation : readings.relations) {
        report.add(relation.other + ".depth", relation.depth);
        report.add(relation.other + ".normal", relation.normal);
    }
}

}  // namespace testbed
