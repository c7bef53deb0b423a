"""The Conan 2 recipe."""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.files import copy, get
from conan.tools.layout import basic_layout

required_conan_version = ">=2.1"


class GrazeConan(ConanFile):
    name = "graze"
    description = "Header-only 2D and 3D collision detection in float, double and fixed point"
    license = "MIT"
    topics = ("collision-detection", "games", "fixed-point", "header-only")
    package_type = "header-library"
    settings = ("os", "arch", "compiler", "build_type")
    no_copy_source = True

    # Checkout only: these package the tree that the recipe lies in. `cmake/run release` leaves them out.
    def _tree(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    def set_version(self) -> None:
        config = (self._tree() / "include/graze/core/config.hpp").read_text(encoding="utf-8")
        self.version = ".".join(re.findall(r"#define GRAZE_VERSION_\w+ (\d+)", config))

    def export_sources(self) -> None:
        for pattern in ("LICENSE", "include/*", "cmake/*.cmake", "cmake/engine/*"):
            copy(self, pattern, self._tree(), Path(self.export_sources_folder, "src"), excludes=("build", ".*"))

    # End of checkout only.
    def layout(self) -> None:
        basic_layout(self, src_folder="src")

    def requirements(self) -> None:
        self.requires("glm/[>=0.9.9.8 <2]", transitive_headers=True)

    def package_id(self) -> None:
        self.info.clear()

    def validate(self) -> None:
        check_min_cppstd(self, 20)

    def source(self) -> None:
        if self.conan_data:
            get(self, **self.conan_data["sources"][self.version], strip_root=True)

    def package(self) -> None:
        source, package = Path(self.source_folder), Path(self.package_folder)
        copy(self, "LICENSE", source, package / "licenses")
        copy(self, "*.hpp", source / "include", package / "include")
        for name in ("conan-targets.cmake", "deterministic.cmake", "engine/CMakeLists.txt"):
            copy(self, name, source / "cmake", package / "lib/cmake/graze")

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
        self.cpp_info.builddirs = ["lib/cmake/graze"]
        self.cpp_info.set_property("cmake_build_modules", ["lib/cmake/graze/conan-targets.cmake"])
        self.cpp_info.set_property("cmake_config_version_compat", "AnyNewerVersion")
