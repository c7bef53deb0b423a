#pragma once

#include <atomic>
#include <cstddef>
#include <graze/core/config.hpp>
#include <graze/detail/core/memory.hpp>
#include <new>
#include <utility>

namespace GRAZE_NAMESPACE::detail {

/// One array's access to the spare pages that it has in common with its copies.
///
/// In rollback it is the snapshot that lets go of old pages, and the world that needs new ones, so the spares must pass
/// from one to the other, perhaps across threads. They form a lock-free stack. A taker empties the whole stack into a
/// list of its own, which avoids the ABA problem of popping one.
class GRAZE_OWN_COPY PagePool {
public:
    PagePool(std::size_t page_size, std::size_t alignment, std::pmr::memory_resource* memory)
        : memory_(memory), page_size_(page_size), alignment_(alignment) {}
    PagePool(const PagePool&) = delete;
    PagePool& operator=(const PagePool&) = delete;
    ~PagePool() { leave(); }

    [[nodiscard]] bool is_joined_with(const PagePool& other) const { return common_ == other.common_; }

    [[nodiscard]] bool has_other_members() const {
        return common_ != nullptr && common_->member_count.load(std::memory_order_acquire) > 1;
    }

    /// From now on both have the same spares. They must have the same resource.
    void join(const PagePool& other) {
        if (is_joined_with(other)) return;
        leave();
        common_ = other.common_;
        if (common_ != nullptr) common_->member_count.fetch_add(1, std::memory_order_relaxed);
    }

    /// Raw memory for a page.
    [[nodiscard]] void* take() {
        if (common_ == nullptr) common_ = ::new (detail::allocate(memory_, sizeof(Common), alignof(Common))) Common;
        if (own_ == nullptr) own_ = common_->top.exchange(nullptr, std::memory_order_acquire);
        return own_ != nullptr ? std::exchange(own_, own_->next) : detail::allocate(memory_, page_size_, alignment_);
    }

    /// Keeps a page for the next `take` of any member.
    void keep(void* page) {
        auto* const spare = ::new (page) Spare{common_->top.load(std::memory_order_relaxed)};
        while (!common_->top.compare_exchange_weak(spare->next, spare, std::memory_order_release,
                                                   std::memory_order_relaxed)) {
        }
    }

    void deallocate(void* page) { detail::deallocate(memory_, page, page_size_, alignment_); }

    void shrink_to_fit() {
        deallocate_all(std::exchange(own_, nullptr));
        if (common_ != nullptr) deallocate_all(common_->top.exchange(nullptr, std::memory_order_acquire));
    }

    void swap(PagePool& other) noexcept {
        std::swap(common_, other.common_);
        std::swap(own_, other.own_);
        std::swap(memory_, other.memory_);
    }

private:
    struct Spare {
        Spare* next;
    };

    struct Common {
        std::atomic<Spare*> top{nullptr};
        std::atomic<std::size_t> member_count{1};
    };

    void deallocate_all(Spare* spare) {
        while (spare != nullptr) deallocate(std::exchange(spare, spare->next));
    }

    void leave() {
        deallocate_all(std::exchange(own_, nullptr));
        Common* const common = std::exchange(common_, nullptr);
        if (common == nullptr || common->member_count.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
        deallocate_all(common->top.load(std::memory_order_acquire));
        common->~Common();
        detail::deallocate(memory_, common, sizeof(Common), alignof(Common));
    }

    Common* common_ = nullptr;  // Null until the first page is taken.
    Spare* own_ = nullptr;
    std::pmr::memory_resource* memory_;
    std::size_t page_size_;
    std::size_t alignment_;
};

}  // namespace GRAZE_NAMESPACE::detail
