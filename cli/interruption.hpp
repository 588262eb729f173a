#pragma once

// Ctrl-C, kill and a closed terminal.
namespace pelwave::cli {

/// From now on the first signal is only noted, which leaves time to remove temporary files. A second one ends the
/// program at once.
void catch_interruptions();

bool is_interrupted();

/// Ends the program by the signal that was noted, so that its parent sees the cause.
void die_by_interruption();

}  // namespace pelwave::cli
