#include "checks.hpp"

#include <cstring>

#include <fmt/core.h>

#include "report.hpp"

namespace real_work {

using namespace pelwave;

namespace {

constexpr double psnr_tolerance_db = 0.2;
constexpr double size_tolerance = 1.02;

HostImage decode_as(const Device& device, ByteSpan bytes, BlockCoder coder) {
    require(inspect(MemorySource(bytes)).coder == coder, "it has the wrong block coder");
    return download(Decoder(device).decode(bytes));
}

}  // namespace

void FileCheck::operator()(std::size_t index, ByteSpan bytes) {
    const std::size_t variant = variant_of(index, passed_.size());
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const Buffer> passed = passed_[variant];
    // The other threads wait for a variant's first file, or they would all decode it.
    if (passed) lock.unlock();
    if (passed && passed->size() == bytes.size() && std::memcmp(passed->data(), bytes.data(), bytes.size()) == 0)
        return;
    try {
        verify_(variant, bytes);
    } catch (const std::exception& error) {
        throw std::runtime_error(fmt::format("result {} is wrong: {}", index, error.what()));
    }
    if (!passed) passed_[variant] = std::make_shared<Buffer>(bytes.begin(), bytes.end());
}

FileCheck picture_check(const std::vector<HostImage>& pictures) {
    return {pictures.size(), [=](std::size_t variant, ByteSpan bytes) {
                const HostImage found = read_picture(MemorySource(bytes)).pixels;
                require(same_samples(found.view(), pictures[variant].view()), "its samples differ");
            }};
}

FileCheck lossless_check(const Device& device, const std::vector<HostImage>& pictures, BlockCoder coder) {
    return {pictures.size(), [=](std::size_t variant, ByteSpan bytes) {
                const HostImage found = decode_as(device, bytes, coder);
                require(same_samples(found.view(), pictures[variant].view()), "it decodes to other samples");
            }};
}

FileCheck encoding_check(const Device& device, const std::vector<HostImage>& pictures, const EncodeOptions& encoding) {
    if (!encoding.step && !has_rate_control(encoding)) return lossless_check(device, pictures, encoding.coder);
    std::vector<double> least_psnr;
    std::vector<double> most_bytes;
    for (const HostImage& picture : pictures) {
        const Codestream lone = Encoder(device, encoding).encode(picture.view());
        const HostImage decoded = decode_as(device, lone.bytes(), encoding.coder);
        least_psnr.push_back(psnr(decoded.view(), picture.view()) - psnr_tolerance_db);
        most_bytes.push_back(size_tolerance * static_cast<double>(lone.size()));
    }
    return {pictures.size(), [=](std::size_t variant, ByteSpan bytes) {
                const double found = psnr(decode_as(device, bytes, encoding.coder).view(), pictures[variant].view());
                require(found >= least_psnr[variant],
                        fmt::format("it has {:.2f} dB, and not {:.2f}", found, least_psnr[variant]));
                require(static_cast<double>(bytes.size()) <= most_bytes[variant], "it is larger than a lone call's");
            }};
}

}  // namespace real_work
