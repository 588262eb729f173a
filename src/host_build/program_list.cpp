#include "host_build/program_list.hpp"

#include <algorithm>
#include <map>

#include "device/kernel_sources.hpp"
#include "image/kernel/authors_source.hpp"
#include "image/kernel/program_text.hpp"
#include "ops/level_kind.hpp"

namespace pelwave::detail {

namespace {

using InstructionSets = std::vector<InstructionSet>;
using Defines = std::map<std::string, std::string>;

// Each build costs time and space, so rare work gets only the one that runs everywhere.
const InstructionSets rare{InstructionSet::baseline};
const InstructionSets usual{InstructionSet::baseline, InstructionSet::avx2};
const InstructionSets hot{InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512};
// These have a general kernel to fall back on.
const InstructionSets usual_format{InstructionSet::avx2};
const InstructionSets hot_format{InstructionSet::avx2, InstructionSet::avx512};

class ProgramList {
public:
    std::vector<HostProgram> programs;

    void add_block_coders() {
        for (const SampleType index : {SampleType::i16, SampleType::i32, SampleType::i64}) {
            const bool is_wide = index == SampleType::i64;
            const std::string bits = fmt::format("-DINDEX_BITS={}", 8 * size_of(index));
            const std::string type = fmt::format("-DINDEX={}", kernel_type(index));
            for (const char* file :
                 {"ht/decode_solo.cl", "ht/encode_solo.cl", "mq/decode/decode_blocks.cl", "mq/encode/encode_blocks.cl"})
                add(fmt::format("codec/{}", file), bits, is_wide ? rare : hot);
            if (!is_wide) add("codec/ht/choose_indices.cl", bits, usual);
            add("codec/ht/refine.cl", bits, is_wide ? rare : usual);
            add("codec/encode/count_magnitudes.cl", bits + " -DGROUP_SIZE=1", rare);
            add("codec/roi.cl", type, rare);
            add("codec/transcode/recode.cl", type, rare);
        }
        for (const char* file : {"codec/encode/gather.cl", "codec/encode/cinema_conversion.cl",
                                 "codec/decode/render.cl", "codec/tiled/copy_rows.cl", "image/staging/packing.cl"}) {
            add(file, "", usual);
        }
    }

    void add_wavelets(Direction direction) {
        using enum SampleType;
        for (const auto& [reversible, band] :
             {std::pair(true, i16), {true, i32}, {true, i64}, {false, i16}, {false, i32}, {false, i64}, {false, f32}}) {
            const bool is_rare = band == i64 || band == f32;
            for (const bool lifts : {true, false}) {
                const LevelKind kind{.lifts = lifts, .reversible = reversible, .band = band};
                LevelKind inner = kind;
                inner.outermost = false;
                inner.sample = reversible ? band : f32;
                add(inner, direction, lifts && !is_rare ? hot : rare);
                LevelKind general = kind;
                general.is_general = true;
                add(general, direction, rare);
                add(in_colour(general, 3, false), direction, rare);
                if (lifts && !is_rare) add_usual_formats(kind, direction);
            }
        }
    }

