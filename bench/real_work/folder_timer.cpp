#include "folder_timer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "command.hpp"
#include "report.hpp"
#include "timing.hpp"

namespace real_work {

namespace {

/// An untimed run on so many files fills the kernel cache.
constexpr std::size_t warm_up_files = 16;
/// A job whose runs have taken this long gets no third.
constexpr double patience_seconds = 5;

fs::path numbered(const ScratchFolder& folder, std::size_t index, const std::string& extension) {
    return folder.path() / fmt::format("f{:07}.{}", index, extension);
}

}  // namespace

FolderTimer::FolderTimer(const fs::path& scratch, FolderJob job, const std::vector<Buffer>& variants, std::size_t count)
    : job_(std::move(job)), count_(count), root_(scratch) {
    for (const Buffer& file : variants) largest_input_ = std::max(largest_input_, file.size());
    const auto fill = [&](const ScratchFolder& folder, std::size_t files) {
        for_each_index(files, [&](std::size_t, std::size_t index) {
            write_file(numbered(folder, index, job_.from), variants[variant_of(index, variants.size())]);
        });
    };
    fill(one_, 1);
    fill(few_, std::min(count, warm_up_files));
    fill(all_, count);
}

double FolderTimer::run(const fs::path& command, const ScratchFolder& inputs, std::vector<std::size_t>& sizes,
                        FileCheck& check) const {
    const ScratchFolder outputs(root_.path());
    std::vector<std::string> words{command, job_.verb, inputs.path(), outputs.path(), "--to", job_.to, "--quiet"};
    words.insert(words.end(), job_.flags.begin(), job_.flags.end());
    const double seconds = time_command(words, root_.path() / "log");

    const auto written = static_cast<std::size_t>(std::distance(fs::directory_iterator(outputs.path()), {}));
    require(written == sizes.size(), fmt::format("{} wrote {} files for {}", command.string(), written, sizes.size()));
    std::vector<Buffer> buffers(thread_count);
    for_each_index(sizes.size(), [&](std::size_t thread, std::size_t index) {
        read_file(numbered(outputs, index, job_.to), buffers[thread]);
        check(index, buffers[thread]);
        sizes[index] = buffers[thread].size();
    });
    return seconds;
}

CommandTimes FolderTimer::time(const fs::path& command, std::size_t runs, FileCheck& check) const {
    std::vector<std::size_t> few_sizes(std::min(count_, warm_up_files));
    std::vector<std::size_t> one_size(1);
    std::vector<std::size_t> sizes(count_);
    run(command, few_, few_sizes, check);
    std::vector<double> one;
    std::vector<double> all;
    double spent = 0;
    while (all.size() < runs && (all.size() < 2 || spent < patience_seconds)) {
        one.push_back(run(command, one_, one_size, check));
        all.push_back(run(command, all_, sizes, check));
        spent += all.back();
    }
    return {median(all), median(one), std::ranges::max(one) - std::ranges::min(one), sizes};
}

double FolderTimer::files_alone(const std::vector<std::size_t>& output_sizes) const {
    const ScratchFolder outputs(root_.path());
    // Each thread has its memory in place before the time starts.
    std::vector<Buffer> read(thread_count);
    std::vector<Buffer> written(thread_count);
    for_each_index(thread_count, [&](std::size_t, std::size_t thread) {
        read[thread].assign(largest_input_, 1);
        written[thread].assign(std::ranges::max(output_sizes), 1);
    });
    const Stopwatch watch;
    for_each_index(count_, [&](std::size_t thread, std::size_t index) {
        read_file(numbered(all_, index, job_.from), read[thread]);
        const fs::path temporary = numbered(outputs, index, "part");
        write_file(temporary, std::span(written[thread]).first(output_sizes[index]));
        fs::rename(temporary, numbered(outputs, index, job_.to));
    });
    return watch.seconds();
}

}  // namespace real_work
