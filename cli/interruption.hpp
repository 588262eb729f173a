#pragma once

namespace pelwave::cli {

/// From now on Ctrl-C, kill and a closed terminal remove the temporary files, and then end the program by their signal,
/// so that its parent sees the cause. Call it before any other thread starts.
void clean_up_on_interruption();

}  // namespace pelwave::cli
