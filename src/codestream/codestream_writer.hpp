#pragma once

#include <pelwave/encode_options.hpp>

#include "codestream/packet_writer.hpp"
#include "codestream/piece.h"

namespace pelwave::detail {

struct WriteOptions {
    Container container = Container::bare;
    bool tlm = false;
    bool plt = false;
    Metadata metadata{};
    std::string comment{};
    TileParts tile_parts = TileParts::tile;
    std::vector<std::string> more_comments{};
    std::vector<std::string> xml{};
    /// A shorter codestream is padded to this.
    std::uint64_t least_bytes = 0;
};

/// A file as instructions: copying every piece to its place makes it, so the host never touches a block's bytes.
struct Assembly {
    ByteVector headers;
    std::vector<Piece> pieces;
    std::uint64_t size = 0;
    /// Where each file ends.
    std::vector<std::uint64_t> ends;
    /// By component: its packets, and the headers of the tile-parts that start with one of them.
    std::vector<std::uint64_t> component_bytes;

    [[nodiscard]] std::uint64_t size_of_file(std::size_t file) const {
        return ends[file] - (file > 0 ? ends[file - 1] : 0);
    }

    void clear();
    /// Puts its files after these.
    void append_files(const Assembly& other);
    void append(const Piece& piece) {
        pieces.emplace_back(piece).to = size;
        size += piece.length;
    }
    void append(std::uint64_t from, std::size_t length, bool is_header) {
        append({from, 0, static_cast<std::uint32_t>(length), is_header, 0});
    }
};

/// Lays out codestreams that have one layout.
class CodestreamWriter {
public:
    CodestreamWriter(const Layout& layout, WriteOptions options)
        : layout_(layout), options_(std::move(options)), packet_writer_(layout) {}

    const Assembly& write(const CodedBlocks& coded);

    /// For the blocks of several pictures, one after the other: so are their files, each with its own options.
    /// Any `parameters` are those that the headers tell, and differ from the layout's in nothing that places a block.
    const Assembly& write_all(const CodedBlocks& coded, std::span<const WriteOptions* const> options,
                              std::span<const Parameters* const> parameters = {});

private:
    /// Ends of a packet's header in `Assembly::headers`, and of its pieces in `body_`.
    struct Packet {
        std::size_t header_end;
        std::size_t body_end;
        std::uint64_t length;
    };

    struct TilePart {
        std::size_t tile;
        std::size_t first_packet;
        std::size_t packet_count = 0;
        std::uint64_t packet_bytes = 0;
        /// Of its first packet.
        std::size_t component = 0;
        /// Among those of its tile.
        std::size_t index = 0;
        std::size_t count = 0;
    };

    void append_file(const CodedBlocks& coded, std::size_t first_block, const Parameters& parameters);
    void write_packet_headers(std::size_t tile);
    /// Returns its length.
    std::uint64_t write_part(const TilePart& part, const Parameters& parameters);
    void put_plt(std::span<const Packet> packets);
    std::vector<std::size_t> reserve_tlm();
    void add_header_piece(std::size_t begin, std::size_t end) { assembly_.append(begin, end - begin, true); }

    const Layout& layout_;
    WriteOptions options_;
    PacketWriter packet_writer_;
    /// The first is none, but marks where the others start.
    std::vector<Packet> packets_;
    std::vector<TilePart> parts_;
    std::vector<Piece> body_;
    Assembly assembly_;
};

}  // namespace pelwave::detail
