#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "gil.hpp"

// A driver's threads and locks do not survive a fork, so a forked child must never call one that its parent started.
namespace pelwave::python {

struct ForkError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

bool has_inherited_driver();

/// Throws a ForkError where the driver is inherited.
void claim_driver();

/// For any thread. The next call that ends gives it to Python.
void keep_device_warning(const std::string& warning);
void issue_device_warnings();

/// Does work that may call the driver, while other Python threads run.
template <typename Work>
auto on_device(Work&& work) {
    claim_driver();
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

/// A value of the library that Python owns. A forked child can neither use it nor destroy it.
template <typename Value>
class Held {
public:
    explicit Held(Value value) : value_(new Value(std::move(value))) {}

    Value& operator*() const {
        claim_driver();
        return *value_;
    }
    Value* operator->() const { return &**this; }

private:
    struct Release {
        void operator()(Value* value) const {
            if (!has_inherited_driver() && !is_exiting_under_work()) delete value;
        }
    };

    std::unique_ptr<Value, Release> value_;
};

}  // namespace pelwave::python
