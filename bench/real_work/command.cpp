#include "command.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <system_error>

#include <fmt/core.h>

#include "report.hpp"
#include "timing.hpp"

namespace real_work {

namespace {

constexpr std::array deferred_signals{SIGINT, SIGTERM, SIGHUP, SIGPIPE};
std::atomic<int> pending_signal = 0;

/// Copied at the start, since some OpenCL loaders cut the lists in the environment apart as they read them.
const std::vector<std::string> first_environment = [] {
    std::vector<std::string> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
    return variables;
}();

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

}  // namespace

double time_command(std::vector<std::string> words, const fs::path& log) {
    DeferredSignals::throw_if_pending();
    const std::vector<char*> arguments = pointers_to(words);
    std::vector<std::string> variables = first_environment;
    const std::vector<char*> environment = pointers_to(variables);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);

    const Stopwatch watch;
    pid_t child = 0;
    const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environment.data());
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) throw std::system_error(errno, std::generic_category(), words[0]);
    const double seconds = watch.seconds();

    if (WIFEXITED(status) && WEXITSTATUS(status) == 0) return seconds;
    std::ifstream output(log);
    std::string first_line;
    std::getline(output, first_line);
    throw std::runtime_error(fmt::format("{} ended with {} {}: {}", words[0], WIFEXITED(status) ? "status" : "signal",
                                         WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status), first_line));
}

DeferredSignals::DeferredSignals() {
    for (const int number : deferred_signals) std::signal(number, [](int caught) { pending_signal = caught; });
}

DeferredSignals::~DeferredSignals() {
    for (const int number : deferred_signals) std::signal(number, SIG_DFL);
    if (pending_signal != 0) std::raise(pending_signal);
}

void DeferredSignals::throw_if_pending() {
    require(pending_signal == 0, "interrupted");
}

}  // namespace real_work
