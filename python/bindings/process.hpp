#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include <pelwave/opencl_loader.hpp>

#include "gil.hpp"

// A driver's threads and locks do not survive a fork, so a forked child must never call one that its parent started.
namespace pelwave::python {

struct ForkError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Counts the forks that this process comes from.
int fork_depth();

[[noreturn]] void refuse_inherited_driver();

/// For any thread. The next call that ends gives it to Python.
void keep_device_warning(const std::string& warning);
void issue_device_warnings();

/// Does work that may call the driver, while other Python threads run.
template <typename Work>
auto on_device(Work&& work) {
    const auto run = [&] {
        const WithoutGil release;
        return work();
    };
    if constexpr (std::is_void_v<decltype(work())>) {
        run();
        issue_device_warnings();
    } else {
        auto result = run();
        issue_device_warnings();
        return result;
    }
}

/// A value of the library that Python owns. A forked child never destroys it, since its threads are gone, and cannot
/// use it if OpenCL had started.
template <typename Value>
class Held {
public:
    explicit Held(Value value) : value_(new Value(std::move(value)), Release{fork_depth()}) {}

    Value& operator*() const {
        if (is_lost()) refuse_inherited_driver();
        return *value_;
    }
    Value* operator->() const { return &**this; }

    [[nodiscard]] bool is_lost() const { return value_.get_deleter().is_inherited() && opencl::is_inherited(); }

private:
    struct Release {
        int depth;

        [[nodiscard]] bool is_inherited() const { return depth != fork_depth(); }
        void operator()(Value* value) const {
            if (!is_inherited() && !is_exiting_under_work()) delete value;
        }
    };

    std::unique_ptr<Value, Release> value_;
};

}  // namespace pelwave::python
