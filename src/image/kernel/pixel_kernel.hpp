#pragma once

#include <pelwave/kernel.hpp>

#include "image/kernel/scaled_input.hpp"
#include "image/kernel/signature.hpp"

namespace pelwave::detail {

/// A kernel that is written against accessors: a user's, or one of the library's own operations.
class PixelKernel {
public:
    PixelKernel(Device device, std::string source, KernelOptions options);

    /// From an embedded file. Its reads are not checked.
    static PixelKernel built_in(const Device& device, std::string_view file, KernelOptions options = {});

    /// Makes the NaNs of halves keep their sign and payload on their way through floats, which takes time.
    PixelKernel& keep_nans() {
        keeps_nans_ = true;
        return *this;
    }

    PixelKernel& scale_input(const ScaledInput& input) {
        scaled_input_ = input;
        return *this;
    }

    /// As Kernel::run.
    void run(const std::vector<Argument>& arguments, const Footprint& footprint = {}) const;

    /// Puts a new image in the place of the only output.
    [[nodiscard]] Image run_into_new_image(std::vector<Argument> arguments) const;

    [[nodiscard]] const Device& device() const { return device_; }
    /// With its reading loops marked.
    [[nodiscard]] const std::string& source() const { return source_; }
    [[nodiscard]] const KernelOptions& options() const { return options_; }
    [[nodiscard]] const Signature& signature() const { return signature_; }
    [[nodiscard]] bool is_built_in() const { return is_built_in_; }
    [[nodiscard]] bool keeps_nans() const { return keeps_nans_; }
    [[nodiscard]] const ScaledInput& scaled_input() const { return scaled_input_; }

private:
    void check_count(std::size_t arguments, bool without_output) const;

    Device device_;
    std::string source_;
    KernelOptions options_;
    Signature signature_;
    bool is_built_in_ = false;
    bool keeps_nans_ = false;
    ScaledInput scaled_input_;
};

}  // namespace pelwave::detail
