#pragma once

#include <pelwave/error.hpp>

#include "io/mxf/klv.hpp"

namespace pelwave::detail::mxf {

/// The places of the partitions, from the list that ends a file. None if it has no such list.
std::vector<std::uint64_t> listed_partitions(const Source& source);

/// Finds the packets that hold the first picture track's codestreams. They count from 0.
class FrameIndex {
public:
    /// Takes the file's own index where that is sound, and else walks the file. The source must outlive it.
    FrameIndex(const Source& source, std::optional<std::uint64_t> duration);

    [[nodiscard]] std::size_t count() const { return places_.size() * per_place_; }
    [[nodiscard]] ByteRange packet(std::size_t index) const;
    /// The one with the most bytes.
    [[nodiscard]] std::size_t largest() const;
    /// How many the file's edit units hold, if it tells.
    [[nodiscard]] std::optional<std::size_t> per_edit_unit() const { return per_edit_unit_; }

    /// Why the walk did not reach the footer.
    std::optional<Error> break_off;

private:
    void read_index();
    void walk();
    /// The first that starts from `place` on, and before `end`.
    [[nodiscard]] std::optional<Packet> find(std::uint64_t place, std::uint64_t end) const;
    [[nodiscard]] std::uint64_t end_of(std::size_t place) const;
    [[nodiscard]] bool is_ours(const Packet& packet) const;

    const Source& source_;
    /// Where the search for each run of `per_place_` packets starts.
    std::vector<std::uint64_t> places_;
    std::size_t per_place_ = 1;
    std::optional<std::size_t> per_edit_unit_;
    /// The same in all of one track's packets.
    std::string key_;
};

}  // namespace pelwave::detail::mxf
