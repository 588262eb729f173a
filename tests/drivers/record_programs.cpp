// Writes the programs that the library builds for AMD's and Intel's GPUs into a folder, as MAKER/NUMBER.cl and
// .options.

#include <algorithm>
#include <fstream>
#include <iostream>

#include <pelwave/pelwave.hpp>

#include "codec/ht/job_order.hpp"
#include "drivers/posing_driver.hpp"

namespace {

using namespace pelwave;
using namespace pelwave::test;

/// Large enough to get the kernels that are built for its format.
HostImage ramp(const Format& format) {
    HostImage picture({{256, 256}, format});
    std::ranges::generate(picture.bytes(), [count = 0]() mutable { return static_cast<std::byte>(count++ / 5); });
    return picture;
}

std::vector<Codestream> encode_in_usual_ways(const Device& on) {
    std::vector<Codestream> files;
    for (const BlockCoder coder : {BlockCoder::ht, BlockCoder::mq}) {
        files.push_back(Encoder(on, {.coder = coder}).encode(ramp(rgb8).view()));
        files.push_back(Encoder(on, {.coder = coder, .bytes = 20'000}).encode(ramp(rgb8).view()));
    }
    return files;
}

void use_codec(const Device& on, const std::vector<Codestream>& files) {
    encode_in_usual_ways(on);
    Encoder(on).encode(ramp(Format(SampleType::u16)).view());
    for (const Codestream& file : files) Decoder(on).decode(file.bytes());
    Decoder(on, {.components = {2, 1, 0}}).decode(files[0].bytes());

    // What only deeper or rare files need.
    detail::DeviceState& state = on.state();
    detail::ht_kernel(state, SampleType::i32, "decode_team.cl", "", "-DSPANS=1");
    for (const char* file : {"encode_solo.cl", "decode_solo.cl", "refine.cl"})
        detail::ht_kernel(state, SampleType::i16, file, "");
    for (const char* file : {"codec/roi.cl", "codec/transcode/recode.cl"}) state.programs().get(file, "-DINDEX=short");
    state.programs().get("image/staging/packing.cl");
}

void use_pixel_kernels(const Device& on) {
    const Image rgb = upload(on, ramp(rgb8).view());
    const Image grey = upload(on, ramp(Format(SampleType::u8)).view());
    const Image floats(on, {grey.shape().extent, Format(SampleType::f32)}, {Storage::image});
    copy(grey, floats);
    fill(floats, {0});
    add(rgb, rgb);
    for (const Image& image : {rgb, floats}) {
        statistics(image);
        compare(image, image);
    }
    histogram(grey);
    convolve(grey, {.across = {0.25, 0.5, 0.25}});
    for (const Filter filter : {Filter::nearest, Filter::lanczos}) resample(grey, {300, 256}, filter);
    yuv_to_rgb(rgb_to_yuv(rgb, ColourTransform::reversible), ColourTransform::reversible, rgb8);
    video_to_rgb(rgb_to_video(rgb));
    field_difference(grey);
    draw_combing(on, grey, rgb);
    FieldMeter meter(on);
    for (int frame = 0; frame < 2; ++frame) meter.measure(grey);
}

void record(const PosedDevice& posed, const std::vector<Codestream>& files, const std::filesystem::path& folder) {
    PosingDriver driver({posed});
    driver.is_dry = true;
    const Device on = Device::select("0", {.cache_folder = ""});
    use_codec(on, files);
    use_pixel_kernels(on);
    std::filesystem::create_directories(folder);
    for (std::size_t index = 0; index < driver.builds.size(); ++index) {
        std::ofstream(folder / fmt::format("{:02}.cl", index)) << driver.builds[index].source;
        std::ofstream(folder / fmt::format("{:02}.options", index)) << driver.builds[index].options;
    }
}

}  // namespace

int main(int count, char** arguments) {
    try {
        if (count != 2) throw std::invalid_argument("usage: record_programs FOLDER");
        const std::filesystem::path folder = arguments[1];
        // A dry run makes no codestreams to decode.
        const std::vector<Codestream> files = encode_in_usual_ways(Device::best());
        record(radeon_on_rocm(), files, folder / "amd");
        record(iris_xe(), files, folder / "intel");
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
