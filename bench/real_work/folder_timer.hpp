#pragma once

#include "checks.hpp"
#include "disk.hpp"

namespace real_work {

/// A run of the command from one folder to another.
struct FolderJob {
    std::string verb;
    /// Extensions, without their dots.
    std::string from;
    std::string to;
    std::vector<std::string> flags{};
};

struct CommandTimes {
    /// Medians, for the whole folder and for a folder of one file.
    double all = 0;
    double one = 0;
    /// From the fastest to the slowest run on one file.
    double one_spread = 0;
    std::vector<std::size_t> output_sizes;
};

/// Holds a job's input files, and times work on them.
class FolderTimer {
public:
    FolderTimer(const fs::path& scratch, FolderJob job, const std::vector<Buffer>& variants, std::size_t count);

    /// Every output of every run is checked.
    [[nodiscard]] CommandTimes time(const fs::path& command, std::size_t runs, FileCheck& check) const;

    /// The seconds that threads take to read the inputs, and to write and rename files of these sizes.
    [[nodiscard]] double files_alone(const std::vector<std::size_t>& output_sizes) const;

private:
    /// `sizes` has an entry for each input, and gets those of the outputs.
    double run(const fs::path& command, const ScratchFolder& inputs, std::vector<std::size_t>& sizes,
               FileCheck& check) const;

    FolderJob job_;
    std::size_t count_;
    std::size_t largest_input_ = 0;
    ScratchFolder root_;
    ScratchFolder one_{root_.path()};
    ScratchFolder few_{root_.path()};
    ScratchFolder all_{root_.path()};
};

}  // namespace real_work
