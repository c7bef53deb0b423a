#pragma once

#include <cstdlib>
#include <fstream>
#include <optional>
#include <string>

#include "support/catch.hpp"

namespace test {

/// Opens a file of the data sets that are too large for the repository; the environment's `GRAZE_DATA_DIR` names their
/// folder. Without that it prints the line by which CTest knows a skipped test, and the caller should return.
inline std::optional<std::ifstream> open_data(const std::string& name) {
    const char* folder = std::getenv("GRAZE_DATA_DIR");
    if (folder == nullptr || *folder == '\0') {
        WARN("Skipped: GRAZE_DATA_DIR is not set, so there is no " << name);
        return std::nullopt;
    }
    std::ifstream file(std::string(folder) + "/" + name);
    INFO("reading " << name << " from " << folder);
    REQUIRE(file.is_open());
    return file;
}

}  // namespace test
