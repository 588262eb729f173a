#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/operand.hpp>

// Tells how the two fields of a clip's frames lie in time. docs/fields.md has the method.
//
//     FieldMeter meter(device);
//     std::vector<FieldMeasures> measures;
//     while (clip.read(frame)) measures.push_back(meter.measure(clip.layout().plane(frame)));
//     FieldReport report = classify_fields(measures);
namespace pelwave {

/// What one frame shows, by itself and against the one before it. A clip's first frame has only its difference.
struct PELWAVE_API FieldMeasures {
    /// The mean field difference, as a fraction of the samples' range.
    float difference = 0;

    // Sums over the moving blocks, each of which adds about 1 at most.
    /// The mean of the two fields' change.
    float motion = 0;
    /// The change that both fields show alike.
    float shared_motion = 0;
    /// How far the bottom field is ahead of the top one along that change.
    float bottom_lead = 0;
    /// How much more the bottom field changed than the top one.
    float bottom_excess = 0;
    /// The size that the last three would have by chance.
    float noise = 0;

    /// From -1, if only the frame before has a gap between its fields, to 1, if only this one has.
    float gap_rise = 0;

    /// Greatest for the frames whose combing is most plain to see.
    [[nodiscard]] float combing() const;
};

/// Takes a clip's frames in order, and holds two of them on the device.
class PELWAVE_API FieldMeter {
public:
    explicit FieldMeter(Device device) : device_(std::move(device)) {}

    /// Frames are all of one shape: grey, with unsigned samples of up to 16 bits.
    FieldMeasures measure(const Input& frame);

private:
    Device device_;
    std::optional<Image> current_;
    std::optional<Image> previous_;
};

enum class FieldVerdict : std::uint8_t {
    progressive,
    top_first,
    bottom_first,
    telecine,       ///< 3:2 pulldown.
    field_shifted,  ///< Progressive pictures whose two fields lie in neighbouring frames.
    mixed,          ///< Only of a whole clip.
    undetermined,
};

/// progressive, tff, bff, telecine, field-shifted, mixed or undetermined.
PELWAVE_API std::string_view to_string(FieldVerdict verdict);

struct FieldFinding {
    FieldVerdict verdict = FieldVerdict::undetermined;
    /// From 0 to 1: how much better the verdict fits than the next best. It is a score, not a probability.
    double confidence = 0;
};

/// Neighbouring frames with one verdict. They count from 0, and `last` is one of them.
struct FieldRange {
    std::size_t first = 0;
    std::size_t last = 0;
    FieldFinding finding{};
};

struct FieldReport {
    FieldFinding clip;
    std::vector<FieldRange> ranges;
    std::vector<FieldFinding> frames;
};

PELWAVE_API FieldReport classify_fields(std::span<const FieldMeasures> measures);

/// Draws a frame dimly, with red where its rows zigzag. `picture` is RGB, of the frame's size.
PELWAVE_API void draw_combing(const Device& device, const Input& frame, const Output& picture);

}  // namespace pelwave
