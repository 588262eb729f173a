#pragma once

#include <pelwave/error.hpp>
#include <pelwave/picture_file.hpp>

#include "support/byte_reader.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

/// The policy for samples that a file has lost or cannot vouch for: an error, or with `partial` one warning.
class Damage {
public:
    Damage(const PictureReadOptions& options, std::vector<std::string>& warnings)
        : is_partial_(options.partial), warnings_(warnings) {}

    [[nodiscard]] bool is_tolerated() const { return is_partial_; }

    /// The kind is `corrupt` or `cut_short`. Returns only with `partial`.
    void note(ErrorKind kind, const std::string& cause);

    /// The same for a file whose list of pages breaks off.
    void note_lost_pages(const Error& cause);

    /// Notes an error of those kinds that decoding throws, and returns whether there was none.
    template <typename Decode>
    bool attempt(Decode&& decode) {
        try {
            decode();
            return true;
        } catch (const Error& error) {
            if (!is_damage(error)) throw;
            note(error.kind(), error.what());
            return false;
        }
    }

private:
    bool is_partial_;
    bool is_noted_ = false;
    std::vector<std::string>& warnings_;
};

}  // namespace pelwave::detail
