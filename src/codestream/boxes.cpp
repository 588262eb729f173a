#include "codestream/boxes.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "codestream/box_types.hpp"
#include "codestream/headers.hpp"
#include "codestream/unread_boxes.hpp"
#include "geo/xml_text.hpp"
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

bool is_one_of(std::string_view type, std::initializer_list<std::string_view> types) {
    return std::ranges::count(types, type) > 0;
}

/// What a box lies in.
enum class BoxParent : std::uint8_t { file, header, gml_root, other };

class BoxReader {
public:
    BoxReader(const Source& source, const ParseLimits& limits) : source_(source), limits_(limits) {}

    FileStructure read() {
        ByteReader in(source_, {0, source_.size()}, "the file's boxes");
        while (!has_codestream_) {
            if (in.left() == 0) refuse_without_codestream();
            read_box(in, BoxParent::file, 0);
        }
        try {
            // DICOM pads a file to an even length.
            while (in.left() > 1) read_box(in, BoxParent::file, 0);
        } catch (const Error& error) {
            if (!is_damage(error)) throw;
            file_.warnings.push_back(fmt::format("what follows the codestream is not whole boxes ({})", error.what()));
        }
        if (other_codestreams_ > 0) {
            file_.warnings.push_back(fmt::format("only the first of {} codestreams is read", other_codestreams_ + 1));
        }
        for (std::string& name : unread_.names()) file_.metadata.unread.push_back(std::move(name));
        return std::move(file_);
    }

private:
    [[noreturn]] void refuse_without_codestream() const {
        if (std::ranges::count(file_.boxes, "ftbl", &BoxInfo::type) > 0) {
            fail(ErrorKind::unsupported, "fragmented codestreams (JPX, of JPEG 2000 Part 2) are not supported");
        }
        fail(ErrorKind::cut_short, "cut short: the boxes end at byte {}, before any codestream", source_.size());
    }

    void read_box(ByteReader& in, BoxParent parent, int depth) {
        const std::uint64_t start = in.position();
        std::uint64_t length = in.u32();
        const std::string type = in.text(4);
        const bool runs_to_end = length == 0;
        if (length == 1) length = in.number(8);
        const std::uint64_t header = in.position() - start;
        const bool is_codestream = type == "jp2c" && depth == 0;
        if (is_codestream && length < header && !runs_to_end)
            file_.warnings.push_back(
                fmt::format("the codestream's box has a length of {}, and is read to the end", length));
        if (runs_to_end || (is_codestream && length < header)) length = header + in.left();
        if (length < header) fail(ErrorKind::corrupt, "corrupt: the box at byte {} has a length of {}", start, length);
        check_limit(static_cast<double>(file_.boxes.size() + 1), limits_.boxes, "boxes", "boxes");
        // The stack sets a limit too.
        check_limit(depth, std::min<std::uint64_t>(limits_.box_depth, 1024), "levels of boxes within boxes",
                    "box_depth");

        if (is_codestream) {
            file_.boxes.push_back({type, start, length, depth});
            // The codestream tells for itself whether it is whole.
            const ByteRange held = in.take(std::min(length - header, in.left()));
            other_codestreams_ += has_codestream_ ? 1 : 0;
            if (!std::exchange(has_codestream_, true)) file_.codestream = held;
            return;
        }
        ByteReader content(source_, in.take(length - header), "a box");
        const std::size_t index = file_.boxes.size();
        file_.boxes.push_back({type, start, length, depth});
        bool is_accounted_for = false;
        try {
            is_accounted_for = read_content(type, content, parent, depth);
        } catch (const Error& error) {
            if (!is_damage(error)) throw;
            is_accounted_for = !std::exchange(has_damaged_box_, true);
            if (is_accounted_for)
                file_.warnings.push_back(fmt::format("the box at byte {} is damaged, and is passed over", start));
        }
        if (!is_accounted_for) unread_.add(file_.boxes[index]);
    }

