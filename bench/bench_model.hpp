#pragma once

#include <cstdlib>
#include <fstream>
#include <string>

#include "authoring/models.hpp"

namespace bench {

/// meshes/object.obj in GRAZE_DATA_DIR, or else a torus.
inline const test::Model& model() {
    static const test::Model loaded = [] {
        const char* folder = std::getenv("GRAZE_DATA_DIR");
        std::ifstream file(std::string(folder != nullptr ? folder : "") + "/meshes/object.obj");
        return file.is_open() ? test::Model::read(file) : test::Model::torus(256, 128);
    }();
    return loaded;
}

}  // namespace bench
