#include "games/animation.hpp"

#include <array>
#include <cmath>

namespace games {
namespace {

// Whole numbers keep the file small, so there are ten to a pixel.
constexpr float picture_width = 9600;
constexpr int header_height = 560;

std::string escaped(std::string_view text) {
    std::string result;
    for (const char letter : text) {
        if (letter == '&') result += "&amp;";
        else if (letter == '<') result += "&lt;";
        else if (letter == '>') result += "&gt;";
        else if (letter == '"') result += "&quot;";
        else result += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
    return result;
}

std::string whole(float value) { return std::to_string(std::lround(value)); }

}  // namespace

Animation::Animation(std::string_view title, glm::vec2 low, glm::vec2 high, float seconds_per_frame)
    : title_(escaped(title)), low_(low), high_(high), seconds_per_frame_(seconds_per_frame) {}

void Animation::next_frame() { layers_.emplace_back(); }

std::string Animation::pixel(glm::vec2 point) const {
    const float scale = picture_width / (high_.x - low_.x);
    return whole((point.x - low_.x) * scale) + ' ' + whole((high_.y - point.y) * scale + header_height);
}

void Animation::box(glm::vec2 low, glm::vec2 high, std::string_view color) {
    polygon(std::array{low, glm::vec2(high.x, low.y), high, glm::vec2(low.x, high.y)}, color);
}

void Animation::polygon(std::span<const glm::vec2> corners, std::string_view color) {
    std::string& layer = layers_.back();
    layer += "<polygon fill=\"" + escaped(color) + "\" points=\"";
    for (const glm::vec2 corner : corners) layer += pixel(corner) + ' ';
    layer += "\"/>\n";
}

void Animation::stroke(const std::string& path, float width, std::string_view color) {
    layers_.back() += "<path stroke=\"" + escaped(color) + "\" stroke-width=\"" +
                      whole(width * picture_width / (high_.x - low_.x)) + "\" d=\"" + path + "\"/>\n";
}

void Animation::line(glm::vec2 from, glm::vec2 to, float width, std::string_view color) {
    stroke('M' + pixel(from) + 'L' + pixel(to), width, color);
}

void Animation::discs(std::span<const glm::vec2> centers, float radius, std::string_view color) {
    std::string path;
    for (const glm::vec2 center : centers) path += 'M' + pixel(center) + "h1";
    stroke(path, 2 * radius, color);
}

void Animation::caption(std::string_view text) {
    layers_.back() += R"(<text x="100" y="470" font-size="150">)" + escaped(text) + "</text>\n";
}

void Animation::write(std::ostream& out) const {
    const std::string height = whole((high_.y - low_.y) * picture_width / (high_.x - low_.x) + header_height);
    out << R"(<svg xmlns="http://www.w3.org/2000/svg" width="960" viewBox="0 0 9600 )" << height
        << "\" font-family=\"sans-serif\" stroke-linecap=\"round\">\n<title>" << title_ << "</title>\n"
        << "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
        << layers_[0] << R"(<rect width="100%" height=")" << header_height << "\" fill=\"white\"/>\n"
        << R"(<text x="100" y="250" font-size="190" font-weight="bold">)" << title_ << "</text>\n";
    const std::size_t count = layers_.size() - 1;
    const auto time_of = [&](std::size_t frame) { return static_cast<double>(frame) / static_cast<double>(count); };
    for (std::size_t frame = 0; frame < count; ++frame) {
        out << "<g display=\"" << (frame == count * 2 / 3 ? "inline" : "none")
            << R"("><animate attributeName="display" values="none;inline;none" keyTimes="0;)" << time_of(frame) << ';'
            << time_of(frame + 1) << "\" dur=\"" << static_cast<float>(count) * seconds_per_frame_
            << "s\" calcMode=\"discrete\" repeatCount=\"indefinite\"/>\n"
            << layers_[frame + 1] << "</g>\n";
    }
    out << "</svg>\n";
}

}  // namespace games
