#pragma once

// The shared libraries export only the classes and functions that are marked.
#define PELWAVE_API __attribute__((visibility("default")))
// For the private parts of a marked class.
#define PELWAVE_HIDDEN __attribute__((visibility("hidden")))
