#include "support/files.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <regex>

namespace pelwave::test {

namespace {

/// Some OpenCL loaders cut their variables up in place, which would hide drivers from the programs that tests start.
const std::vector<std::string> starting_environment = [] {
    std::vector<std::string> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
    return variables;
}();

}  // namespace

fs::path shared(const std::string& relative) {
    const char* folder = std::getenv("PELWAVE_SHARED");
    return fs::path(folder != nullptr ? folder : PELWAVE_SHARED) / relative;
}

std::vector<fs::path> files_in(const fs::path& folder, const std::vector<std::string>& extensions) {
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        const fs::path& path = entry.path();
        if (std::count(extensions.begin(), extensions.end(), path.extension()) > 0) files.push_back(path);
    }
    std::sort(files.begin(), files.end());
    return files;
}

TemporaryFolder::TemporaryFolder() {
    std::string name = fs::temp_directory_path() / "pelwave-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

std::size_t TemporaryFolder::entries() const {
    return std::distance(fs::directory_iterator(path_), fs::directory_iterator());
}

ByteString bytes_of(std::string_view text) {
    return {text.begin(), text.end()};
}

ByteString from_hex(const std::string& hex) {
    ByteString bytes;
    for (std::size_t i = 0; i < hex.size(); i += 2) bytes.push_back(std::stoi(hex.substr(i, 2), nullptr, 16));
    return bytes;
}

ByteString read_file(const fs::path& path) {
    const FileSource source(path);
    ByteString bytes(source.size());
    source.read(0, bytes);
    return bytes;
}

void write_file(const fs::path& path, ByteSpan bytes) {
    FileSink sink(path);
    sink.write(bytes);
    sink.commit();
}

HostImage load(const fs::path& path) {
    return read_picture(FileSource(path)).pixels;
}

void save(const HostView& picture, const fs::path& path) {
    FileSink sink(path);
    write_picture(picture, picture_form(path), sink);
    sink.commit();
}

HostImage parse_pgx(const ByteString& file) {
    const std::string header(file.begin(), std::find(file.begin(), file.end(), '\n'));
    std::smatch fields;
    if (!std::regex_search(header, fields, std::regex(R"(PG\s+(ML|LM)\s*([+-]?)\s*(\d+)\s+(\d+)\s+(\d+))"))) {
        throw std::runtime_error("not PGX: " + header);
    }
    const Shape shape{{std::stoul(fields[4]), std::stoul(fields[5])},
                      Format::integer(std::stoi(fields[3]), fields[2] == "-")};
    HostImage picture(shape);
    const std::size_t swap = fields[1] == "ML" ? shape.format.pixel_bytes() - 1 : 0;
    for (std::size_t i = 0; i < shape.packed_bytes(); ++i) {
        picture.bytes()[i] = static_cast<std::byte>(file.at(header.size() + 1 + (i ^ swap)));
    }
    return picture;
}

Outcome shell(const std::vector<std::string>& arguments) {
    const TemporaryFolder folder;
    const auto quoted = [](const std::string& word) {
        return "'" + std::regex_replace(word, std::regex("'"), "'\\''") + "' ";
    };
    std::string line = "env -i ";
    for (const std::string& variable : starting_environment) line += quoted(variable);
    for (const std::string& argument : arguments) line += quoted(argument);
    const int status = std::system((line + ">" + quoted(folder / "out") + "2>" + quoted(folder / "err")).c_str());
    const ByteString out = read_file(folder / "out");
    const ByteString err = read_file(folder / "err");
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, {out.begin(), out.end()}, {err.begin(), err.end()}};
}

testing::AssertionResult succeeds(const std::vector<std::string>& arguments) {
    const Outcome outcome = shell(arguments);
    if (outcome.status == 0) return testing::AssertionSuccess();
    return testing::AssertionFailure() << testing::PrintToString(arguments) << " ended with " << outcome.status << ": "
                                       << outcome.out << outcome.err;
}

std::string pelwave_command() {
    return fs::read_symlink("/proc/self/exe").parent_path() / "pelwave";
}

}  // namespace pelwave::test
