// Compiles the host device's kernels while the library is built.
// Usage: build_host_kernels OUTPUT_FOLDER CACHE_FOLDER x86-64|other LINKER CLANG [FLAG...]
// It writes host_kernels.o and host_kernel_table.cpp. Objects are kept in the cache by their content.

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include <fmt/format.h>

#include <pelwave/parallel.hpp>

#include "device/kernel_sources.hpp"
#include "host_build/entry_points.hpp"
#include "host_build/program_list.hpp"

namespace {

using namespace pelwave;
using namespace pelwave::detail;
namespace fs = std::filesystem;
using Command = std::vector<std::string>;

Command operator+(Command command, const Command& more) {
    command.insert(command.end(), more.begin(), more.end());
    return command;
}

Command words_of(const std::string& text) {
    std::istringstream words(text);
    return {std::istream_iterator<std::string>(words), {}};
}

void run(Command command) {
    std::vector<char*> arguments;
    for (std::string& word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) != 0 ||
        waitpid(child, &status, 0) != child || status != 0) {
        throw std::runtime_error(fmt::format("this failed: {}", fmt::join(command, " ")));
    }
}

std::string read_text(const fs::path& path) {
    return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

void write_text(const fs::path& path, const std::string& text) {
    if (!(std::ofstream(path) << text << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

struct Build {
    const HostProgram* program;
    InstructionSet instruction_set;
    /// The entry points' names start with it.
    std::string prefix{};
    fs::path object{};
    std::vector<std::string> kernels{};
};

struct Compiler {
    fs::path folder;
    fs::path cache;
    Command clang;
    bool is_x86;

    void compile(Build& build, std::size_t index) const {
        constexpr std::array levels{"-march=x86-64-v2", "-march=x86-64-v3", "-march=x86-64-v4"};
        // Kernels read their buffers through several types. They name the vectors that they want, and those that clang
        // finds among the block coders' scalars only slow them.
        Command command =
            Command{clang[0]} +
            words_of("-x cl -cl-std=CL1.2 -cl-no-stdinc -O3 -fno-slp-vectorize -fPIC -fno-strict-aliasing -w") +
            Command(clang.begin() + 1, clang.end());
        if (is_x86) command.emplace_back(levels.at(static_cast<std::size_t>(build.instruction_set)));
        // Only for x86 does clang assume doubles and the other extensions.
        if (!is_x86) command = command + words_of("-Xclang -cl-ext=+all");
        const std::string own = folder / fmt::format("{}", index);
        write_text(own + ".cl", SourceBuilder().include("device/host/built_ins.cl").text() + build.program->source +
                                    SourceBuilder().include("device/host/work_range.h").text());
        run(command + words_of("-DON_HOST -DTEAM_SOLO " + build.program->defines) +
            Command{"-E", "-P", own + ".cl", "-o", own + ".i"});
        const ProgramWithEntries program = add_entry_points(read_text(own + ".i"));
        const std::string content = fmt::format("{}{}{}", build.program->key, fmt::join(command, " "), program.source);
        const std::string name = fmt::format("{:016x}", std::hash<std::string>()(content));
        build.prefix = "pelwave_" + name + "_";
        build.object = cache / (name + ".o");
        build.kernels = program.kernels;
        if (!fs::exists(build.object)) {
            write_text(own + ".cl", program.source);
            // Another build may share the cache.
            const std::string unfinished = fmt::format("{}.{}", build.object.string(), getpid());
            run(command + Command{"-DENTRY(kernel)=" + build.prefix + "##kernel", "-c", own + ".cl", "-o", unfinished});
            fs::rename(unfinished, build.object);
        }
        for (const char* extension : {".cl", ".i"}) fs::remove(own + extension);
    }
};

std::string table_of(const std::vector<Build>& builds) {
    std::string declarations;
    std::string rows;
    for (const Build& build : builds) {
        for (const std::string& kernel : build.kernels) {
            declarations +=
                fmt::format("[[gnu::visibility(\"hidden\")]] void {}{}(const void* const*, const WorkRange*);\n",
                            build.prefix, kernel);
            rows += fmt::format("{{\"{0}\", InstructionSet{{{1}}}, \"{2}\", {3}{2}}},\n", build.program->key,
                                static_cast<int>(build.instruction_set), kernel, build.prefix);
        }
    }
    return fmt::format(R"(#include "device/host/host_programs.hpp"
namespace pelwave::detail {{
extern "C" {{
{}}}
std::span<const HostKernel> host_kernels() {{
static constexpr HostKernel table[] = {{
{}}};
return table;
}}
}}
)",
                       declarations, rows);
}

}  // namespace

int main(int count, char** values) {
    try {
        const Command arguments(values + 1, values + count);
        const Compiler compiler{
            arguments.at(0), arguments.at(1), {arguments.begin() + 4, arguments.end()}, arguments.at(2) == "x86-64"};
        fs::create_directories(compiler.folder);
        fs::create_directories(compiler.cache);
        const std::vector<HostProgram> programs = host_program_list();
        std::vector<Build> builds;
        for (const HostProgram& program : programs) {
            for (const InstructionSet set : compiler.is_x86 ? program.instruction_sets : std::vector{InstructionSet{}})
                builds.push_back({&program, set});
        }
        parallel_for(builds.size(), [&](std::size_t index) { compiler.compile(builds[index], index); });

        Command link{arguments.at(3), "-r", "-o", compiler.folder / "host_kernels.o"};
        for (const Build& build : builds) link.push_back(build.object);
        run(link);
        write_text(compiler.folder / "host_kernel_table.cpp", table_of(builds));
    } catch (const std::exception& error) {
        fmt::print(stderr, "build_host_kernels: {}\n", error.what());
        return 1;
    }
}
