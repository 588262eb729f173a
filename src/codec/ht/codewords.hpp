#pragma once

#include <cstdint>
#include <vector>

namespace pelwave::detail {

/// A CxtVLC code. In the patterns, bits 0 to 3 are a quad's top left, bottom left, top right and bottom right.
struct Codeword {
    std::uint32_t context;
    /// The significant samples.
    std::uint32_t rho;
    /// Whether an exponent offset follows.
    std::uint32_t u_off;
    /// The samples whose top MagSgn bit the code tells, and those bits.
    std::uint32_t e_k;
    std::uint32_t e_1;
    std::uint32_t length;
    /// Bit 0 comes first in the stream.
    std::uint32_t bits;
};

std::vector<Codeword> codewords(bool for_first_row);

}  // namespace pelwave::detail
