#include "io/tiff/geo_tags.hpp"

#include <array>

#include <pelwave/error.hpp>

#include "io/formats.hpp"

namespace pelwave::detail {

namespace {

struct GeoTag {
    std::uint32_t number;
    TIFFDataType type;
    const char* name;
    /// Whether it helps to place the picture on the Earth. The others tell what its samples mean.
    bool places = true;
};

constexpr std::array<GeoTag, 9> geo_tags{{{33550, TIFF_DOUBLE, "ModelPixelScale"},
                                          {33922, TIFF_DOUBLE, "ModelTiepoint"},
                                          {34264, TIFF_DOUBLE, "ModelTransformation"},
                                          {34735, TIFF_SHORT, "GeoKeyDirectory"},
                                          {34736, TIFF_DOUBLE, "GeoDoubleParams"},
                                          {34737, TIFF_ASCII, "GeoAsciiParams"},
                                          {TIFFTAG_RPCCOEFFICIENT, TIFF_DOUBLE, "RPCCoefficient"},
                                          {TIFFTAG_GDAL_METADATA, TIFF_ASCII, "GDALMetadata", false},
                                          {TIFFTAG_GDAL_NODATA, TIFF_ASCII, "GDALNoData", false}}};

struct GeoValue {
    const GeoTag* tag = nullptr;
    std::uint32_t count = 0;
    const void* data = nullptr;
};

/// libtiff makes up a field, with a count of 32 bits, for a tag that it does not know. If libgeotiff or GDAL is in the
/// process, it knows them, with a count of 16 bits or none.
std::vector<GeoValue> geo_values_of(const TiffFile& file) {
    std::vector<GeoValue> values;
    for (const GeoTag& tag : geo_tags) {
        const TIFFField* field = TIFFFindField(file.get(), tag.number, tag.type);
        if (field == nullptr || (!tag.places && values.empty())) continue;
        GeoValue value{&tag};
        std::uint16_t short_count = 0;
        const int count_bytes = TIFFFieldSetGetCountSize(field);
        if (count_bytes == 0) TIFFGetField(file.get(), tag.number, &value.data);
        if (count_bytes == 2) TIFFGetField(file.get(), tag.number, &short_count, &value.data);
        if (count_bytes == 4) TIFFGetField(file.get(), tag.number, &value.count, &value.data);
        value.count += short_count;
        if (value.data != nullptr) values.push_back(value);
    }
    return values;
}

}  // namespace

std::vector<std::uint32_t> geo_tags_of(const TiffFile& file) {
    std::vector<std::uint32_t> numbers;
    for (const GeoValue& value : geo_values_of(file)) numbers.push_back(value.tag->number);
    return numbers;
}

void copy_geo_tags(const TiffFile& from, TiffFile& to) {
    for (const auto& [tag, count, data] : geo_values_of(from)) {
        if (TIFFFindField(to.get(), tag->number, TIFF_ANY) == nullptr) {
            const TIFFFieldInfo field{tag->number,
                                      TIFF_VARIABLE2,
                                      TIFF_VARIABLE2,
                                      tag->type,
                                      FIELD_CUSTOM,
                                      1,
                                      1,
                                      const_cast<char*>(tag->name)};
            to.check(TIFFMergeFieldInfo(to.get(), &field, 1) == 0);
        }
        const bool takes_count = TIFFFieldPassCount(TIFFFindField(to.get(), tag->number, TIFF_ANY)) != 0;
        takes_count ? to.set(tag->number, count, data) : to.set(tag->number, data);
    }
}

std::vector<std::uint8_t> geotiff_of(const TiffFile& file) {
    if (geo_values_of(file).empty()) return {};
    VectorSink sink;
    TiffFile tiny(sink, false);
    for (const int tag : {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH, TIFFTAG_SAMPLESPERPIXEL, TIFFTAG_ROWSPERSTRIP})
        tiny.set(tag, 1);
    tiny.set(TIFFTAG_BITSPERSAMPLE, 8);
    tiny.set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    tiny.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    copy_geo_tags(file, tiny);
    std::uint8_t pixel = 0;
    tiny.check(TIFFWriteEncodedStrip(tiny.get(), 0, &pixel, 1) == 1);
    tiny.finish();
    return sink.bytes;
}

bool is_sound_geotiff(ByteSpan geotiff) {
    try {
        const MemorySource source(geotiff);
        return !geo_values_of(TiffFile(source)).empty();
    } catch (const Error&) {
        return false;
    }
}

}  // namespace pelwave::detail
