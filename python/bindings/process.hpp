#pragma once

#include <memory>
#include <stdexcept>
#include <utility>

#include <nanobind/nanobind.h>

// A driver's threads and locks do not survive a fork, so a forked child must never call one that its parent started.
namespace pelwave::python {

namespace nb = nanobind;

struct ForkError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

bool has_inherited_driver();

/// Throws a ForkError where the driver is inherited.
void claim_driver();

/// Does work that may call the driver, while other Python threads run.
template <typename Work>
auto on_device(Work&& work) {
    claim_driver();
    const nb::gil_scoped_release release;
    return work();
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
            if (!has_inherited_driver()) delete value;
        }
    };

    std::unique_ptr<Value, Release> value_;
};

}  // namespace pelwave::python
