#pragma once

#include <cstddef>
#include <cstdint>
#include <graze/core/config.hpp>
#include <string>
#include <string_view>

namespace GRAZE_NAMESPACE::detail {

/// The length in bytes of the first character, or 0 unless it is valid UTF-8 and XML 1.0 allows it.
[[nodiscard]] inline std::size_t xml_character_length(std::string_view text) {
    const auto lead = static_cast<std::uint8_t>(text[0]);
    if (lead < 0x80) return lead >= 0x20 || lead == '\t' || lead == '\n' || lead == '\r' ? 1 : 0;
    const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || length > text.size()) return 0;
    std::uint32_t code = lead & 0x7FU >> length;
    for (const char character : text.substr(1, length - 1)) {
        const auto byte = static_cast<std::uint8_t>(character);
        if ((byte & 0xC0U) != 0x80) return 0;
        code = code << 6U | (byte & 0x3FU);
    }
    // UTF-8 forbids an encoding that is longer than needed.
    const std::uint32_t min_code = length == 2 ? 0x80 : length == 3 ? 0x800 : 0x10000;
    const bool is_surrogate = code >= 0xD800 && code < 0xE000;
    return code >= min_code && code <= 0x10FFFF && !is_surrogate && code != 0xFFFE && code != 0xFFFF ? length : 0;
}

/// Any bytes as the content of an element. Each that XML cannot hold becomes U+FFFD.
[[nodiscard]] inline std::string xml_text(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const std::size_t length = xml_character_length(text);
        switch (text[0]) {
            case '&': result += "&amp;"; break;
            case '<': result += "&lt;"; break;
            case '>': result += "&gt;"; break;
            case '"': result += "&quot;"; break;
            case '\'': result += "&apos;"; break;
            case '\r': result += "&#13;"; break;
            default: result += length > 0 ? text.substr(0, length) : std::string_view("\xEF\xBF\xBD");
        }
        text.remove_prefix(length > 0 ? length : 1);
    }
    return result;
}

}  // namespace GRAZE_NAMESPACE::detail
