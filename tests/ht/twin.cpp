#include "ht/twin.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "codec/ht/codewords.hpp"

namespace pelwave::test::ht {
namespace {

/// Whole bytes, and one that is being filled.
struct Stream {
    ByteString bytes;
    int byte = 0;
    int bits = 0;

    [[nodiscard]] int capacity() const { return !bytes.empty() && bytes.back() == 0xFF ? 7 : 8; }
    void flush() {
        bytes.push_back(static_cast<std::uint8_t>(byte));
        byte = bits = 0;
    }
};

class CleanupTwin {
public:
    CleanupTwin(std::span<const std::int64_t> indices, int width, int height)
        : indices_(indices), width_(width), height_(height) {}

    ByteString encode() {
        put_vlc(0xF, 4);
        for (int y = 0; y < height_; y += 2) {
            for (int x = 0; x < width_; x += 4) {
                const int u_a = encode_quad(x, y);
                put_u_codes(u_a, x + 2 < width_ ? encode_quad(x + 2, y) : 0, y == 0);
            }
        }
        return terminate();
    }

private:
    [[nodiscard]] std::int64_t index_at(int x, int y) const {
        return x < 0 || y < 0 || x >= width_ || y >= height_ ? 0 : indices_[y * width_ + x];
    }
    [[nodiscard]] int sigma(int x, int y) const { return index_at(x, y) != 0 ? 1 : 0; }
    [[nodiscard]] int exponent(int x, int y) const {
        const std::uint64_t mu = std::abs(index_at(x, y));
        return mu == 0 ? 0 : static_cast<int>(std::bit_width(2 * mu - 1));
    }

    /// 7.3.5.
    [[nodiscard]] std::uint32_t context_at(int x, int y) const {
        if (y == 0) return (sigma(x - 2, 0) | sigma(x - 2, 1)) + 2 * sigma(x - 1, 0) + 4 * sigma(x - 1, 1);
        return (sigma(x - 1, y - 1) | sigma(x, y - 1)) + 2 * (sigma(x - 1, y) | sigma(x - 1, y + 1)) +
               4 * (sigma(x + 1, y - 1) | sigma(x + 2, y - 1));
    }

    /// 7.3.7.
    [[nodiscard]] int kappa_at(int x, int y, std::uint32_t rho) const {
        int largest = 0;
        for (int column = x - 1; column <= x + 2; ++column) largest = std::max(largest, exponent(column, y - 1));
        return std::popcount(rho) > 1 ? std::max(1, largest - 1) : 1;
    }

    /// Returns the quad's u.
    int encode_quad(int x, int y) {
        std::uint32_t rho = 0;
        int largest = 0;
        for (int n = 0; n < 4; ++n) {
            rho |= sigma(x + n / 2, y + n % 2) << n;
            largest = std::max(largest, exponent(x + n / 2, y + n % 2));
        }
        const std::uint32_t context = context_at(x, y);
        if (context == 0) put_mel_symbol(rho != 0);
        if (context == 0 && rho == 0) return 0;

        const int kappa = kappa_at(x, y, rho), bound = std::max(kappa, largest), u = bound - kappa;
        std::uint32_t at_bound = 0;
        for (int n = 0; n < 4; ++n) at_bound |= exponent(x + n / 2, y + n % 2) == bound ? 1 << n : 0;
        detail::Codeword best{};
        for (const detail::Codeword& code : y == 0 ? initial_codewords_ : other_codewords_) {
            const bool fits = code.context == context && code.rho == rho && (code.u_off != 0) == (u > 0) &&
                              code.e_1 == (at_bound & code.e_k);
            if (fits && (best.length == 0 || std::popcount(code.e_k) > std::popcount(best.e_k))) best = code;
        }
        put_vlc(best.bits, static_cast<int>(best.length));
        for (int n = 0; n < 4; ++n) {
            const std::int64_t index = index_at(x + n / 2, y + n % 2);
            if (index != 0) put_magsgn(2 * (std::abs(index) - 1) + (index < 0 ? 1 : 0), bound - (best.e_k >> n & 1));
        }
        return u;
    }

