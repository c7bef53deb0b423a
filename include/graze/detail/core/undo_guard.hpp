#pragma once

#include <concepts>
#include <graze/core/config.hpp>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// Calls a function if its scope is left before `dismiss`, as when the memory resource throws. It needs no exception
/// support itself. The function must not allocate.
template <std::invocable Undo>
class UndoGuard {
public:
    explicit UndoGuard(Undo undo) : undo_(std::move(undo)) {}
    UndoGuard(const UndoGuard&) = delete;
    UndoGuard& operator=(const UndoGuard&) = delete;

    ~UndoGuard() {
        if (is_armed_) undo_();
    }

    void dismiss() { is_armed_ = false; }

private:
    Undo undo_;
    bool is_armed_ = true;
};

}  // namespace GRAZE_NAMESPACE::detail
