#pragma once

#include <filesystem>
#include <memory>

#include <pelwave/error.hpp>
#include <pelwave/stream.hpp>

namespace pelwave::detail {

/// A range of another source.
class SourcePart final : public Source {
public:
    SourcePart(std::shared_ptr<const Source> whole, std::uint64_t start, std::uint64_t size)
        : whole_(std::move(whole)), start_(start), size_(size) {}

    [[nodiscard]] std::uint64_t size() const override { return size_; }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        whole_->read(start_ + offset, target);
    }
    [[nodiscard]] ByteSpan memory() const override {
        return whole_->memory().empty() ? ByteSpan() : whole_->memory().subspan(start_, size_);
    }
    [[nodiscard]] bool is_local() const override { return whole_->is_local(); }

private:
    std::shared_ptr<const Source> whole_;
    std::uint64_t start_;
    std::uint64_t size_;
};

/// Bytes in memory of its own, which are unset at first.
class OwnedSource final : public Source {
public:
    explicit OwnedSource(std::size_t size)
        : bytes_(std::make_unique_for_overwrite<std::uint8_t[]>(size)), size_(size) {}
    explicit OwnedSource(const Source& original) : OwnedSource(original.size()) { original.read(0, bytes()); }

    [[nodiscard]] std::span<std::uint8_t> bytes() const { return {bytes_.get(), size_}; }

    [[nodiscard]] std::uint64_t size() const override { return size_; }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        MemorySource(bytes()).read(offset, target);
    }
    [[nodiscard]] ByteSpan memory() const override { return bytes(); }

private:
    std::unique_ptr<std::uint8_t[]> bytes_;
    std::size_t size_;
};

/// Opens its file for each read, since a process may hold only about a thousand open.
class ClosedFile final : public Source {
public:
    ClosedFile(std::filesystem::path path, std::uint64_t size) : path_(std::move(path)), size_(size) {}

    [[nodiscard]] std::uint64_t size() const override { return size_; }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        const FileSource file(path_);
        if (file.size() != size_) throw Error(ErrorKind::corrupt, "the file changed while it was being read");
        file.read(offset, target);
    }
    [[nodiscard]] bool is_local() const override { return true; }

private:
    std::filesystem::path path_;
    std::uint64_t size_;
};

}  // namespace pelwave::detail
