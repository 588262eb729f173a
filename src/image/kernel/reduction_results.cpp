#include "image/kernel/reduction_results.hpp"

#include <bit>
#include <cmath>

#include "device/device_state.hpp"
#include "image/kernel/access.h"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

__extension__ using Int128 = __int128;

/// How a limb fell into parts depends on the order of the work, so they are joined before anything is rounded.
double sum_of(const std::int64_t* counters) {
    const auto limb = [&](int index) {
        Int128 total = 0;
        for (int part = 0; part < limb_parts; ++part) {
            total += counters[index * limb_parts + part] * (Int128{1} << part * limb_part_bits);
        }
        return static_cast<long double>(total);
    };
    if (limb(nan_limb) != 0) return std::nan("");
    long double sum = limb(whole_limb);
    for (int index = whole_limb - 1; index >= 0; --index) sum += std::ldexp(limb(index), 16 * index - 150);
    if (limb(plus_infinity_limb) != 0) sum += HUGE_VAL;
    if (limb(minus_infinity_limb) != 0) sum -= HUGE_VAL;
    return static_cast<double>(sum);
}

ValueRange range_of(Role role, std::uint32_t inverted_least, std::uint32_t greatest) {
    if (inverted_least == 0 && greatest == 0) return {HUGE_VAL, -HUGE_VAL};
    const auto value_of = [&](std::uint32_t key) -> double {
        constexpr std::uint32_t sign = 0x80000000;
        if (role == Role::int_range) return static_cast<std::int32_t>(key ^ sign);
        return std::bit_cast<float>((key & sign) != 0 ? key ^ sign : ~key);
    };
    return {value_of(~inverted_least), value_of(greatest)};
}

template <typename Result>
Result* result_in(const Argument& argument, const Parameter& parameter, const char* type) {
    Result* const* result = std::get_if<Result*>(&argument.value());
    if (result == nullptr) fail(ErrorKind::argument, "the parameter {} takes {}", parameter.name, type);
    return *result;
}

}  // namespace

void ReductionResults::add(const Parameter& parameter, const Argument& result, int plane_groups) {
    Reduction reduction{parameter.role, {}, counters_, range_counters, static_cast<std::size_t>(plane_groups)};
    if (parameter.role == Role::counts) {
        reduction.result = result_in<Counts>(result, parameter, "Counts");
        reduction.counters_in_group = std::get<Counts*>(reduction.result)->values.size();
        reduction.groups = 1;
    } else if (parameter.role == Role::sum) {
        reduction.result = result_in<Sums>(result, parameter, "Sums");
        std::get<Sums*>(reduction.result)->values.resize(4 * reduction.groups);
        reduction.counters_in_group = sum_counters;
    } else {
        reduction.result = result_in<Ranges>(result, parameter, "Ranges");
        std::get<Ranges*>(reduction.result)->values.resize(4 * reduction.groups);
    }
    counters_ += reduction.counters_in_group * reduction.groups;
    constexpr std::size_t most_counters = std::size_t{1} << 30;
    if (counters_ > most_counters) fail(ErrorKind::limit, "a kernel has at most {} bins", most_counters);
    reductions_.push_back(reduction);
}

void ReductionResults::allocate(DeviceState& device) {
    buffer_ = device.allocate(counters_ * sizeof(std::int64_t));
}

void ReductionResults::begin(Queue& queue) {
    if (!has_begun_) queue.zero("clear results", buffer_, counters_ * sizeof(std::int64_t));
    has_begun_ = true;
}

KernelArgument ReductionResults::argument() const {
    return has_begun_ ? KernelArgument(buffer_) : KernelArgument(nullptr, sizeof(cl_mem));
}

std::vector<cl_uint2> ReductionResults::places(int plane_group) const {
    std::vector<cl_uint2> all(reductions_.size());
    for (std::size_t index = 0; index < all.size(); ++index) {
        const Reduction& reduction = reductions_[index];
        all[index].s[0] =
            static_cast<cl_uint>(reduction.first + plane_group % reduction.groups * reduction.counters_in_group);
        all[index].s[1] = static_cast<cl_uint>(reduction.counters_in_group);
    }
    return all;
}

bool ReductionResults::deliver(Queue& queue) const {
    std::vector<std::int64_t> all(counters_);
    queue.finish_after(
        [&] { queue.read("read results", buffer_, all.data(), Rows::run(std::span(all).size_bytes())); });
    for (const Reduction& reduction : reductions_) {
        const std::int64_t* counters = all.data() + reduction.first;
        if (Counts* const* counts = std::get_if<Counts*>(&reduction.result)) {
            (*counts)->values.assign(counters, counters + reduction.counters_in_group);
            continue;
        }
        for (std::size_t index = 0; index < 4 * reduction.groups; ++index) {
            if (reduction.role == Role::sum) {
                std::get<Sums*>(reduction.result)->values[index] = sum_of(counters + index * sum_limbs * limb_parts);
            } else {
                const std::int64_t* keys = counters + index / 4 * range_counters + index % 4;
                std::get<Ranges*>(reduction.result)->values[index] = range_of(reduction.role, keys[0], keys[4]);
            }
        }
    }
    return all[0] == 0;
}

}  // namespace pelwave::detail
