#pragma once

#include "image/kernel/access.h"
#include "image/kernel/kernel_call.hpp"

namespace pelwave::detail {

/// What one launch of a pixel kernel needs for its windows: how they are reached, and the program that does so.
class Variant {
public:
    Variant(const PixelKernel& kernel, const CallOptions& options, bool specialised, const Region& region,
            std::span<const Window> windows);

    /// The pixels that one work-item takes. A specialised kernel does only whole runs.
    [[nodiscard]] int run() const { return run_; }
    [[nodiscard]] int run_rows() const { return run_rows_; }
    [[nodiscard]] bool is_specialised() const { return specialised_; }
    [[nodiscard]] const std::vector<PixelAccess>& accesses() const { return accesses_; }
    [[nodiscard]] KernelName name() const { return {program_, "run_pixels"}; }

private:
    [[nodiscard]] const Program* build() const;
    void choose_run(const CallOptions& options, const Region& region, std::span<const Window> windows);
    void define_picture(std::size_t index, const Window& window, const Region& region);
    void define_link(const Link& link);
    void define_format(const std::string& picture, const PixelAccess& access);
    void define(std::string_view name, std::int64_t value);

    const PixelKernel& kernel_;
    const Halvings& halvings_;
    bool specialised_;
    bool has_footprint_;
    std::vector<const Parameter*> pictures_;
    int run_ = 1;
    int run_rows_ = 1;
    bool windowed_ = false;
    std::vector<PixelAccess> accesses_;
    std::string definitions_;
    const Program* program_ = nullptr;
};

}  // namespace pelwave::detail
