#pragma once

#include <algorithm>
#include <cstring>
#include <exception>
#include <vector>

#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmdata/dcerror.h>
#include <dcmtk/dcmdata/dcistrma.h>

#include <pelwave/error.hpp>
#include <pelwave/stream.hpp>

namespace pelwave::detail::dicom {

/// Gives DCMTK the bytes of a source. Its exceptions are kept, since DCMTK expects none.
class SourceProducer final : public DcmProducer {
public:
    SourceProducer(const Source& source, std::uint64_t offset)
        : source_(source), position_(offset), window_(source.memory()) {}

    [[nodiscard]] std::uint64_t position() const { return position_; }

    void throw_if_failed() const {
        if (failure_) std::rethrow_exception(failure_);
    }

    void fail_as_cut_short() {
        failure_ =
            std::make_exception_ptr(Error(ErrorKind::cut_short, "cut short: the file ends within a DICOM element"));
    }

    [[nodiscard]] OFBool good() const override { return !failure_; }
    [[nodiscard]] OFCondition status() const override { return good() ? EC_Normal : EC_InvalidStream; }
    OFBool eos() override { return avail() == 0; }
    offile_off_t avail() override { return good() ? static_cast<offile_off_t>(source_.size() - position_) : 0; }
    void putback(offile_off_t count) override { position_ -= count; }

    offile_off_t skip(offile_off_t count) override {
        count = std::min(count, avail());
        position_ += count;
        return count;
    }

    offile_off_t read(void* target, offile_off_t count) override {
        count = std::min(count, avail());
        try {
            check_depth();
            if (count > 0) copy_to({static_cast<std::uint8_t*>(target), static_cast<std::size_t>(count)});
        } catch (...) {
            failure_ = std::current_exception();
        }
        return skip(count);
    }

private:
    /// DCMTK recurses for each sequence within a sequence, without a limit.
    void check_depth() const {
        constexpr std::uintptr_t most_stack_bytes = 128 << 10;
        if (stack_start_ - reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) > most_stack_bytes)
            throw Error(ErrorKind::limit, "the DICOM sequences lie too deep within each other");
    }

    void copy_to(std::span<std::uint8_t> target) {
        constexpr std::size_t window_bytes = 16 << 10;
        if (position_ < window_start_ || position_ + target.size() > window_start_ + window_.size()) {
            if (target.size() > window_bytes) return source_.read(position_, target);
            buffer_.resize(std::min<std::uint64_t>(window_bytes, source_.size() - position_));
            source_.read(position_, buffer_);
            window_ = buffer_;
            window_start_ = position_;
        }
        std::memcpy(target.data(), &window_[position_ - window_start_], target.size());
    }

    const Source& source_;
    std::uint64_t position_;
    ByteSpan window_;
    std::uint64_t window_start_ = 0;
    std::vector<std::uint8_t> buffer_;
    std::exception_ptr failure_;
    // With room for the frames of its owner.
    std::uintptr_t stack_start_ = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) + (16 << 10);
};

class SourceStream final : public DcmInputStream {
public:
    SourceStream(const Source& source, std::uint64_t offset) : DcmInputStream(&producer), producer(source, offset) {}

    /// DCMTK asks for this only before a value longer than `longest_value`. Failing keeps it from allocating that much.
    [[nodiscard]] DcmInputStreamFactory* newFactory() const override {
        producer.fail_as_cut_short();
        return nullptr;
    }

    mutable SourceProducer producer;
};

}  // namespace pelwave::detail::dicom
