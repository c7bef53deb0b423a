#pragma once

#include <graze/debug/debug.hpp>
#include <string>

#include "support/catch.hpp"

namespace test {

/// Without white space and comments, as the preprocessor leaves no comments either.
inline std::string tokens(std::string code) {
    for (std::size_t start = code.find("/*"); start != std::string::npos; start = code.find("/*"))
        code.erase(start, code.find("*/", start) + 2 - start);
    std::erase_if(code, [](char character) { return character == ' ' || character == '\n'; });
    return code;
}

}  // namespace test

/// The value must print as its own source. So the printed code compiles, and gives this very value.
#define CHECK_PRINTS_ITSELF(...)                                    \
    do {                                                            \
        const std::string printed = graze::to_code(__VA_ARGS__);    \
        CHECK(test::tokens(printed) == test::tokens(#__VA_ARGS__)); \
    } while (false)
