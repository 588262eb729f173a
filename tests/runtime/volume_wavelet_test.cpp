#include "runtime/places.hpp"
#include "support/reference_transforms.hpp"

namespace pelwave::test {
namespace {

struct Volume {
    Extent size;
    Extent origin;
    std::vector<double> samples{};

    double& at(const Extent& place) {
        return samples[(place.depth * size.height + place.height) * size.width + place.width];
    }
};

/// The low and the high band along an axis, by the reference for rows.
std::array<Volume, 2> split_along(Volume volume, int axis, Wavelet wavelet) {
    std::array bands{volume, volume};
    for (const int high : {0, 1}) {
        Volume& band = bands.at(high);
        band.origin[axis] = (volume.origin[axis] + 1 - high) / 2;
        band.size[axis] = (volume.origin[axis] + volume.size[axis] + 1 - high) / 2 - band.origin[axis];
        band.samples.resize(band.size.pixels());
    }
    for (std::size_t index = 0; index < volume.size.pixels(); ++index) {
        Extent place{index % volume.size.width, index / volume.size.width % volume.size.height,
                     index / volume.size.width / volume.size.height};
        if (place[axis] != 0) continue;
        Plane row{volume.origin[axis], 0, {volume.size[axis]}, {}};
        for (; place[axis] < volume.size[axis]; ++place[axis]) row.samples.push_back(volume.at(place));
        const std::vector<Plane> halves = reference_level(row, wavelet);
        for (const int high : {0, 1}) {
            for (place[axis] = 0; place[axis] < bands.at(high).size[axis]; ++place[axis])
                bands.at(high).at(place) = halves[high].samples[place[axis]];
        }
    }
    return bands;
}

testing::AssertionResult is_band(const Image& band, Volume expected, double tolerance) {
    if (band.shape().extent != expected.size) return testing::AssertionFailure() << to_string(band.shape());
    return holds(
        download(band),
        [&](std::size_t x, std::size_t y, std::size_t z, int) {
            return expected.at({x, y, z});
        },
        tolerance);
}

TEST(VolumeWavelets, AgreeWithTheReferenceAndComeBack) {
    Random random(40);
    for (int round = 0; round < rounds(12, 2); ++round) {
        const bool is_exact = round % 2 == 0;
        const Shape shape{{random.size(1, 21), random.size(1, 12), random.size(2, 9)}, Format::integer(12)};
        const HostImage content = make_picture(shape, Content::noise, random);
        const WaveletOptions options{is_exact ? Wavelet::reversible_5_3 : Wavelet::irreversible_9_7,
                                     random.small(1, 3),
                                     {random.size(0, 3), random.size(0, 3), random.size(0, 3)},
                                     true};
        const Subbands bands = forward_wavelet(upload(device(), content.view()), options);
        Volume low{shape.extent, {options.origin.x, options.origin.y, options.origin.z}, samples_of(content.view())};
        for (double& sample : low.samples) sample -= 2048;
        for (int level = 1; level <= options.levels; ++level) {
            const Volume signal = low;
            for (int index = 0; index < 8; ++index) {
                Volume band = signal;
                for (int axis = 2; axis >= 0; --axis)
                    band = split_along(band, axis, options.wavelet).at(index >> axis & 1);
                if (index == 0) low = band;
                if (index == 0 && level < options.levels) continue;
                EXPECT_TRUE(is_band(bands.band(level, static_cast<Orientation>(index % 4), index >= 4), band,
                                    is_exact ? 0 : 0.05));
            }
        }
        EXPECT_TRUE(agree(content.view(), download(inverse_wavelet(bands)).view()));
    }
}

TEST(VolumeWavelets, TheLayersOfAnArrayGoEachByItself) {
    Random random(41);
    for (const Shape& shape : {Shape{{33, 20, 3}, Format(SampleType::u8, 3), 1, Dimensions::d2_array},
                               Shape{{45, 4}, Format(SampleType::i16), 1, Dimensions::d1_array}}) {
        const bool has_rows = shape.dimensions == Dimensions::d1_array;
        const auto layer_of = [&](const Image& image) {
            const Extent size = image.shape().extent;
            return image.crop(has_rows ? Box{0, 2, size.width, 1} : Box{0, 0, size.width, size.height, 2});
        };
        const Image image = upload(device(), make_picture(shape, Content::noise, random).view());
        const WaveletOptions options{.levels = 2, .origin = {1, 0}, .level_shift = true, .colour_transform = !has_rows};
        const Subbands all = forward_wavelet(image, options), one = forward_wavelet(layer_of(image), options);
        for (const auto& [level, orientation] :
             {std::pair(1, Orientation::hl), {2, Orientation::hl}, {2, Orientation::ll}})
            EXPECT_EQ(samples_of(download(layer_of(all.band(level, orientation))).view()),
                      samples_of(download(one.band(level, orientation)).view()));
        EXPECT_TRUE(same_bytes(download(inverse_wavelet(all)), download(image)));
    }
}

TEST(VolumeWavelets, StreamThroughTheBudget) {
    Random random(42);
    const HostImage content = make_picture({{64, 48, 40}, Format(SampleType::u16)}, Content::noise, random);
    const Device small = open_device({.memory_budget = 60'000});
    const WaveletOptions options{.levels = 2};
    std::vector<HostImage> bands;
    std::vector<Output> outputs;
    std::vector<Input> inputs;
    for (const Shape& shape : band_shapes(content.shape(), options)) {
        outputs.emplace_back(bands.emplace_back(shape).view());
        inputs.emplace_back(bands.back().view());
    }
    forward_wavelet(small, content.view(), outputs, options);
    EXPECT_TRUE(same_bytes(
        bands.back(),
        download(forward_wavelet(upload(device(), content.view()), options).band(1, Orientation::hh, true))));
    const HostImage back(content.shape());
    inverse_wavelet(small, inputs, back.view(), options);
    EXPECT_TRUE(same_bytes(back, content));
}

}  // namespace
}  // namespace pelwave::test
