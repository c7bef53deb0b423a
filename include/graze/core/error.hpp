#pragma once

#include <cstddef>
#include <cstdint>
#include <graze/core/config.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace GRAZE_NAMESPACE {

/// Why input was refused.
enum class ErrorCode : std::uint8_t {
    EmptyInput,        ///< There is nothing, or too little, to build from.
    NotFinite,         ///< A NaN or an infinity.
    OutOfRange,        ///< A coordinate or size that the scalar cannot work with.
    BadIndex,          ///< An index that names no vertex.
    BadCount,          ///< A list whose length does not fit the rest of the input.
    SelfIntersection,  ///< An outline or hole that crosses itself or another.
    BadHole,           ///< A hole that is not inside its outline.
    TooLarge,          ///< More elements, or deeper nesting, than the stated limit.
    BadArgument,       ///< Any other value that makes no sense, such as a negative radius.
    Cancelled,         ///< A progress callback asked to stop.
    Truncated,         ///< Stored bytes that are cut short.
    Damaged,           ///< Stored bytes that are not as they were saved, or are not graze's.
    WrongType,         ///< Stored bytes of another type, dimension or scalar.
    NewerVersion,      ///< Stored bytes of a later release's format.
    UnknownKey,        ///< A shape that has no key, or a key that has no shape.
};

/// The cause of a refusal and the place in the input. It allocates nothing until `message()` is called.
class Error {
public:
    /// `text` must be a string literal. Its first `{}` stands for `index`, its second for `other`.
    constexpr Error(ErrorCode code, const char* text, std::size_t index = no_index, std::size_t other = no_index)
        : text_(text), index_(index), other_(other), code_(code) {}

    [[nodiscard]] constexpr ErrorCode code() const { return code_; }

    /// The offending element of the caller's input, counted from 0, if one element is to blame.
    [[nodiscard]] constexpr std::optional<std::size_t> index() const {
        return index_ == no_index ? std::nullopt : std::optional(index_);
    }

    [[nodiscard]] GRAZE_OWN_COPY std::string message() const {
        std::string result;
        std::string_view rest = text_;
        for (const std::size_t number : {index_, other_}) {
            const std::size_t gap = rest.find("{}");
            if (gap == std::string_view::npos) break;
            result.append(rest.substr(0, gap)).append(std::to_string(number));
            rest.remove_prefix(gap + 2);
        }
        return result.append(rest);
    }

private:
    static constexpr std::size_t no_index = SIZE_MAX;

    const char* text_;
    std::size_t index_;
    std::size_t other_;
    ErrorCode code_;
};

}  // namespace GRAZE_NAMESPACE
