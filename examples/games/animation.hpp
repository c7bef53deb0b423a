#pragma once

#include <glm/glm.hpp>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace games {

/// An SVG that shows its frames in a loop. What is drawn before the first frame is the backdrop. The y axis is up.
class Animation {
public:
    /// `low` and `high` are the corners of the view.
    Animation(std::string_view title, glm::vec2 low, glm::vec2 high, float seconds_per_frame);

    void next_frame();

    void box(glm::vec2 low, glm::vec2 high, std::string_view color);
    void polygon(std::span<const glm::vec2> corners, std::string_view color);

    /// With round ends, so that it also draws a capsule.
    void line(glm::vec2 from, glm::vec2 to, float width, std::string_view color);
    void discs(std::span<const glm::vec2> centers, float radius, std::string_view color);
    void disc(glm::vec2 center, float radius, std::string_view color) { discs({&center, 1}, radius, color); }

    /// A line of text beneath the title.
    void caption(std::string_view text);

    /// A viewer that cannot animate shows the frame two thirds of the way through.
    void write(std::ostream& out) const;

private:
    [[nodiscard]] std::string pixel(glm::vec2 point) const;
    void stroke(const std::string& path, float width, std::string_view color);

    std::string title_;
    glm::vec2 low_;
    glm::vec2 high_;
    float seconds_per_frame_;
    std::vector<std::string> layers_{1};  // The backdrop, and then each frame.
};

}  // namespace games
