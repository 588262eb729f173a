#pragma once

#include <pelwave/y4m.hpp>

#include "../commands.hpp"

namespace pelwave::cli {

/// All that the reports tell of a clip.
struct ClipFields {
    std::string name;
    std::string device;
    Shape shape;
    Interlacing header = Interlacing::unknown;
    std::vector<FieldMeasures> measures{};
    FieldReport report{};
    /// The frame that --map shows.
    std::optional<std::size_t> mapped_frame = std::nullopt;

    /// What a reader should know beside the verdict.
    [[nodiscard]] std::vector<std::string> notes() const;
};

void print_fields_table(const ClipFields& clip, bool each_frame);
void print_fields_json(const ClipFields& clip);
void print_fields_csv(const ClipFields& clip);

/// The verdicts along the clip, above the confidence and the field difference.
std::string timeline_svg(const ClipFields& clip);

}  // namespace pelwave::cli
