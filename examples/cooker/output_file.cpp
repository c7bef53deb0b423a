#include "cooker/output_file.hpp"

#include <cerrno>
#include <cstdio>
#include <random>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace cooker {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
    if (path_.empty()) throw std::runtime_error("the name of an output file is empty");
    std::error_code error;
    target_ = fs::weakly_canonical(fs::absolute(path_), error);
    if (error) refuse(error.message());
    if (fs::is_directory(target_) || !target_.has_filename()) refuse("it is a folder");
    if (fs::exists(target_) && !fs::is_regular_file(target_)) refuse("it is not an ordinary file");
    if (!fs::is_directory(target_.parent_path())) refuse("there is no folder " + path_.parent_path().string());
    // The trial file does not stay, or interrupting the work would leave it behind.
    stage({});
    discard();
}

OutputFile::~OutputFile() { discard(); }

bool OutputFile::is_same_as(const fs::path& other) const {
    std::error_code absent;
    return fs::equivalent(target_, other, absent) ||
           target_ == fs::weakly_canonical(fs::absolute(other, absent), absent);
}

void OutputFile::stage(std::span<const std::byte> bytes) {
    const fs::path name = target_.parent_path() / (".cooking-" + std::to_string(std::random_device()()) + ".tmp");
    // With "x", a file that already has the name is never opened.
    std::FILE* file = std::fopen(name.string().c_str(), "wbx");
    if (file == nullptr) refuse(std::generic_category().message(errno));
    temporary_ = name;
    const bool is_written = bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
    const int write_error = errno;
    if (std::fclose(file) != 0 || !is_written)
        refuse(std::generic_category().message(is_written ? errno : write_error));
}

void OutputFile::commit() {
    std::error_code error;
    if (fs::exists(target_)) fs::permissions(temporary_, fs::status(target_).permissions(), error);
    fs::rename(temporary_, target_, error);
    if (error) refuse(error.message());
    temporary_.clear();
}

void OutputFile::refuse(const std::string& cause) const {
    throw std::runtime_error("cannot write " + path_.string() + ": " + cause);
}

void OutputFile::discard() {
    std::error_code ignored;
    if (!temporary_.empty()) fs::remove(temporary_, ignored);
    temporary_.clear();
}

}  // namespace cooker
