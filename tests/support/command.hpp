#pragma once

#include "support/files.hpp"

namespace pelwave::test {

/// For tests that type commands in a folder of their own.
class InFolder : public testing::Test {
protected:
    /// Runs a line of bash in which `pelwave` is the command.
    [[nodiscard]] Outcome type(const std::string& line) const {
        return shell({"bash", "-c", R"(set -o pipefail; cd "$0" && PATH=$1:$PATH && )" + line, folder_.path(),
                      fs::path(pelwave_command()).parent_path()});
    }

    /// Whether the line ends with that status, and says `words` on either output.
    [[nodiscard]] testing::AssertionResult ends(int status, const std::string& words, const std::string& line) const {
        const Outcome outcome = type(line);
        if (outcome.status == status && (outcome.out + outcome.err).find(words) != std::string::npos) {
            return testing::AssertionSuccess();
        }
        return testing::AssertionFailure()
               << line << " ended with " << outcome.status << ": " << outcome.out << outcome.err;
    }

    [[nodiscard]] testing::AssertionResult works(const std::string& line) const { return ends(0, "", line); }

    /// Every entry, hidden ones too, on one line.
    [[nodiscard]] std::string listing(const std::string& folder) const {
        return type("echo -n $(LC_ALL=C ls -A " + folder + ")").out;
    }

    void put(const std::string& name, const std::string& content) const {
        fs::create_directories(fs::path(folder_ / name).parent_path());
        write_file(folder_ / name, bytes_of(content));
    }

    [[nodiscard]] std::string get(const std::string& name) const {
        const ByteString bytes = read_file(folder_ / name);
        return {bytes.begin(), bytes.end()};
    }

    TemporaryFolder folder_;
};

}  // namespace pelwave::test
