#pragma once

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max

#include <graze/core/config.hpp>
GRAZE_PUSH_WARNINGS

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <graze/core/executor.hpp>
#include <mutex>
#include <thread>
#include <vector>

namespace GRAZE_NAMESPACE {

/// A small executor for those who have no job system. The calling thread is one of the workers.
/// Only one thread at a time may call `parallel_for`, and not from within a task.
class ThreadPool {
public:
    /// Starts `worker_count - 1` threads.
    explicit ThreadPool(std::size_t worker_count = std::thread::hardware_concurrency())
        : shares_(std::max(worker_count, std::size_t{1})) {
        for (std::size_t worker = 1; worker < worker_count; ++worker)
            threads_.emplace_back([this, worker] { serve(worker); });
    }

    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;

    ~ThreadPool() {
        stopping_ = true;
        announce();
        for (std::thread& thread : threads_) thread.join();
    }

    [[nodiscard]] std::size_t worker_count() const { return shares_.size(); }

    void parallel_for(std::size_t count, std::size_t grain, RangeTask task) {
        if (threads_.empty() || count <= grain) return SerialExecutor::parallel_for(count, grain, task);
        // Many ranges a worker even out uneven work, and few keep the counters cheap.
        constexpr std::size_t ranges_per_worker = 32;
        job_ = {task, count, std::max({grain, count / (worker_count() * ranges_per_worker), std::size_t{1}})};
        for (std::size_t worker = 0; worker < worker_count(); ++worker)
            shares_[worker].next.store(start_of(worker), std::memory_order_relaxed);
        busy_.store(static_cast<std::uint32_t>(threads_.size()), std::memory_order_relaxed);
        announce();
        work(0);
        await(finished_, [this] { return busy_.load(std::memory_order_acquire) == 0; });
    }

private:
    struct Job {
        RangeTask task;
        std::size_t count = 0;
        std::size_t step = 1;
    };

    /// Each worker starts on its own part of the items, so that the next job finds those in its cache.
    struct Share {
        std::atomic<std::size_t> next = 0;
        std::array<std::byte, 120> padding{};  ///< Keeps the counters off each other's cache lines.
    };

    [[nodiscard]] std::size_t start_of(std::size_t share) const {
        const std::size_t ranges = (job_.count - 1) / job_.step + 1;
        return std::min(ranges * share / worker_count() * job_.step, job_.count);
    }

    /// The stages of an update follow each other closely, so it pays to spin for a while before sleeping.
    /// It is not `std::atomic::wait`, which misses wake-ups in libstdc++ 12 on Windows.
    void await(std::condition_variable& signal, const std::predicate auto& is_ready) {
        constexpr int max_spins = 1024;  // Long enough to bridge two stages, and far shorter than a frame.
        constexpr int polls_per_spin = 1024;
        for (int spin = 0; spin < max_spins; ++spin) {
            // A step has hundreds of stages of a few microseconds, and a call to the system takes as long.
            for (int poll = 0; poll < polls_per_spin; ++poll) {
                if (is_ready()) return;
            }
            std::this_thread::yield();
        }
        std::unique_lock lock(mutex_);
        signal.wait(lock, is_ready);
    }

    void wake(std::condition_variable& signal) {
        // With the lock, the signal cannot fall between a waiter's last check and its sleep.
        const std::scoped_lock lock(mutex_);
        signal.notify_all();
    }

    void announce() {
        round_.fetch_add(1, std::memory_order_release);
        wake(announced_);
    }

    void work(std::size_t worker) {
        for (std::size_t turn = 0; turn < worker_count(); ++turn) {
            const std::size_t share = (worker + turn) % worker_count();
            std::atomic<std::size_t>& next = shares_[share].next;
            for (const std::size_t end = start_of(share + 1); next.load(std::memory_order_relaxed) < end;) {
                const std::size_t begin = next.fetch_add(job_.step, std::memory_order_relaxed);
                if (begin < end) job_.task(begin, std::min(begin + job_.step, end), worker);
            }
        }
    }

    void serve(std::size_t worker) {
        for (std::uint32_t served = 0;; ++served) {
            await(announced_, [&] { return round_.load(std::memory_order_acquire) != served; });
            if (stopping_) return;
            work(worker);
            if (busy_.fetch_sub(1, std::memory_order_acq_rel) == 1) wake(finished_);
        }
    }

    Job job_;
    bool stopping_ = false;  // This and the job are published by `round_`.
    std::vector<Share> shares_;
    std::atomic<std::uint32_t> round_ = 0;
    std::atomic<std::uint32_t> busy_ = 0;
    std::mutex mutex_;
    std::condition_variable announced_;
    std::condition_variable finished_;
    std::vector<std::thread> threads_;
};

}  // namespace GRAZE_NAMESPACE

GRAZE_POP_WARNINGS
#pragma pop_macro("max")
#pragma pop_macro("min")
