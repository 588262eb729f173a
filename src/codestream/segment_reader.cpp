#include "codestream/segment_reader.hpp"

#include "codestream/parameters.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

void refuse_part2_marker(int code) {
    static const std::map<int, const char*> names{{0xFF5A, "quantisation by precinct (QPD)"},
                                                  {0xFF5B, "quantisation by precinct (QPC)"},
                                                  {0xFF70, "variable DC offsets (DCO)"},
                                                  {0xFF71, "visual masking (VMS)"},
                                                  {0xFF72, "arbitrary decompositions (DFS)"},
                                                  {0xFF73, "arbitrary decompositions (ADS)"},
                                                  {0xFF74, "multiple component transforms (MCT)"},
                                                  {0xFF75, "multiple component transforms (MCC)"},
                                                  {0xFF77, "multiple component transforms (MCO)"},
                                                  {0xFF78, "multiple component transforms (CBD)"},
                                                  {0xFF79, "custom wavelets (ATK)"}};
    if (const auto found = names.find(code); found != names.end()) {
        fail(ErrorKind::unsupported, "the codestream uses {} of JPEG 2000 Part 2, which pelwave does not support",
             found->second);
    }
}

}  // namespace

ByteRange take_segment(ByteReader& in) {
    const int length = in.u16();
    if (length < 2)
        fail(ErrorKind::corrupt, "corrupt header: a segment of length {} at byte {}", length, in.position());
    return in.take(length - 2);
}

void read_segments(const Source& source, ByteReader& in, std::uint16_t last,
                   const std::function<void(std::uint16_t, ByteReader&)>& handle) {
    for (int code = in.u16(); code != last; code = in.u16()) {
        if (code < 0xFF30 || code >= marker::sot) {
            fail(ErrorKind::corrupt, "corrupt header: {:#06x} at byte {} is not a marker that belongs there", code,
                 in.position() - 2);
        }
        if (code < 0xFF40) continue;  // These have no segment.
        refuse_part2_marker(code);
        ByteReader segment(source, take_segment(in), "a marker segment");
        handle(static_cast<std::uint16_t>(code), segment);
    }
}

std::vector<std::uint8_t> joined(const PackedHeaders& segments) {
    std::vector<std::uint8_t> bytes;
    for (const auto& [index, segment] : segments) bytes.insert(bytes.end(), segment.begin(), segment.end());
    return bytes;
}

}  // namespace pelwave::detail
