#include <pelwave/parallel.hpp>

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace pelwave {

namespace {

struct ParallelLoop {
    const std::size_t count;
    const std::function<void(std::size_t)>& work;
    std::atomic<std::size_t> next = 0;
    std::once_flag has_failed{};
    std::exception_ptr error = nullptr;
    /// Guarded by the pool's mutex.
    std::size_t helpers = 0;
    std::condition_variable helpers_left{};

    [[nodiscard]] bool has_work() const { return next < count; }

    void run() {
        try {
            for (std::size_t index = next++; index < count; index = next++) work(index);
        } catch (...) {
            next = count;
            std::call_once(has_failed, [&] { error = std::current_exception(); });
        }
    }
};

/// Callers never wait for a helper to begin.
class HostThreadPool {
public:
    void run(ParallelLoop& loop) {
        std::unique_lock lock(mutex_);
        loops_.push_back(&loop);
        ++working_;
        call_helper();
        lock.unlock();
        loop.run();
        lock.lock();
        --working_;
        std::erase(loops_, &loop);
        loop.helpers_left.wait(lock, [&] { return loop.helpers == 0; });
    }

private:
    /// Each helper calls the next, so that a caller pays for one wake-up only.
    void call_helper() {
        if (working_ >= cores_) return;
        if (idle_ > 0) return work_arrived_.notify_one();
        if (started_ + 1 >= cores_) return;
        try {
            std::thread([this] { serve(); }).detach();
            ++started_;
        } catch (const std::system_error&) {
            started_ = cores_;
        }
    }

    [[noreturn]] void serve() {
        std::unique_lock lock(mutex_);
        for (;;) {
            const auto found = std::ranges::find_if(loops_, &ParallelLoop::has_work);
            if (found == loops_.end()) {
                ++idle_;
                work_arrived_.wait(lock);
                --idle_;
                continue;
            }
            ParallelLoop& loop = **found;
            ++loop.helpers;
            ++working_;
            if (loop.next + 1 < loop.count || loops_.size() > 1) call_helper();
            lock.unlock();
            loop.run();
            lock.lock();
            --working_;
            if (--loop.helpers == 0) loop.helpers_left.notify_one();
        }
    }

    const std::size_t cores_ = host_threads();
    std::mutex mutex_;
    std::condition_variable work_arrived_;
    std::vector<ParallelLoop*> loops_;
    std::size_t started_ = 0;
    std::size_t idle_ = 0;
    /// Callers and helpers that are inside a loop.
    std::size_t working_ = 0;
};

}  // namespace

std::size_t host_threads() {
    static const std::size_t count = [] {
        cpu_set_t cores;
        return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<unsigned>(CPU_COUNT(&cores))
                                                               : std::max(std::thread::hardware_concurrency(), 1U);
    }();
    return count;
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
    if (count == 1) work(0);
    if (count <= 1) return;
    // Never destroyed, since its threads run until the process ends.
    static auto* pool = new HostThreadPool;
    // A forked child has none of those threads.
    [[maybe_unused]] static const int watch = pthread_atfork(nullptr, nullptr, [] { pool = new HostThreadPool; });
    ParallelLoop loop{count, work};
    pool->run(loop);
    if (loop.error) std::rethrow_exception(loop.error);
}

}  // namespace pelwave
