#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <initializer_list>
#include <map>
#include <mutex>
#include <vector>

#include "device/memory_pool.hpp"
#include "device/programs.hpp"
#include "device/watchdog.hpp"

namespace pelwave::detail {

/// A buffer, a number or a struct for a kernel. It refers to its value, and so is only for a launch's own list.
class KernelArgument {
public:
    // Implicit, so that a launch lists its arguments plainly.
    KernelArgument(const Buffer& buffer) : buffer_(buffer.get()) {}
    template <typename Value>
    requires std::is_trivially_copyable_v<Value> KernelArgument(const Value& value)
        : value_(&value), size_(sizeof value) {}
    KernelArgument(const void* value, std::size_t size) : value_(value), size_(size) {}

    void set(cl_kernel kernel, cl_uint index) const;
    /// Where a kernel of the host device finds it.
    [[nodiscard]] const void* address() const;

private:
    const Allocation* buffer_ = nullptr;
    const void* value_ = nullptr;
    std::size_t size_ = 0;
};

/// Work-groups that are larger than a team, and whose kernel requires no size, are halved until the driver takes them.
/// Such a kernel must go by its global ids.
struct Launch {
    Extent groups;
    Extent group_size;
    std::uint64_t group_cycles = 0;

    Launch(Extent group_counts, Extent size) : groups(group_counts), group_size(size) {}
    Launch(std::size_t group_count, std::size_t size) : groups{group_count}, group_size{size} {}

    /// At least so many work-items, for kernels whose items work alone.
    static Launch covering(std::size_t items) { return {(items + 63) / 64, 64}; }

    /// States about what a work-group costs, so that a watchdog may have the launch cut along x. The kernel must find
    /// its work by `team_index()` or `get_global_id(0)`, which count on through the parts.
    [[nodiscard]] Launch costing(std::uint64_t cycles_of_group) const {
        Launch launch = *this;
        launch.group_cycles = cycles_of_group;
        return launch;
    }
};

/// Rows that a transfer moves, and their places on the two sides, in bytes.
struct Rows {
    std::size_t row_bytes;
    std::size_t count;
    std::size_t device_offset;
    std::size_t device_pitch;
    std::size_t host_pitch;

    static Rows run(std::size_t bytes, std::size_t device_offset = 0) {
        return {bytes, 1, device_offset, bytes, bytes};
    }
    [[nodiscard]] std::size_t bytes() const { return row_bytes * count; }
    /// For rows that are not empty.
    [[nodiscard]] std::size_t device_end() const { return device_offset + (count - 1) * device_pitch + row_bytes; }
    [[nodiscard]] bool contiguous() const {
        return count == 1 || (device_pitch == row_bytes && host_pitch == row_bytes);
    }
};

/// Keeps the launches of one kernel from overlapping, across a device's queues. PoCL up to 5 miscounts the users of a
/// kernel's code, and aborts, if a launch is larger than all before it while one of those still runs.
struct LaunchOrder {
    std::mutex mutex;
    std::map<std::pair<const Program*, std::string>, OwnedEvent> last_launches;
};

/// What the queues of a device share.
struct QueueFamily {
    cl_device_id device;
    Watchdog watchdog;
    /// Null unless the driver needs it.
    std::unique_ptr<LaunchOrder> order;
    /// Raised when the driver finds no memory for a command.
    std::atomic<bool> ran_out_of_memory = false;
};

/// An in-order queue. Nothing waits but `finish`, so host memory in a transfer must last until then.
/// The host device has no OpenCL queue, and does each command at once.
/// Every command belongs to a named stage; a queue that was made with profiling times them.
class Queue {
public:
    /// The main queue holds the work of any caller, and a side queue that of its one owner.
    enum class Use { main, side, timed_side };

    Queue(OwnedQueue queue, Use use, QueueFamily& family)
        : queue_(std::move(queue)), is_main_(use == Use::main), timed_(use == Use::timed_side), family_(family) {}

    [[nodiscard]] cl_command_queue get() const { return queue_.get(); }

    void launch(std::string_view stage, const KernelName& kernel, Launch size,
                std::span<const KernelArgument> arguments);
    void launch(std::string_view stage, const KernelName& kernel, Launch size,
                std::initializer_list<KernelArgument> arguments) {
        launch(stage, kernel, size, std::span(arguments));
    }
    /// What is left of the kernel's local memory after optimisation.
    std::uint64_t local_bytes(const KernelName& kernel);
    /// The most work-items that the driver allows a work-group of this kernel.
    std::size_t largest_group(const KernelName& kernel);
    [[nodiscard]] const Watchdog& watchdog() const { return family_.watchdog; }
    void zero(std::string_view stage, const Buffer& target, std::size_t bytes);
    void copy(std::string_view stage, const Buffer& source, const Buffer& target, std::size_t bytes);
    void write(std::string_view stage, const void* source, const Buffer& target, const Rows& rows);
    void read(std::string_view stage, const Buffer& source, void* target, const Rows& rows);

    /// Starts what was queued, and returns the event of its end, which another queue can wait for.
    /// It is null on the host device.
    OwnedEvent mark();
    void wait_for(const OwnedEvent& event);

    /// Starts what was queued, for when the host has work of its own to do meanwhile.
    void flush();
    void finish();

    /// For error paths: waits until no command can touch host memory any more.
    // NOLINTNEXTLINE(bugprone-exception-escape): the loader that gave the queue has clFinish.
    void drain() noexcept {
        if (queue_) clFinish(get());
    }

    /// Runs `enqueue` and waits for the queue, after an error too.
    template <typename Enqueue>
    void finish_after(Enqueue&& enqueue) {
        try {
            enqueue();
        } catch (...) {
            drain();
            throw;
        }
        finish();
    }

    /// Runs `work` on the host, as a stage.
    template <typename Work>
    void on_host(std::string_view stage, Work&& work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        if (timed_) records_.push_back({stage, nullptr, taken.count()});
    }

    /// The stages since the last call, in order of first use. The queue must have finished.
    std::vector<StageTime> take_times();

private:
    struct Record {
        std::string_view stage;
        OwnedEvent event;
        double host_seconds;
    };

    struct Instance {
        OwnedKernel kernel;
        std::size_t largest_group;
        bool requires_size;
    };

    void launch_on_host(std::string_view stage, const KernelName& kernel, const Launch& size,
                        std::span<const KernelArgument> arguments);

    /// Under `launch_mutex_`.
    const Instance& instance_of(const KernelName& kernel);
    cl_int enqueue_part(const KernelName& name, cl_kernel kernel, std::size_t first_item, const Extent& items,
                        const Extent& group, cl_event* event);

    /// For work that can be done again in smaller pieces.
    void check_repeatable(cl_int status, std::string_view action);

    template <typename Enqueue>
    void enqueue(std::string_view stage, Enqueue&& command);

    void note_work() {
        if (!is_main_) is_known_idle_ = false;
    }

    OwnedQueue queue_;
    bool is_main_;
    bool timed_;
    /// Never for the main queue, which has commands of others.
    bool is_known_idle_ = false;
    QueueFamily& family_;
    std::mutex launch_mutex_;
    std::map<KernelName, Instance> kernels_;
    std::vector<Record> records_;
};

/// The median time of each stage over a few runs of `work` in a timed queue, after one that warms it up.
std::vector<StageTime> profile_stages(Queue& queue, const std::function<void()>& work);

}  // namespace pelwave::detail
