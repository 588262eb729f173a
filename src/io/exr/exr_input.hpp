#pragma once

#include <ImfIO.h>
#include <ImfMultiPartInputFile.h>

#include <optional>

#include "io/exr/exr_rows.hpp"

namespace pelwave::detail {

/// A source, and the headers of the OpenEXR file in it.
class ExrInput final : private Imf::IStream {
public:
    explicit ExrInput(const Source& source);

    ExrErrors errors{ErrorKind::corrupt, "corrupt OpenEXR"};
    std::optional<Imf::MultiPartInputFile> file;

private:
    void check_attribute_sizes();

    bool read(char* target, int count) override;
    std::uint64_t tellg() override { return position_; }
    void seekg(std::uint64_t position) override { position_ = position; }

    const Source& source_;
    std::uint64_t position_ = 0;
};

}  // namespace pelwave::detail
