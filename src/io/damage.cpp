#include "io/damage.hpp"

#include <algorithm>
#include <utility>

namespace pelwave::detail {

void Damage::note(ErrorKind kind, const std::string& cause) {
    if (!is_partial_) throw Error(kind, cause + "; the option partial decodes what there is");
    if (!std::exchange(is_noted_, true)) warnings_.push_back("some samples are made up (" + cause + ")");
}

void Damage::note_lost_pages(const Error& cause) {
    if (!is_partial_) note(cause.kind(), cause.what());
    warnings_.push_back(std::string("the file's last pages are lost (") + cause.what() + ")");
}

void read_or_zeros(const Source& source, std::uint64_t offset, std::span<std::uint8_t> target) {
    const std::size_t held = std::min<std::uint64_t>(target.size(), source.size() - std::min(source.size(), offset));
    if (held > 0) source.read(offset, target.first(held));
    std::ranges::fill(target.subspan(held), 0);
}

}  // namespace pelwave::detail
