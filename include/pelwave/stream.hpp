#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include <pelwave/export.hpp>

namespace pelwave {

using ByteSpan = std::span<const std::uint8_t>;

inline ByteSpan as_byte_span(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// Bytes that can be read at any place.
class PELWAVE_API Source {
public:
    virtual ~Source() = default;

    [[nodiscard]] virtual std::uint64_t size() const = 0;

    /// Fills `target` from `offset` on, or throws. Callers stay within `size()`.
    virtual void read(std::uint64_t offset, std::span<std::uint8_t> target) const = 0;

    /// All the bytes if they lie in memory, which spares every copy; else nothing.
    [[nodiscard]] virtual ByteSpan memory() const { return {}; }

    /// Whether reads are quick, and any threads may make them at once, as with a local file. The codec then reads
    /// straight into pinned memory.
    [[nodiscard]] virtual bool is_local() const { return !memory().empty(); }
};

/// For a call that shares its source, where that is sure to outlive the result.
inline std::shared_ptr<const Source> borrowed(const Source& source) {
    return {std::shared_ptr<void>(), &source};
}

/// Bytes that somebody else owns.
class PELWAVE_API MemorySource final : public Source {
public:
    explicit MemorySource(ByteSpan bytes) : bytes_(bytes) {}

    [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override;
    [[nodiscard]] ByteSpan memory() const override { return bytes_; }

private:
    ByteSpan bytes_;
};

/// A regular file. Several threads may read at once.
class PELWAVE_API FileSource final : public Source {
public:
    explicit FileSource(const std::filesystem::path& path);
    FileSource(const FileSource&) = delete;
    FileSource& operator=(const FileSource&) = delete;
    ~FileSource() override;

    [[nodiscard]] std::uint64_t size() const override { return size_; }
    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override;
    [[nodiscard]] bool is_local() const override { return true; }

private:
    std::uint64_t size_;
    int descriptor_;
};

/// Gives the bytes of a file or a pipe in order. The name "-" stands for standard input.
class PELWAVE_API InputStream {
public:
    explicit InputStream(const std::filesystem::path& path);
    /// After a stop request, a wait for a pipe ends with `ErrorKind::cancelled`.
    InputStream(const std::filesystem::path& path, std::stop_token stop);
    InputStream(const InputStream&) = delete;
    InputStream& operator=(const InputStream&) = delete;
    ~InputStream();

    /// These return how many bytes there were, which is fewer only at the end.
    std::size_t read(std::span<std::uint8_t> target);
    std::uint64_t skip(std::uint64_t count);

    /// How many of the next `count` bytes exist. Those of a pipe are held in memory until they are taken.
    std::uint64_t available(std::uint64_t count);

    /// Up to `count` bytes that lie `ahead` of the position, which does not move.
    std::string peek(std::size_t count, std::uint64_t ahead = 0);
    /// The same as a big-endian number, or 0 if the stream ends first.
    std::uint64_t peek_number(std::size_t count, std::uint64_t ahead);

    [[nodiscard]] std::uint64_t position() const { return position_; }

    /// For a regular file, so that threads can read what was skipped; else null.
    [[nodiscard]] const std::shared_ptr<const FileSource>& file() const { return file_; }

private:
    std::size_t read_pipe(std::span<std::uint8_t> target);

    std::shared_ptr<const FileSource> file_;
    /// The first bytes of a file, where many peeks fall.
    std::string head_;
    std::stop_token stop_;
    int pipe_ = -1;
    bool pipe_ended_ = false;
    std::vector<std::uint8_t> ahead_;
    std::uint64_t position_ = 0;
};

/// Takes bytes in order.
class PELWAVE_API Sink {
public:
    virtual ~Sink() = default;

    virtual void write(ByteSpan bytes) = 0;

    /// Changes bytes that were written. Only a sink that says it can takes this.
    [[nodiscard]] virtual bool can_overwrite() const { return false; }
    virtual void overwrite(std::uint64_t offset, ByteSpan bytes);
};

/// Unbuffered.
class PELWAVE_API StandardOutput final : public Sink {
public:
    StandardOutput();
    /// After a stop request, a wait for a pipe's reader ends with `ErrorKind::cancelled`.
    explicit StandardOutput(std::stop_token stop);

    void write(ByteSpan bytes) override;

private:
    std::stop_token stop_;
    /// The pipe, opened again so that it does not block; or null.
    std::shared_ptr<const int> pipe_;
};

/// Writes under a temporary name. `commit()` puts the file in place; without it an earlier file stays as it was.
class PELWAVE_API FileSink final : public Sink {
public:
    explicit FileSink(const std::filesystem::path& path);
    /// `is_new` promises that nothing has that name, which spares looking: threads that fill one folder wait for each
    /// other there.
    FileSink(const std::filesystem::path& path, bool is_new);
    FileSink(const FileSink&) = delete;
    FileSink& operator=(const FileSink&) = delete;
    ~FileSink() override;

    void write(ByteSpan bytes) override;
    [[nodiscard]] bool can_overwrite() const override { return true; }
    void overwrite(std::uint64_t offset, ByteSpan bytes) override;

    /// Ends the writing early, for when many files wait to be put in place together.
    void close();
    void commit();

    /// What the user should know of putting it in place.
    [[nodiscard]] std::vector<std::string> warnings() const;

private:
    std::filesystem::path path_;
    std::filesystem::path temporary_;
    int descriptor_;
    bool is_protected_ = false;
};

/// For a program that is about to end, as on a signal: removes the temporary file of every `FileSink`, and lets no
/// other be made. It is thread-safe, but not for a signal handler.
PELWAVE_API void remove_temporary_files();

}  // namespace pelwave
