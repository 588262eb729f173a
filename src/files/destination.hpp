#pragma once

#include "files/names.hpp"

namespace pelwave::detail::files {

/// What the output's name stands for, and the name that it gives each frame.
class Destination {
public:
    enum class Kind {
        file,  ///< Of one frame.
        clip,  ///< A file that takes every frame.
        pipe,  ///< Standard output.
        numbered,
        folder,
        listed,  ///< The outputs of a list of pairs.
    };

    /// What a folder and a pipe get without the option `to`.
    struct Defaults {
        std::string folder;
        std::string pipe;
    };

    Destination(const RunNames& names, const std::string& to, const Defaults& defaults);

    /// Of a list, its first output.
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] Kind kind() const { return kind_; }
    [[nodiscard]] bool joins_frames() const { return kind_ == Kind::clip || kind_ == Kind::pipe; }
    /// In lower case, with its dot.
    [[nodiscard]] const std::string& extension() const { return extension_; }
    /// Whether the format's frames follow each other under one header, or none, and so must be alike.
    [[nodiscard]] bool is_video() const;
    [[nodiscard]] bool is_track() const { return extension_ == ".mxf"; }

    /// For an input of one frame: a name such as 50%discount.jph is then taken as it is typed.
    void prefer_plain_name();

    /// For a folder: DICOM files then keep their names, whatever the others become.
    void keep_dicom_names() { keeps_dicom_names_ = true; }

    /// For converting: a PGX file has the name that was given, and a lone file may replace its input.
    void take_plain_pictures() { takes_plain_pictures_ = true; }
    [[nodiscard]] bool may_replace_input() const { return takes_plain_pictures_ && kind_ == Kind::file; }

    /// OUT_0.pgx for OUT.pgx. The other formats keep all components in one file, whose name stays.
    [[nodiscard]] std::string component_name(const std::filesystem::path& output, std::size_t component) const;

    /// In a folder, a frame is named after its input, in the same subfolder, and numbered only if that holds several.
    /// In a list, `number` is the pair's index.
    [[nodiscard]] std::string name_for(const InputFile& file, std::uint64_t number, bool one_of_several) const;

private:
    void check_pairs() const;

    std::span<const FilePair> pairs_;
    std::string input_;
    bool is_input_folder_ = false;
    bool keeps_dicom_names_ = false;
    bool takes_plain_pictures_ = false;
    std::string name_;
    Kind kind_ = Kind::file;
    std::string extension_;
    std::optional<NumberedName> pattern_;
};

}  // namespace pelwave::detail::files
