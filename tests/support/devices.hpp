#pragma once

#include <functional>
#include <vector>

#include <gtest/gtest.h>

#include <pelwave/pelwave.hpp>

namespace pelwave::test {

#ifdef __x86_64__
constexpr const char* oldest_instruction_set = "SSE4";
#else
constexpr const char* oldest_instruction_set = "NEON";
#endif

/// With $PELWAVE_TEST_SUB_GROUPS set, devices work in sub-groups unless told otherwise, and fail to open if they
/// cannot.
bool wants_sub_groups();

/// The best device, or Oclgrind where the tests run in it. By default it keeps no cache.
Device open_device(DeviceOptions options);

/// The best device, once for the whole process.
const Device& device(Teamwork teamwork = Teamwork::automatic);

bool offers_sub_groups();

/// The best device with every kind of teamwork that it can do, and the host device; or with sub-groups alone if they
/// are wanted.
std::vector<Device> every_teamwork();

/// Oclgrind is a thousand times slower than a CPU, so sweeps are shorter there.
int rounds(int usual, int in_oclgrind_only);

/// Whether `work` throws an Error of that kind, whose message is one line and holds `words`.
testing::AssertionResult fails(ErrorKind kind, const std::string& words, const std::function<void()>& work);

}  // namespace pelwave::test
