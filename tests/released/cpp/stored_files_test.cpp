#include <cctype>

#include <pelwave/y4m.hpp>

#include "common.hpp"

namespace released {
namespace {

std::filesystem::path stored(const std::string& name) {
    return std::filesystem::path(RELEASED_FILES) / name;
}

TEST(ReleasedFiles, GeoTiffTagsComeWithThePicture) {
    for (const char* name : {"geo.jp2", "geo.jph"}) {
        const FileSource file(stored(name));
        EXPECT_EQ(samples(Decoder(device()).decode(file)), samples(ramp())) << name;
        const FileInfo info = inspect(file);
        EXPECT_TRUE(info.warnings.empty());
        // The tags are the whole of a UUID box, after its header and identifier.
        const auto box = std::ranges::find(info.boxes, "uuid", &BoxInfo::type);
        ASSERT_NE(box, info.boxes.end());
        const std::string tags = text_of(info.metadata.geotiff);
        EXPECT_EQ(tags, text_in(stored(name)).substr(box->offset + 24, box->bytes - 24));
        EXPECT_NE(tags.find("UTM zone 33N|"), std::string::npos);
    }
}

TEST(ReleasedFiles, VideoTagsComeWithTheFrame) {
    const FileSource file(stored("video.jph"));
    const FileInfo info = inspect(file);
    const std::optional<VideoTags> tags = find_video_comment(info.comments);
    ASSERT_TRUE(tags);
    EXPECT_EQ(std::pair(tags->rate.numerator, tags->rate.denominator), std::pair(30000U, 1001U));
    EXPECT_EQ(std::pair(tags->pixel_aspect.numerator, tags->pixel_aspect.denominator), std::pair(10U, 11U));
    EXPECT_EQ(tags->interlacing, Interlacing::top_first);
    EXPECT_EQ(tags->chroma, "420mpeg2");
    EXPECT_EQ(tags->extensions, std::vector<std::string>{"XCOLORRANGE=LIMITED"});

    const FrameLayout layout = decoded_layout(info);
    ASSERT_EQ(layout, (FrameLayout{.extent = size, .components = 3, .is_ycbcr = true, .chroma_spacing = {2, 2}}));
    ByteVector frame(layout.bytes()), again(layout.bytes());
    Decoder decoder(device());
    EXPECT_TRUE(decoder.submit(file, frame, layout).get().empty());
    for (int c = 0; c < 3; ++c) {
        EXPECT_EQ(samples(layout.plane(frame, c)), component_of(ramp({layout.extent_of(c), rgb8}).view(), c));
    }
    decoder.submit(Encoder(device()).submit(frame, layout).get().bytes(), again, layout).get();
    EXPECT_EQ(again, frame);
}

TEST(ReleasedFiles, ATuningGuidesTheChoiceOfStorage) {
    std::string identity = device().info().name + " " + device().info().driver;
    std::ranges::replace_if(
        identity, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
    const auto image_with = [&](const std::string& tuning, Use use, const Format& format) {
        const Folder folder;
        const std::filesystem::path path = folder.put("tuning-" + identity.substr(0, 200) + ".txt", tuning);
        return Image(Device::best({.cache_folder = path.parent_path()}), {size, format}, {.use = use});
    };
    const std::string tuning = text_in(stored("tuning.txt"));
    const Image tuned = image_with(tuning, Use::sampling, r8);
    EXPECT_EQ(tuned.storage(), Storage::buffer);
    EXPECT_NE(tuned.explain(), image_with("", Use::sampling, r8).explain());

    // The file is of a CPU, where buffers always win. Other devices have other words in these places.
    for (const auto& [key, use, format, word, storage] :
         {std::tuple("sampling.grey8 ", Use::sampling, r8, "packed_16", Storage::packed_16),
          std::tuple("neighbourhood.grey ", Use::neighbourhood, Format(SampleType::u16), "packed_4", Storage::packed_4),
          std::tuple("pointwise.colour ", Use::pointwise, rgba8, "image", Storage::image)}) {
        const std::string other =
            std::string(tuning).replace(tuning.find(key) + std::strlen(key), std::strlen("buffer"), word);
        const Storage nearest = Image(device(), {size, format}, {.storage = storage}).storage();
        EXPECT_EQ(image_with(other, use, format).storage(), nearest) << key;
    }
}

}  // namespace
}  // namespace released