    /// Returns whether the box is used, is carried in the metadata, or says nothing of the picture. Any other is
    /// named when a file is written, so that a new kind of box is never lost in silence.
    bool read_content(const std::string& type, ByteReader& content, BoxParent parent, int depth) {
        if (is_one_of(type, {"jp2h", "res ", "jpch", "jplh", "cgrp", "uinf"})) {
            // Only the first of each kind describes the first codestream.
            const bool is_header =
                type != "uinf" && (parent == BoxParent::file || parent == BoxParent::header) && is_first(type);
            while (content.left() > 0) read_box(content, is_header ? BoxParent::header : BoxParent::other, depth + 1);
            return true;
        }
        if (is_one_of(type, {"ihdr", "bpcc", "colr", "pclr", "cmap", "cdef", "resc", "resd"}))
            return (parent == BoxParent::header || parent == BoxParent::file) &&
                   read_header_part(type, content, parent);
        if (type == "asoc") return read_association(content, depth);
        if (type == "uuid") return read_uuid_box(content, file_.boxes.back(), file_.metadata);
        if (type == "lbl ") {
            std::string& label = file_.boxes.back().text = content.text(content.left());
            return is_gml_label(label.erase(label.find_last_not_of('\0') + 1));
        }
        if (type == "xml ") {
            file_.boxes.back().text = xml_in_utf8(content.text(content.left()));
            if (parent != BoxParent::gml_root || !file_.metadata.gml.empty()) return false;
            file_.metadata.gml = file_.boxes.back().text;
            return true;
        }
        if (type == "ftyp" && is_first(type)) read_brand(content);
        // The signature, the type, a reader's requirements, padding and JPIP's indices are about this file alone.
        return is_one_of(type, {"jP  ", "ftyp", "rreq", "free", "cidx", "fidx", "iptr"});
    }

    bool is_first(const std::string& type) { return types_seen_.insert(type).second; }

    static bool is_gml_label(std::string_view label) { return label == gml_label::data || label == gml_label::root; }

    bool read_header_part(const std::string& type, ByteReader& content, BoxParent parent) {
        const bool is_new = is_first(type);
        if (parent == BoxParent::file && is_new)
            file_.warnings.push_back(fmt::format("the {} box lies outside the header box", type));
        if (type == "resc" || type == "resd") {
            // The metadata has room for one resolution.
            const std::string stated = content.text(content.left());
            content.seek(content.position() - stated.size());
            if (!resolution_.empty() && stated != resolution_) unread_.add({"resd"});
            resolution_ = stated;
        }
        read_header_box(type, content, file_);
        return is_new || !is_one_of(type, {"pclr", "cmap", "cdef"});
    }

    /// Its first box says what the others are about.
    bool read_association(ByteReader& content, int depth) {
        if (content.left() == 0) return true;
        const std::size_t first = file_.boxes.size();
        read_box(content, BoxParent::other, depth + 1);
        const std::string label = file_.boxes[first].type == "lbl " ? file_.boxes[first].text : "";
        while (content.left() > 0)
            read_box(content, label == gml_label::root ? BoxParent::gml_root : BoxParent::other, depth + 1);
        return is_gml_label(label);
    }

    void read_brand(ByteReader& content) {
        file_.brand = content.text(4);
        if (file_.brand == "jph ") file_.container = Container::jph;
        if (file_.brand == "mjp2" || file_.brand == "mj2s") {
            fail(ErrorKind::unsupported, "Motion JPEG 2000 (MJ2) is not supported; take its frames out first");
        }
        if (file_.brand == "jpm ") fail(ErrorKind::unsupported, "compound documents (JPM) are not supported");
    }

    const Source& source_;
    const ParseLimits& limits_;
    FileStructure file_{Container::jp2, {}};
    UnreadBoxes unread_;
    std::set<std::string> types_seen_;
    /// The content of the last resolution box.
    std::string resolution_;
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
