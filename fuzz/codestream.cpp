#include "read_codestream.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
    pelwave::fuzz::read_codestream({bytes, count});
    return 0;
}
