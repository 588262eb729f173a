#include "openjp2/planes.hpp"

#include <fcntl.h>
#include <openjpeg.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "support/fail.hpp"

namespace pelwave::openjp2 {

namespace {

template <typename Visit>
void visit_type(PelwaveSampleType type, Visit visit) {
    switch (type) {
        case PELWAVE_U8: return visit(std::uint8_t{});
        case PELWAVE_I8: return visit(std::int8_t{});
        case PELWAVE_U16: return visit(std::uint16_t{});
        case PELWAVE_I16: return visit(std::int16_t{});
        default: return visit(std::int32_t{});
    }
}

std::size_t sample_bytes(PelwaveSampleType type) {
    return type <= PELWAVE_I8 ? 1 : type <= PELWAVE_I16 ? 2 : 4;
}

std::byte* sample_at(const Plane& plane, std::int64_t x, std::int64_t y) {
    return plane.data +
           ((y - plane.area.y0) * plane.area.width() + x - plane.area.x0) * sample_bytes(plane.channel.type);
}

/// A tile's planes follow each other without padding, so their samples need not be aligned.
template <typename From, typename To>
bool copy_row(const std::byte* __restrict from, std::byte* __restrict to, std::int64_t count, std::int32_t least,
              std::int32_t most) {
    std::int32_t changed = 0;
    for (std::int64_t x = 0; x < count; ++x) {
        From sample{};
        std::memcpy(&sample, from + x * sizeof sample, sizeof sample);
        const std::int32_t clamped = std::min(std::max(std::int32_t{+sample}, least), most);
        changed |= clamped ^ +sample;
        const auto result = static_cast<To>(clamped);
        std::memcpy(to + x * sizeof result, &result, sizeof result);
    }
    return changed != 0;
}

template <bool Clamps>
bool copy_overlap(const Plane& from, const Plane& to) {
    const Rect both = from.area.intersect(to.area);
    if (both.empty()) return false;
    const std::int64_t range = std::int64_t{1} << to.channel.bits;
    const std::int64_t least = is_signed(to.channel.type) ? -range / 2 : 0;
    bool has_clamped = false;
    visit_type(from.channel.type, [&]<typename From>(From) {
        visit_type(to.channel.type, [&]<typename To>(To) {
            for (std::int64_t y = both.y0; y < both.y1; ++y) {
                has_clamped |= copy_row<From, To>(sample_at(from, both.x0, y), sample_at(to, both.x0, y), both.width(),
                                                  Clamps ? least : INT32_MIN, Clamps ? least + range - 1 : INT32_MAX);
            }
        });
    });
    return has_clamped;
}

std::shared_ptr<void> mapped_temporary_file(std::size_t bytes) {
    const char* const chosen = std::getenv("TMPDIR");
    const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
    std::string name = folder + "/pelwave-XXXXXX";
    const int file = mkostemp(name.data(), O_CLOEXEC);
    int error = file < 0 ? errno : 0;
    void* memory = MAP_FAILED;
    if (file >= 0) {
        unlink(name.c_str());
        // Otherwise a full disk would end the program with SIGBUS.
        error = posix_fallocate(file, 0, static_cast<off_t>(bytes));
        if (error == 0) memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (error == 0 && memory == MAP_FAILED) error = errno;
        close(file);
    }
    if (error != 0)
        detail::fail_for_file(fmt::format("keep {} bytes of tiles in {} (TMPDIR)", bytes, folder),
                              {error, std::generic_category()});
    return {memory, [bytes](void* start) { munmap(start, bytes); }};
}

}  // namespace

Rect TileGrid::area(std::int64_t tile) const {
    if (tile >= count())
        detail::fail(ErrorKind::argument, "there is no tile {}: the picture has {}, counted from 0", tile, count());
    const std::int64_t x = first.x0 + tile % columns() * first.width();
    const std::int64_t y = first.y0 + tile / columns() * first.height();
    return picture.intersect({x, y, x + first.width(), y + first.height()});
}

std::size_t Plane::bytes() const {
    return area.extent().pixels() * sample_bytes(channel.type);
}

PelwavePlane Plane::for_library() const {
    return {data,
            0,
            static_cast<std::uint32_t>(area.width()),
            static_cast<std::uint32_t>(area.height()),
            channel.type,
            1,
            channel.bits,
            static_cast<std::uint16_t>(channel.dx),
            static_cast<std::uint16_t>(channel.dy)};
}

PelwaveSampleType narrowest_type(std::uint32_t bits, bool is_signed) {
    const PelwaveSampleType type = bits <= 8 ? PELWAVE_U8 : bits <= 16 ? PELWAVE_U16 : PELWAVE_U32;
    return static_cast<PelwaveSampleType>(type + (is_signed ? 1 : 0));
}

bool is_signed(PelwaveSampleType type) {
    return type != PELWAVE_U8 && type != PELWAVE_U16 && type != PELWAVE_U32;
}

Planes planes_in(const Rect& area, std::span<const PelwaveChannel> channels, std::uint32_t reduce) {
    Planes planes;
    for (const PelwaveChannel& channel : channels)
        planes.push_back({area.subsampled(channel.dx, channel.dy).band(reduce), channel});
    return planes;
}

std::size_t bytes_of(const Planes& planes) {
    std::size_t bytes = 0;
    for (const Plane& plane : planes) bytes += plane.bytes();
    return bytes;
}

void place_in(Planes& planes, void* memory) {
    auto* next = static_cast<std::byte*>(memory);
    for (Plane& plane : planes) {
        plane.data = next;
        next += plane.bytes();
    }
}

void copy_samples(const Plane& from, const Plane& to) {
    copy_overlap<false>(from, to);
}

bool copy_clamped(const Plane& from, const Plane& to) {
    return copy_overlap<true>(from, to);
}

std::shared_ptr<void> plane_memory(std::size_t bytes, bool may_spill) {
    constexpr std::size_t most_held_bytes = 512 << 20;
    if (may_spill && bytes > most_held_bytes) return mapped_temporary_file(bytes);
    void* const memory = opj_image_data_alloc(std::max<std::size_t>(bytes, 1));
    if (memory == nullptr) throw std::bad_alloc();
    return {memory, opj_image_data_free};
}

}  // namespace pelwave::openjp2