    void add_pixel_kernels() {
        for (const char* way : {"BY_BITS", "BY_CLAMPING", "BY_RATIO", "BY_VALUE"}) {
            for (const char* file : {"image/copy.cl", "ops/resample_nearest.cl"}) add_pixels(file, {{way, "1"}});
        }
        for (const char* axis : {"0", "1", "2"}) {
            add_pixels("ops/resample_axis.cl", {{"AXIS", axis}}, usual);
            add_pixels("ops/convolve.cl", {{"AXIS", axis}});
        }
        for (const char* linear : {"0", "1"}) {
            for (const char* file : {"ops/warp.cl", "ops/remap.cl"}) add_pixels(file, {{"LINEAR", linear}});
        }
        for (const Defines& work : {Defines(), Defines{{"WORK_IN_LONG", "1"}}}) {
            for (const char* file : {"ops/split_axis.cl", "ops/join_axis.cl"}) add_pixels(file, work);
        }
        add("ops/resample_weights.cl", "", rare);
        for (const char* file :
             {"image/fill.cl", "ops/map_channels.cl", "ops/scale_tensor.cl", "ops/compare_floats.cl",
              "ops/compare_integers.cl", "ops/float_statistics.cl", "ops/integer_statistics.cl", "ops/scale.cl",
              "ops/turn.cl", "ops/map_bounds.cl", "ops/look_up_curves.cl", "ops/look_up_cube.cl"}) {
            add_pixels(file, {});
        }
        for (const Defines& work : {Defines(), Defines{{"WORK_IN_INT", "1"}}, Defines{{"WORK_IN_LONG", "1"}}}) {
            for (const char* file : {"ops/histogram.cl", "ops/colour_forward.cl", "ops/colour_inverse.cl"})
                add_pixels(file, work);
            for (const char* operation : {"ADD", "SUBTRACT", "MULTIPLY", "ABSOLUTE_DIFFERENCE"}) {
                Defines defines = work;
                defines[operation] = "1";
                defines.insert({{"ADD", "0"}, {"SUBTRACT", "0"}, {"MULTIPLY", "0"}, {"ABSOLUTE_DIFFERENCE", "0"}});
                add_pixels("ops/arithmetic.cl", defines);
            }
        }
    }

private:
    static LevelKind in_colour(LevelKind kind, int components, bool interleaved) {
        kind.components = components;
        kind.interleaved = interleaved;
        kind.colour = true;
        return kind;
    }

    void add_usual_formats(LevelKind kind, Direction direction) {
        // OpenJPEG's callers take planes of 32 bits.
        if (direction == Direction::synthesis) {
            kind.sample = SampleType::u32;
            add(kind, direction, usual_format);
            add(in_colour(kind, 3, false), direction, usual_format);
        }
        for (const SampleType sample : {SampleType::u8, SampleType::u16, SampleType::i16}) {
            if (sample == SampleType::u8 && kind.reversible && kind.band != SampleType::i16) continue;
            kind.sample = sample;
            kind.check_range = direction == Direction::analysis && sample != SampleType::u8;
            add(kind, direction, sample == SampleType::i16 ? usual_format : hot_format);
            if (sample == SampleType::i16) continue;
            LevelKind rgb = in_colour(kind, 3, true);
            add(rgb, direction, hot_format);
            add(in_colour(kind, 3, false), direction, usual_format);
            if (sample != SampleType::u8) continue;
            add(in_colour(kind, 4, true), direction, usual_format);
            rgb.colour = false;
            add(rgb, direction, usual_format);
        }
    }

    void add(const LevelKind& kind, Direction direction, const InstructionSets& sets) {
        add(level_file(direction), level_defines(kind, direction), sets);
    }

    void add(std::string_view file, const std::string& defines, const InstructionSets& sets) {
        const std::string key = host_program_key(file, defines);
        if (std::ranges::count(programs, key, &HostProgram::key) == 0)
            programs.push_back({key, expanded_source(file), defines, sets});
    }

    void add_pixels(const char* file, const Defines& defines, const InstructionSets& sets = rare) {
        const KernelOptions options{.defines = defines, .name = file};
        const std::string source = SourceBuilder().include(file).text();
        const Signature signature = read_signature(source, file);
        programs.push_back({host_program_key(file, define_options(options)),
                            program_text(signature, general_definitions(signature),
                                         authors_text(options, adapted_source(source, signature))),
                            "", sets});
    }
};

}  // namespace

std::vector<HostProgram> host_program_list() {
    ProgramList list;
    list.add_block_coders();
    list.add_wavelets(Direction::analysis);
    list.add_wavelets(Direction::synthesis);
    list.add_pixel_kernels();
    std::ranges::sort(list.programs, {}, &HostProgram::key);
    return list.programs;
}

}  // namespace pelwave::detail