    /// 7.3.6.
    void put_u_codes(int u_a, int u_b, bool is_initial_row) {
        const bool has_mel_symbol = is_initial_row && u_a > 0 && u_b > 0, are_large = u_a > 2 && u_b > 2;
        if (has_mel_symbol) put_mel_symbol(are_large);
        std::array<int, 2> both{u_a, u_b};
        if (has_mel_symbol && are_large) both = {u_a - 2, u_b - 2};
        const bool b_is_one_bit = has_mel_symbol && !are_large && u_a > 2;
        if (b_is_one_bit) both[1] = 0;
        for (const int u : both) put_vlc(u <= 2 ? u : u <= 4 ? 4 : 0, std::min(u, 3));
        if (b_is_one_bit) put_vlc(u_b - 1, 1);
        for (const int u : both) {
            if (u > 2) put_vlc(u <= 4 ? u - 3 : u <= 32 ? u - 5 : 28 + (u - 33) % 4, u <= 4 ? 1 : 5);
        }
        for (const int u : both) {
            if (u > 32) put_vlc((u - 33) / 4, 4);
        }
    }

    /// 7.3.3.
    void put_mel_symbol(bool symbol) {
        const int exponent = std::array{0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5}.at(mel_k_);
        if (!symbol && ++mel_run_ < 1 << exponent) return;
        put_mel_bit(symbol ? 0 : 1);
        for (int bit = exponent - 1; symbol && bit >= 0; --bit) put_mel_bit(mel_run_ >> bit & 1);
        mel_k_ = std::clamp(mel_k_ + (symbol ? -1 : 1), 0, 12);
        mel_run_ = 0;
    }

    void put_mel_bit(int bit) {
        mel_.byte |= bit << (mel_.capacity() - ++mel_.bits);
        if (mel_.bits == mel_.capacity()) mel_.flush();
    }

    void put_magsgn(std::uint64_t value, std::uint32_t count) {
        for (; count > 0; --count, value >>= 1) {
            magsgn_.byte |= static_cast<int>(value & 1) << magsgn_.bits++;
            if (magsgn_.bits == magsgn_.capacity()) magsgn_.flush();
        }
    }

    void put_vlc(std::uint32_t value, int count) {
        for (; count > 0; --count, value >>= 1) {
            vlc_.byte |= static_cast<int>(value & 1) << vlc_.bits++;
            const bool follows_large = vlc_.bytes.empty() || vlc_.bytes.back() > 0x8F;
            if (vlc_.bits == 8 || (follows_large && vlc_.byte == 0x7F)) vlc_.flush();
        }
    }

    ByteString terminate() {
        while (magsgn_.bits != 0) put_magsgn(1, 1);
        if (!magsgn_.bytes.empty() && magsgn_.bytes.back() == 0xFF) magsgn_.bytes.pop_back();
        if (mel_run_ > 0) put_mel_bit(1);
        const int mel_mask = 0xFF << (mel_.capacity() - mel_.bits) & 0xFF, vlc_mask = (1 << vlc_.bits) - 1;
        if ((mel_mask | vlc_mask) != 0) {
            const int fused = mel_.byte | vlc_.byte;
            const bool fuses = (fused & mel_mask) == mel_.byte && (fused & vlc_mask) == vlc_.byte && fused != 0xFF &&
                               !vlc_.bytes.empty();
            fuses ? static_cast<void>(mel_.byte = fused) : vlc_.flush();
            mel_.flush();
        }
        ByteString segment = magsgn_.bytes;
        segment.insert(segment.end(), mel_.bytes.begin(), mel_.bytes.end());
        segment.insert(segment.end(), vlc_.bytes.rbegin(), vlc_.bytes.rend());
        const std::size_t scup = mel_.bytes.size() + vlc_.bytes.size() + 1;
        segment.back() = (segment.back() & 0xF0) | (scup & 15);
        segment.push_back(scup >> 4);
        return segment;
    }

    std::span<const std::int64_t> indices_;
    int width_, height_;
    std::vector<detail::Codeword> initial_codewords_ = detail::codewords(true);
    std::vector<detail::Codeword> other_codewords_ = detail::codewords(false);
    Stream magsgn_, mel_, vlc_;
    int mel_k_ = 0, mel_run_ = 0;
};

}  // namespace

ByteString twin_cleanup(std::span<const std::int64_t> indices, int width, int height) {
    return CleanupTwin(indices, width, height).encode();
}

}  // namespace pelwave::test::ht
