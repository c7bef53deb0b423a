#include "demo/plain_text.hpp"

#include <filesystem>
#include <string_view>

namespace demo {
namespace {

/// Windows tools write UTF-16. A path is the one converter of the standard library that is not deprecated.
std::string from_utf16(std::string_view bytes, bool big_endian) {
    std::u16string units;
    for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
        const auto high = static_cast<unsigned char>(bytes[big_endian ? i : i + 1]);
        const auto low = static_cast<unsigned char>(bytes[big_endian ? i + 1 : i]);
        units += static_cast<char16_t>(high * 256 + low);
    }
    const std::u8string text = std::filesystem::path(units).u8string();
    return {text.begin(), text.end()};
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t found = text.find(from); found != std::string_view::npos; found = text.find(from)) {
        result.append(text.substr(0, found)).append(to);
        text.remove_prefix(found + from.size());
    }
    return result.append(text);
}

}  // namespace

std::string plain_text(std::string bytes) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) bytes = from_utf16(bytes, bytes[0] == '\xFE');
    return replaced(replaced(replaced(bytes, "\xEF\xBB\xBF", ""), "\r\n", "\n"), "\r", "\n");
}

}  // namespace demo
