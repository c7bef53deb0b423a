#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

namespace cooker {

/// A file that is replaced whole or not at all: the bytes go to a temporary file beside it, which is then renamed.
/// Each failure throws `std::runtime_error`, which names the file and the cause.
class OutputFile {
public:
    /// Fails at once if nothing can be written there, so that no long work is lost. A symbolic link is followed.
    explicit OutputFile(std::filesystem::path path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// Whether `other` names this file, by any spelling or link.
    [[nodiscard]] bool is_same_as(const std::filesystem::path& other) const;

    /// Writes the temporary file, which is removed again unless `commit` follows.
    void stage(std::span<const std::byte> bytes);
    void commit();

private:
    [[noreturn]] void refuse(const std::string& cause) const;
    void discard();

    std::filesystem::path path_;    ///< As the user spelled it.
    std::filesystem::path target_;  ///< Absolute, and without links.
    std::filesystem::path temporary_;
};

}  // namespace cooker
