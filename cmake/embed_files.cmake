# Writes OUTPUT, a C++ file that holds each of FILES (paths below ROOT, separated by commas) as text.
string(REPLACE "," ";" files "${FILES}")
set(entries "")
foreach(name IN LISTS files)
  file(READ "${ROOT}/${name}" text)
  string(APPEND entries "        {\"${name}\", R\"embedded(${text})embedded\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"device/kernel_sources.hpp\"

std::span<const pelwave::detail::EmbeddedFile> pelwave::detail::embedded_files() {
    // Literals with their lengths, since counting them would pass clang's limit for constants.
    using namespace std::string_view_literals;
    static constexpr EmbeddedFile files[] = {
${entries}    };
    return files;
}
")
