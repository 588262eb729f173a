#pragma once

#include <condition_variable>
#include <mutex>
#include <shared_mutex>

#include "feed.hpp"

namespace pelwave::cli {

/// A converted frame.
struct Product {
    /// `body` is written from where it lies, which is pinned memory.
    struct File {
        std::string head;
        ByteSpan body{};
    };

    /// One, but for PGX.
    std::vector<File> files;
    /// Goes before the first frame of a file.
    std::string clip_header{};
    std::string picture{};
    std::uint64_t coded_bytes = 0;
    /// Where the frame was decoded again and compared.
    std::optional<double> psnr = std::nullopt;
    std::vector<std::string> input_warnings{};
    std::vector<std::string> output_warnings{};
    /// Keeps a body alive.
    PinnedMemory memory{};
    /// For a frame too large to hold: does the work while it writes the rest of the files, and may add to the product.
    std::function<void(Product&, const std::vector<Sink*>&)> stream = nullptr;
};

/// Writes the products of any thread: side by side as files of their own, or in turn into one file or pipe.
class Writer {
public:
    explicit Writer(const Destination& destination) : destination_(destination) {}

    /// Returns the names of the files that it began. An error of the kind `file` is the output's fault.
    std::vector<std::string> write(const Job& job, Product& product);

    /// Every job must end with this, written or not.
    void end_turn(const Job& job);

    /// Puts a file of joined frames in place. One that lacks frames does not replace an earlier file.
    void finish(std::uint64_t failed_frames);

    /// Lets the files that are being written become whole, removes any other, and begins no more.
    void abandon();

private:
    std::vector<std::string> write_files(const Job& job, Product& product);
    std::vector<std::string> append(const Job& job, Product& product);
    void wait_for_turn(const Job& job);

    const Destination& destination_;
    /// Shared by the threads that have a temporary file in hand.
    std::shared_mutex files_in_use_;
    std::atomic<bool> closed_ = false;

    std::mutex turn_mutex_;
    std::condition_variable turn_ended_;
    std::uint64_t turn_ = 0;
    std::optional<FileSink> clip_file_;
    std::optional<StandardOutput> pipe_;
    std::string first_picture_;
};

}  // namespace pelwave::cli
