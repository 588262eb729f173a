#include "support/devices.hpp"

#include <cstdlib>
#include <map>

namespace pelwave::test {

namespace {

bool in_oclgrind() {
    return std::getenv("PELWAVE_TEST_PLATFORM") != nullptr;
}

bool wants_host() {
    const char* const name = std::getenv("PELWAVE_DEVICE");
    return name != nullptr && name == std::string_view("host");
}

}  // namespace

bool wants_sub_groups() {
    return std::getenv("PELWAVE_TEST_SUB_GROUPS") != nullptr;
}

Device open_device(DeviceOptions options) {
    if (!options.cache_folder) options.cache_folder = "";
    // Kernels that fall back to local memory would pass every other check.
    if (!options.on_warning) options.on_warning = [](const std::string& warning) { ADD_FAILURE() << warning; };
    if (options.teamwork == Teamwork::automatic && wants_sub_groups()) {
        options.teamwork = Teamwork::sub_groups;
    }
    // Without a pool, buffers have their exact sizes, so that a checker sees every overrun.
#ifdef PELWAVE_SANITIZED
    options.pool_bytes = 0;
#endif
    const bool needs_opencl = options.teamwork != Teamwork::automatic && options.teamwork != Teamwork::solo;
    if (!in_oclgrind()) return needs_opencl && wants_host() ? Device::select("auto", options) : Device::best(options);
    options.pool_bytes = 0;
    return Device::select(std::getenv("PELWAVE_TEST_PLATFORM"), options);
}

const Device& device(Teamwork teamwork) {
    // Never destroyed: drivers unload before static objects do.
    static auto& devices = *new std::map<Teamwork, Device>;
    if (!devices.contains(teamwork)) devices.emplace(teamwork, open_device({.teamwork = teamwork}));
    return devices.at(teamwork);
}

bool offers_sub_groups() {
    try {
        device(Teamwork::sub_groups);
        return true;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::argument) throw;
        return false;
    }
}

std::vector<Device> every_teamwork() {
    std::vector<Device> all{device()};
    if (wants_sub_groups()) return all;
    for (const Teamwork other : {Teamwork::solo, Teamwork::local_memory}) {
        if (other != device().teamwork()) all.push_back(device(other));
    }
    if (!in_oclgrind() && !wants_host() && Device::host_info().problem.empty()) {
        static const auto& hosts =
            *new std::array{Device::host(), Device::host({.limits = {.instruction_set = oldest_instruction_set}})};
        all.insert(all.end(), hosts.begin(), hosts.end());
    }
    if (offers_sub_groups() && device().teamwork() != Teamwork::sub_groups) all.push_back(device(Teamwork::sub_groups));
    return all;
}

int rounds(int usual, int in_oclgrind_only) {
    return in_oclgrind() ? in_oclgrind_only : usual;
}

testing::AssertionResult fails(ErrorKind kind, const std::string& words, const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        const std::string message = error.what();
        if (error.kind() == kind && message.find(words) != std::string::npos &&
            message.find('\n') == std::string::npos) {
            return testing::AssertionSuccess();
        }
        return testing::AssertionFailure() << "an error of kind " << static_cast<int>(error.kind()) << ": " << message;
    }
    return testing::AssertionFailure() << "no error";
}

}  // namespace pelwave::test
