// Writes the programs that the library builds for a maker's GPU, as NUMBER.cl and NUMBER.options.
// Arguments: amd, intel or nvidia, and a folder.

#include <algorithm>
#include <fstream>
#include <iostream>

#include <pelwave/pelwave.hpp>

#include "codec/ht/job_order.hpp"
#include "drivers/posing_driver.hpp"

namespace {

using namespace pelwave;
using namespace pelwave::test;

HostImage ramp() {
    HostImage picture({{256, 256}, Format(SampleType::u8, 3)});
    std::ranges::generate(picture.bytes(), [count = 0]() mutable { return static_cast<std::byte>(count++ / 5); });
    return picture;
}

std::vector<EncodeOptions> usual_encodings() {
    return {{}, {.bytes = 20'000}, {.coder = BlockCoder::mq}, {.coder = BlockCoder::mq, .bytes = 20'000}};
}

void do_usual_work(const Device& on, const std::vector<Codestream>& files) {
    const HostImage picture = ramp();
    for (const EncodeOptions& options : usual_encodings()) Encoder(on, options).encode(picture.view());
    for (const Codestream& file : files) Decoder(on).decode(file.bytes());
    Decoder(on, {.components = {2, 1, 0}}).decode(files[0].bytes());
    const Image image = upload(on, picture.view());
    add(image, image);
    statistics(image);

    // What only rare files need.
    detail::DeviceState& state = on.state();
    for (const char* file : {"encode_solo.cl", "decode_solo.cl", "refine.cl"})
        detail::ht_kernel(state, SampleType::i16, file, "");
    for (const char* file : {"codec/roi.cl", "codec/transcode/recode.cl"}) state.programs().get(file, "-DINDEX=short");
    for (const char* file : {"image/staging/packing.cl", "ops/resample_weights.cl"}) state.programs().get(file);
}

void record(const std::string& maker, const std::filesystem::path& folder) {
    // A dry run makes no codestreams.
    const Device real = Device::best();
    std::vector<Codestream> files;
    for (const EncodeOptions& options : usual_encodings())
        files.push_back(Encoder(real, options).encode(ramp().view()));

    const std::map<std::string, PosedDevice> posed{
        {"amd", radeon_on_rocm()}, {"intel", iris_xe()}, {"nvidia", rtx_3060()}};
    PosingDriver driver({posed.at(maker)});
    driver.is_dry = true;
    do_usual_work(Device::select("0", {.cache_folder = ""}), files);
    for (std::size_t index = 0; index < driver.builds.size(); ++index) {
        std::ofstream(folder / fmt::format("{:02}.cl", index)) << driver.builds[index].source;
        std::ofstream(folder / fmt::format("{:02}.options", index)) << driver.builds[index].options;
    }
}

}  // namespace

int main(int count, char** arguments) {
    try {
        if (count != 3) throw std::invalid_argument("usage: record_programs amd|intel|nvidia FOLDER");
        record(arguments[1], arguments[2]);
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
