#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "corpus.hpp"

namespace real_work {

/// Checks files that should each hold one of a few pictures. Bytes that have passed once are only compared after that,
/// so thousands of files take little time. Thread-safe.
class FileCheck {
public:
    /// `verify` throws if the bytes are wrong for the variant.
    using Verify = std::function<void(std::size_t variant, pelwave::ByteSpan bytes)>;

    FileCheck(std::size_t variants, Verify verify) : verify_(std::move(verify)), passed_(variants) {}

    void operator()(std::size_t index, pelwave::ByteSpan bytes);

    /// Drops the bytes that have passed. No check may be running.
    void forget() { passed_.assign(passed_.size(), nullptr); }

private:
    Verify verify_;
    std::mutex mutex_;
    std::vector<std::shared_ptr<const Buffer>> passed_;
};

/// For picture files that hold exactly these samples.
FileCheck picture_check(const std::vector<pelwave::HostImage>& pictures);

/// For JPEG 2000 files of this coder that decode to exactly these samples.
FileCheck lossless_check(const pelwave::Device& device, const std::vector<pelwave::HostImage>& pictures,
                         pelwave::BlockCoder coder);

/// For encodings of the pictures. Lossy ones may differ from a lone call's, but hardly in size or PSNR.
FileCheck encoding_check(const pelwave::Device& device, const std::vector<pelwave::HostImage>& pictures,
                         const pelwave::EncodeOptions& encoding);

}  // namespace real_work
