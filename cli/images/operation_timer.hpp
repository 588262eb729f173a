#pragma once

#include <functional>

#include "../commands.hpp"

namespace pelwave::cli {

/// How long one run of some work took, and the least that the memory or the link would allow.
struct OperationTime {
    std::string name;
    double seconds;
    double least_seconds;
};

/// Times work against the device's own limits, which it measures first.
class OperationTimer {
public:
    OperationTimer(Device device, Extent size, double seconds);

    [[nodiscard]] const Device& device() const { return device_; }
    [[nodiscard]] const Extent& size() const { return size_; }
    [[nodiscard]] const std::vector<OperationTime>& times() const { return times_; }
    /// Bytes read and written in a second, by the faster of the driver's copy and the library's.
    [[nodiscard]] double copy_speed() const { return copy_speed_; }

    /// Of the timer's size, with values that vary all over the format's range.
    [[nodiscard]] Image picture(const Format& format) const;

    /// Against a copy that reads and writes `bytes` in all.
    void time_on_device(std::string name, double bytes, const std::function<void()>& work);
    void time_streamed(std::string name, double bytes_up, double bytes_down, const std::function<void()>& work);

private:
    [[nodiscard]] double seconds_of(const std::function<void()>& work) const;
    void measure_copy();
    void measure_transfers();

    Device device_;
    Extent size_;
    double seconds_;
    double copy_speed_ = 0;
    double up_speed_ = 0;
    double down_speed_ = 0;
    double both_ways_speed_ = 0;
    std::vector<OperationTime> times_;
};

}  // namespace pelwave::cli
