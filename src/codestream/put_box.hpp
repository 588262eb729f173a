#pragma once

#include <string_view>

#include "codestream/byte_writer.hpp"

namespace pelwave::detail {

template <typename Bytes>
void put_all(ByteVector& out, const Bytes& bytes) {
    out.insert(out.end(), bytes.begin(), bytes.end());
}

template <typename Body>
void put_box(ByteVector& out, std::string_view type, Body&& body) {
    const std::size_t start = out.size();
    put_number(out, 0, 4);
    put_all(out, type);
    body();
    set_number(out, start, out.size() - start, 4);
}

}  // namespace pelwave::detail
