#pragma once

#include <string>

#include <pelwave/format.hpp>

#include "codestream/parameters.hpp"

namespace pelwave::detail {

/// The parameters of a file whose blocks are coded anew. Adds a warning for whatever they no longer say.
Parameters recoded_parameters(Parameters parameters, BlockCoder coder, std::vector<std::string>& warnings);

/// Every index comes with the bit that marks its middle. Throws if no type holds them.
SampleType recoding_index_type(const Parameters& parameters);

}  // namespace pelwave::detail
