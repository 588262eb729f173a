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

}  // namespace pelwave::detail
