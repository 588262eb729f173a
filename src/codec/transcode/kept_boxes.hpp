#pragma once

#include <functional>

#include "codec/decode/open_file.hpp"

namespace pelwave::detail {

/// Throws if a file in that container would decode to other samples. Returns what it would lose besides.
std::vector<std::string> check_container(const OpenFile& file, Container container);

/// Writes the file's boxes, or new ones if it has none, with its codestream replaced by what `write_codestream` writes.
void write_in_boxes(const OpenFile& file, Container container, std::uint64_t codestream_bytes, Sink& sink,
                    const std::function<void()>& write_codestream);

}  // namespace pelwave::detail
