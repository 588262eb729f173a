#include "codestream/boxes.hpp"

#include <algorithm>
#include <utility>

#include "codestream/box_types.hpp"
#include "codestream/headers.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

constexpr std::array<std::uint8_t, 4> bare_signature{0xFF, 0x4F, 0xFF, 0x51};

/// A source shorter than the signature matches if it could be its start.
bool starts_like(const Source& source, ByteSpan signature) {
    std::array<std::uint8_t, box_signature.size()> first{};
    const std::span start = std::span(first).first(std::min<std::uint64_t>(source.size(), signature.size()));
    source.read(0, start);
    return !start.empty() && std::equal(start.begin(), start.end(), signature.begin());
}

std::string shown_uuid(std::string_view bytes) {
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        text +=
            fmt::format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", static_cast<std::uint8_t>(bytes[i]));
    }
    return text;
}

class BoxReader {
public:
    BoxReader(const Source& source, const ParseLimits& limits) : source_(source), limits_(limits) {}

    FileStructure read() {
        ByteReader in(source_, {0, source_.size()}, "the file's boxes");
        while (!has_codestream_) {
            if (in.left() == 0) refuse_without_codestream();
            read_box(in, "", 0);
        }
        try {
            while (in.left() > 0) read_box(in, "", 0);
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::corrupt && error.kind() != ErrorKind::cut_short) throw;
            file_.warnings.push_back(fmt::format("what follows the codestream is not whole boxes ({})", error.what()));
        }
        if (other_codestreams_ > 0) {
            file_.warnings.push_back(fmt::format("only the first of {} codestreams is read", other_codestreams_ + 1));
        }
        return std::move(file_);
    }

private:
    [[noreturn]] void refuse_without_codestream() const {
        if (std::ranges::count(file_.boxes, "ftbl", &BoxInfo::type) > 0) {
            fail(ErrorKind::unsupported, "fragmented codestreams (JPX, of JPEG 2000 Part 2) are not supported");
        }
        fail(ErrorKind::cut_short, "cut short: the boxes end at byte {}, before any codestream", source_.size());
    }

    void read_box(ByteReader& in, std::string_view parent, int depth) {
        const std::uint64_t start = in.position();
        std::uint64_t length = in.u32();
        const std::string type = in.text(4);
        const bool runs_to_end = length == 0;
        if (length == 1) length = in.number(8);
        const std::uint64_t header = in.position() - start;
        if (runs_to_end) length = header + in.left();
        if (length < header) fail(ErrorKind::corrupt, "corrupt: the box at byte {} has a length of {}", start, length);
        check_limit(static_cast<double>(file_.boxes.size() + 1), limits_.boxes, "boxes", "boxes");
        // The stack sets a limit too.
        check_limit(depth, std::min<std::uint64_t>(limits_.box_depth, 1024), "levels of boxes within boxes",
                    "box_depth");

        if (type == "jp2c" && depth == 0) {
            file_.boxes.push_back({type, start, length, depth});
            // The codestream tells for itself whether it is whole.
            const ByteRange held = in.take(std::min(length - header, in.left()));
            other_codestreams_ += has_codestream_ ? 1 : 0;
            if (!std::exchange(has_codestream_, true)) file_.codestream = held;
            return;
        }
        ByteReader content(source_, in.take(length - header), "a box");
        file_.boxes.push_back({type, start, length, depth});
        try {
            read_content(type, content, parent, depth);
        } catch (const Error& error) {
            const bool shapes_picture = type == "jp2h" || (parent == "jp2h" && type != "res ");
            if (shapes_picture || (error.kind() != ErrorKind::corrupt && error.kind() != ErrorKind::cut_short)) throw;
            if (!std::exchange(has_damaged_box_, true)) {
                file_.warnings.push_back(fmt::format("the box at byte {} is damaged, and is passed over", start));
            }
        }
    }

    void read_content(const std::string& type, ByteReader& content, std::string_view parent, int depth) {
        constexpr std::array holders{"jp2h", "res ", "uinf", "asoc", "jpch", "jplh", "cgrp"};
        if (std::ranges::count(holders, type) > 0) {
            // Only the first header box counts.
            const bool is_header =
                type == "jp2h" ? !std::exchange(has_header_, true) : type == "res " && parent == "jp2h";
            while (content.left() > 0) read_box(content, is_header ? "jp2h" : "", depth + 1);
        } else if (parent == "jp2h") {
            read_header_box(type, content, file_);
        } else if (type == "ftyp" && file_.brand.empty()) {
            read_brand(content);
        } else if (type == "uuid") {
            read_uuid(content);
        } else if (type == "xml " || type == "lbl ") {
            file_.boxes.back().text = without_padding(content.text(content.left()));
        }
    }

    static std::string without_padding(std::string text) { return text.erase(text.find_last_not_of('\0') + 1); }

    void read_brand(ByteReader& content) {
        file_.brand = content.text(4);
        if (file_.brand == "jph ") file_.container = Container::jph;
        if (file_.brand == "mjp2" || file_.brand == "mj2s") {
            fail(ErrorKind::unsupported, "Motion JPEG 2000 (MJ2) is not supported; take its frames out first");
        }
        if (file_.brand == "jpm ") fail(ErrorKind::unsupported, "compound documents (JPM) are not supported");
    }

    void read_uuid(ByteReader& content) {
        const std::string identifier = content.text(16);
        file_.boxes.back().text = shown_uuid(identifier);
        Metadata& metadata = file_.metadata;
        if (identifier == uuid::xmp && metadata.xmp.empty()) metadata.xmp = content.text(content.left());
        if (identifier == uuid::geotiff && metadata.geotiff.empty()) content.append_rest_to(metadata.geotiff);
        if ((identifier == uuid::exif || identifier == uuid::adobe_exif) && metadata.exif.empty()) {
            // Some writers keep the mark that Exif has in a JPEG file.
            if (content.take_marker('E' << 8 | 'x')) content.take(4);
            content.append_rest_to(metadata.exif);
        }
    }

    const Source& source_;
    const ParseLimits& limits_;
    FileStructure file_{Container::jp2, {}};
    bool has_header_ = false;
    bool has_codestream_ = false;
    bool has_damaged_box_ = false;
    std::size_t other_codestreams_ = 0;
};

}  // namespace

FileStructure read_structure(const Source& source, const ParseLimits& limits) {
    if (source.size() == 0) fail(ErrorKind::cut_short, "the file is empty");
    if (starts_like(source, bare_signature)) return {Container::bare, {0, source.size()}};
    if (!starts_like(source, box_signature)) {
        fail(ErrorKind::unsupported, "not JPEG 2000: it starts as neither a codestream nor a JP2 or JPH file does");
    }
    return BoxReader(source, limits).read();
}

}  // namespace pelwave::detail

bool pelwave::is_jpeg2000(const Source& source) {
    return detail::starts_like(source, detail::bare_signature) || detail::starts_like(source, detail::box_signature);
}
