#pragma once

#include <pelwave/kernel.hpp>

#include "image/kernel/halvings.hpp"
#include "image/kernel/program_text.hpp"
#include "image/planner/job.hpp"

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

    /// The input of that index among the pictures is halved so many times, 0 or 1, along x and y.
    PixelKernel& halve_input(std::size_t picture, std::array<int, 2> halvings) {
        if (halvings != std::array{0, 0}) halvings_.counts[picture] = halvings;
        return *this;
    }

    /// For reads that cross the rows, as a rotation's do. Work-groups are then tall, so that they share cache lines.
    PixelKernel& read_across_rows() {
        reads_across_rows_ = true;
        return *this;
    }

    /// For a source that `fused_job` has written.
    void fuse(std::vector<Link> links, std::string name) {
        links_ = std::move(links);
        signature_.function = std::move(name);
    }

    /// As Kernel::run.
    void run(const std::vector<Argument>& arguments, const Footprint& footprint = {}) const {
        run_job(device_, job(arguments, footprint));
    }
    [[nodiscard]] Job job(const std::vector<Argument>& arguments, const Footprint& footprint = {}) const;

    /// These put a new picture in the place of the only output.
    [[nodiscard]] Image run_into_new_image(std::vector<Argument> arguments) const;
    [[nodiscard]] Expression defer(std::vector<Argument> arguments) const;

    /// Whether all the names that its source declares are known.
    [[nodiscard]] bool can_share_program() const { return can_share_program_; }

    [[nodiscard]] const Device& device() const { return device_; }
    /// Adapted, and with its reading loops marked.
    [[nodiscard]] const std::string& source() const { return source_; }
    [[nodiscard]] const KernelOptions& options() const { return options_; }
    [[nodiscard]] const Signature& signature() const { return signature_; }
    [[nodiscard]] bool is_built_in() const { return is_built_in_; }
    [[nodiscard]] bool keeps_nans() const { return keeps_nans_; }
    [[nodiscard]] bool reads_across_rows() const { return reads_across_rows_; }
    [[nodiscard]] const std::vector<Link>& links() const { return links_; }

private:
    struct NewOutput {
        std::ptrdiff_t index;
        Shape shape;
        Picture first_input;
    };

    void check_count(std::size_t arguments, bool without_output) const;
    [[nodiscard]] NewOutput new_output(const std::vector<Argument>& arguments) const;

    Device device_;
    std::string source_;
    KernelOptions options_;
    Signature signature_;
    bool is_built_in_ = false;
    bool keeps_nans_ = false;
    bool reads_across_rows_ = false;
    bool can_share_program_ = false;
    Halvings halvings_;
    std::vector<Link> links_;
};

/// A pixel kernel with the arguments that are not pictures.
struct KernelWork {
    PixelKernel kernel;
    std::vector<Argument> others;
};

// For the sources of users.
void check_options(const KernelOptions& options);
void check_has_compiler(const Device& device);
std::string without_byte_order_mark(std::string source);

}  // namespace pelwave::detail
