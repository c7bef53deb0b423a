// A window in which to drag shapes into each other, watch the broadphases at work, and play two games.

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl2.h>

#include <chrono>
#include <filesystem>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>

#include "testbed/interface.hpp"

namespace {

constexpr const char* usage = R"(Opens a window with 2D and 3D scenes.

  --mesh FILE       starts with shapes that fall on this OBJ, glTF or GLB model
  --report FILE     after each frame, replaces this file with what is shown and where, for scripts
)";

struct Arguments {
    std::string mesh;
    std::string report;
    bool wants_help = false;
};

Arguments parse_arguments(std::span<char*> words) {
    Arguments arguments;
    for (std::size_t i = 1; i < words.size(); ++i) {
        const std::string word = words[i];
        if (word == "-h" || word == "--help") arguments.wants_help = true;
        else if (word != "--mesh" && word != "--report")
            throw std::runtime_error("unknown option '" + word + "'; try --help");
        else if (i + 1 == words.size() || *words[i + 1] == '\0') throw std::runtime_error(word + " needs a file");
        else (word == "--mesh" ? arguments.mesh : arguments.report) = words[++i];
    }
    return arguments;
}

testbed::App& app_of(GLFWwindow* window) { return *static_cast<testbed::App*>(glfwGetWindowUserPointer(window)); }

void on_key(GLFWwindow* window, int key, int /*scancode*/, int action, int /*modifiers*/) {
    if (action == GLFW_RELEASE || ImGui::GetIO().WantTextInput) return;
    testbed::App& app = app_of(window);
    if (key == GLFW_KEY_N) app.step_once();
    const bool pauses = key == GLFW_KEY_P || (key == GLFW_KEY_SPACE && !app.is_playing());
    if (pauses && action == GLFW_PRESS) app.paused = !app.paused;
    if (key == GLFW_KEY_R && action == GLFW_PRESS) app.restart();
}

/// GLFW and Dear ImGui, for as long as it lives.
class Window {
public:
    explicit Window(testbed::App& app) {
        if (glfwInit() != GLFW_TRUE) throw failure();
        glfwWindowHint(GLFW_SAMPLES, 4);
        window_ = glfwCreateWindow(1200, 720, "graze testbed", nullptr, nullptr);
        if (window_ == nullptr) throw failure();
        glfwMakeContextCurrent(window_);
        glfwSwapInterval(1);
        glfwSetWindowUserPointer(window_, &app);
        glfwSetKeyCallback(window_, on_key);
        glfwSetInputMode(window_, GLFW_STICKY_KEYS, GLFW_TRUE);  // A tap between two frames counts.
        glfwSetDropCallback(
            window_, [](GLFWwindow* window, int /*count*/, const char** files) { app_of(window).load(files[0]); });

        ImGui::CreateContext();
        ImGui::GetIO().IniFilename = nullptr;
#ifdef GRAZE_TESTBED_FONT
        if (std::filesystem::exists(GRAZE_TESTBED_FONT))
            ImGui::GetIO().Fonts->AddFontFromFileTTF(GRAZE_TESTBED_FONT, 14);
#endif
        testbed::style_panel();
        ImGui_ImplGlfw_InitForOpenGL(window_, true);
        ImGui_ImplOpenGL2_Init();
    }

    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    ~Window() {
        ImGui_ImplOpenGL2_Shutdown();
        ImGui_ImplGlfw_Shutdown();
        ImGui::DestroyContext();
        glfwTerminate();
    }

    /// False once the window was closed.
    [[nodiscard]] bool begin_frame() const {
        glfwPollEvents();
        if (glfwWindowShouldClose(window_) == GLFW_TRUE) return false;
        ImGui_ImplOpenGL2_NewFrame();
        ImGui_ImplGlfw_NewFrame();
        ImGui::NewFrame();
        return true;
    }

    [[nodiscard]] games::Controls read_keys() {
        if (ImGui::GetIO().WantTextInput) return {};
        const auto is_down = [&](int key) { return glfwGetKey(window_, key) == GLFW_PRESS; };
        const auto axis = [&](int low, int high) {
            return (is_down(high) ? 1.0F : 0.0F) - (is_down(low) ? 1.0F : 0.0F);
        };
        const float forwards = axis(GLFW_KEY_S, GLFW_KEY_W) + axis(GLFW_KEY_DOWN, GLFW_KEY_UP);
        const bool was_firing = std::exchange(is_firing_, is_down(GLFW_KEY_F));
        return {.stick = {axis(GLFW_KEY_A, GLFW_KEY_D), std::clamp(forwards, -1.0F, 1.0F)},
                .turn = axis(GLFW_KEY_LEFT, GLFW_KEY_RIGHT),
                .jump = is_down(GLFW_KEY_SPACE),
                .crouch = is_down(GLFW_KEY_C),
                .fire = is_firing_ && !was_firing};
    }

    void end_frame() const {
        ImGui::Render();
        ImGui_ImplOpenGL2_RenderDrawData(ImGui::GetDrawData());
        glfwSwapBuffers(window_);
    }

private:
    static std::runtime_error failure() {
        const char* cause = nullptr;
        glfwGetError(&cause);
        return std::runtime_error(std::string("cannot open a window: ") +
                                  (cause != nullptr ? cause : "GLFW gives no reason"));
    }

    GLFWwindow* window_ = nullptr;
    bool is_firing_ = false;
};

void run(const Arguments& arguments) {
    testbed::App app;
    if (!arguments.mesh.empty() && !app.load(arguments.mesh)) throw std::runtime_error(app.message);
    Window window(app);
    auto due = std::chrono::steady_clock::now();
    for (std::size_t frame = 0; window.begin_frame(); ++frame) {
        testbed::Report report;
        testbed::show_panel(app, report);
        testbed::follow_mouse(app);
        app.controls = window.read_keys();
        app.advance();
        testbed::paint_view(app);
        window.end_frame();

        if (!arguments.report.empty()) {
            report.add("frame", frame);
            report.add("mouse", glm::vec2(ImGui::GetIO().MousePos.x, ImGui::GetIO().MousePos.y));
            report.add("pressed", ImGui::IsAnyMouseDown());
            app.describe(report);
            report.save(arguments.report);
        }
        // A frame is one step, so faster screens must wait.
        due = std::max(due + std::chrono::microseconds(16'600), std::chrono::steady_clock::now());
        std::this_thread::sleep_until(due);
    }
}

}  // namespace

int main(int count, char** words) {
    try {
        const Arguments arguments = parse_arguments({words, static_cast<std::size_t>(count)});
        if (arguments.wants_help) std::cout << usage;
        else run(arguments);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "graze: " << error.what() << '\n';
        return 1;
    }
}
