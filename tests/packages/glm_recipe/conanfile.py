"""Stands in for Conan's GLM with the system's headers, so that the tests download nothing."""

from pathlib import Path

from conan import ConanFile
from conan.tools.files import copy


class Glm(ConanFile):
    name = "glm"
    version = "0.9.9.8"
    package_type = "header-library"

    def package(self) -> None:
        copy(self, "*", "/usr/include/glm", Path(self.package_folder, "include/glm"))

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
