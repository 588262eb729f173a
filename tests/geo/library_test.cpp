#include "geo/geo_files.hpp"
#include "geo/geotiff.hpp"
#include "support/devices.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

using detail::GeoTiff;
using Numbers = std::vector<double>;

GeoTiff tags_in(const Metadata& metadata) {
    return detail::read_geotiff(metadata.geotiff).value_or(GeoTiff());
}

/// The key of the CRS and its code, the corner, and whether there is a warning.
std::string reading_of(const std::string& gml) {
    Metadata metadata{.gml = gml};
    const bool warns = !gml_to_geotiff(metadata).empty();
    const GeoTiff tags = tags_in(metadata);
    const bool is_matrix = !tags.transformation.empty();
    return fmt::format("{} at {} {}{}",
                       tags.keys.empty() ? "none" : fmt::format("{}={}", tags.keys.at(12), tags.keys.at(15)),
                       is_matrix ? tags.transformation.at(3) : tags.tie_points.at(3),
                       is_matrix ? tags.transformation.at(7) : tags.tie_points.at(4), warns ? "?" : "");
}

TEST(Georeferencing, TheAxisOrderIsFoundOrIsSaidToBeAGuess) {
    for (const char* name : {"urn:ogc:def:crs:EPSG::4326", "urn:x-ogc:def:crs:EPSG:6.6:4326",
                             "https://www.opengis.net/def/crs/EPSG/0/4326"})
        EXPECT_EQ(reading_of(gml_with(name, "49.5 10.5", "0 1", "-1 0")), "2048=4326 at 10 50") << name;
    for (const char* name :
         {"EPSG:4326", "http://www.opengis.net/gml/srs/epsg.xml#4326", "urn:ogc:def:crs:OGC:1.3:CRS84"})
        EXPECT_EQ(reading_of(gml_with(name, "10.5,49.5", "1,0", "0,-1")), "2048=4326 at 10 50") << name;
    const auto in_epsg = [](int code, const char* origin, const char* across, const char* down) {
        return reading_of(gml_with(fmt::format("urn:ogc:def:crs:EPSG::{}", code), origin, across, down));
    };
    // Writers that pay no heed to the order, and a picture that is stored from the south up.
    EXPECT_EQ(in_epsg(4326, "10.5 49.5", "1 0", "0 -1"), "2048=4326 at 10 50?");
    EXPECT_EQ(in_epsg(4326, "-122.5 0.5", "1 0", "0 1"), "2048=4326 at -123 0?");
    EXPECT_EQ(in_epsg(4326, "0.5 10.5", "0 1", "1 0"), "2048=4326 at 10 0");
    // A projected CRS among the geographic codes, and pictures that are upside down.
    EXPECT_EQ(in_epsg(4547, "2999 5001", "0 2", "-2 0"), "3072=4547 at 5000 3000");
    EXPECT_EQ(in_epsg(3035, "3001 4999", "0 -2", "2 0"), "3072=3035 at 5000 3000?");
    EXPECT_EQ(in_epsg(2056, "4999 3001", "-2 0", "0 2"), "3072=2056 at 5000 3000?");
    EXPECT_EQ(in_epsg(32633, "4999 3001", "-2 0", "0 2"), "3072=32633 at 5000 3000");
    EXPECT_EQ(in_epsg(900913, "5001 2999", "2 0", "0 -2"), "none at 5000 3000?");
    EXPECT_EQ(reading_of(gml_with("gmljp2://xml/CRSDictionary.gml#crs1", "5001 2999", "2 0", "0 -2")),
              "none at 5000 3000?");
}

TEST(Georeferencing, WhatGmlHoldsBesidesItsGridIsNamed) {
    Metadata metadata{.gml = utm_gml("<gml:description>Lake</gml:description>")};
    EXPECT_TRUE(any_says(gml_to_geotiff(metadata), "such as its description"));
    EXPECT_EQ(tags_in(metadata).tie_points, (Numbers{0, 0, 0, 500000, 4000000, 0}));
    std::string deep;
    for (const char* tag : {"<a>", "</a>"}) {
        for (int depth = 0; depth < 100000; ++depth) deep += tag;
    }
    for (const std::string& bad : {std::string("<a>"), std::string("<a/>"), utm_gml(deep),
                                   gml_with("", "nan 1", "1 0", "0 1"), gml_with("", "1 1", "1 1", "2 2"),
                                   R"(<!DOCTYPE a [<!ENTITY e "1 1">]>)" + gml_with("", "&e;", "1 0", "0 -1")}) {
        Metadata converted{.gml = bad}, moved{.gml = bad};
        EXPECT_TRUE(any_says(gml_to_geotiff(converted), "no rectified grid"));
        EXPECT_TRUE(any_says(move_georeferencing(moved, {1, 1}), "no rectified grid"));
        EXPECT_EQ(converted, Metadata());
        EXPECT_EQ(moved, Metadata());
    }
}

TEST(Georeferencing, GmlIsRewrittenForASelectionAndEncodedAgain) {
    const std::string more = R"(<gml:boundedBy><gml:Envelope><gml:lowerCorner>500000 3999520</gml:lowerCorner>
        <gml:upperCorner>500640 4000000</gml:upperCorner></gml:Envelope></gml:boundedBy><gml:startPoint>1 48</gml:startPoint>
        <rangeType><DataRecord><field name="a"/><field name="b"/><field name="c"/></DataRecord></rangeType>)";
    Random random(1);
    const HostImage picture = make_picture({{64, 48}, rgb8}, Content::smooth, random);
    Encoder encoder(device(), {.container = Container::jph});
    const Codestream file = encoder.encode(picture.view(), {.gml = utm_gml(more)});
    const Reader reader(file.bytes());
    EXPECT_EQ(reader.info().metadata.gml, utm_gml(more));
    EXPECT_TRUE(reader.info().metadata.unread.empty());
    const Metadata part = reader.info({.reduce = 1, .region = Box{4, 6, 20, 10}, .components = {2, 0}}).metadata;
    for (const char* text :
         {"pos>500050 3999930<", ">20 0<", ">0 -20<", "high>10 5<", "startPoint>1 5<", "lowerCorner>500040 3999840<",
          "upperCorner>500240 3999940<", R"(<DataRecord><field name="c"/><field name="a"/></DataRecord>)"})
        EXPECT_NE(part.gml.find(text), std::string::npos) << text << " in " << part.gml;
}

class GeoreferencedFiles : public InFolder {};

TEST_F(GeoreferencedFiles, ACodestreamsOriginAndSubsamplingCount) {
    NEEDS_PROGRAM("opj_compress");
    put("a.raw", std::string(64 * 48 * 3 / 2, 'a'));
    Random random(2);
    save(make_picture({{64, 48}, Format()}, Content::smooth, random).view(), folder_ / "b.pgm");
    ASSERT_TRUE(
        works("opj_compress -i a.raw -F 64,48,3,8,u@1x1:2x2:2x2 -n 3 -o a.jp2 && opj_compress -i b.pgm -d 5,3 -n 3 -o "
              "b.jp2"));
    const auto place_of = [&](const std::string& name, const Selection& selection) {
        const ByteString file =
            bytes_of(get(name) + boxed("asoc", boxed("lbl ", "gml.root-instance") + boxed("xml ", utm_gml())));
        Metadata metadata = Reader(file).info(selection).metadata;
        gml_to_geotiff(metadata);
        const GeoTiff tags = tags_in(metadata);
        return Numbers{tags.tie_points.at(3), tags.tie_points.at(4), tags.pixel_scale.at(0)};
    };
    EXPECT_EQ(place_of("a.jp2", {.region = Box{3, 2, 20, 20}, .components = {1}}), (Numbers{500040, 3999980, 20}));
    EXPECT_EQ(place_of("b.jp2", {.region = Box{1, 2, 20, 20}}), (Numbers{500010, 3999980, 10}));
    // The first sample at a quarter of the size lies at (8, 4) of the reference grid.
    EXPECT_EQ(place_of("b.jp2", {.reduce = 2}), (Numbers{500030, 3999990, 40}));
    const PixelMap map = pixel_map(Reader(fs::path(folder_ / "b.jp2")).header(), {.reduce = 2});
    EXPECT_EQ((Numbers{map.x, map.y, map.step_x}), (Numbers{3, 1, 4}));
}

TEST(Georeferencing, StatisticsAndListsOfNoDataFollowThePicture) {
    Metadata metadata{
        .geotiff = detail::write_geotiff(
            {.tie_points = Numbers(6),
             .gdal_metadata =
                 R"(<GDALMetadata><Item name="NODATA_VALUES">1 2 3</Item><Item name="STATISTICS_MEAN" sample="2">5</Item></GDALMetadata>)"})};
    EXPECT_TRUE(select_bands(metadata, std::array{2, 0}).empty());
    EXPECT_NE(tags_in(metadata).gdal_metadata.find(R"(sample="0">5)"), std::string::npos);
    EXPECT_TRUE(any_says(move_georeferencing(metadata, {1, 1}), "statistics"));
    EXPECT_EQ(tags_in(metadata).gdal_metadata, R"(<GDALMetadata><Item name="NODATA_VALUES">3 1</Item></GDALMetadata>)");
    EXPECT_TRUE(fails(ErrorKind::argument, "steps above 0", [&] { move_georeferencing(metadata, {0, 0, 0}); }));
}

TEST(Georeferencing, TruncatedTagsAreDroppedByNameAndDamageNeverThrows) {
    const ByteString tags = detail::write_geotiff({{1, 1, 0},
                                                   Numbers(6),
                                                   Numbers(16),
                                                   {1, 1, 0, 1, 1025, 0, 1, 2},
                                                   {1},
                                                   "a|",
                                                   Numbers(92),
                                                   R"(<a><Item sample="0"/></a>)",
                                                   "-9"});
    // The last four bytes link to no further directory.
    for (std::ptrdiff_t size = 1; size < std::ssize(tags) - 4; size += 7) {
        Metadata metadata{.geotiff = {tags.begin(), tags.begin() + size}};
        EXPECT_TRUE(any_says(move_georeferencing(metadata, {1, 1}), "damaged")) << size;
        EXPECT_TRUE(metadata.geotiff.empty());
    }
    Random random(3);
    for (int round = 0; round < 1000; ++round) {
        Metadata metadata{.geotiff = tags, .gml = utm_gml()};
        metadata.geotiff[random.size(0, static_cast<int>(tags.size()) - 1)] = random.small(0, 255);
        metadata.gml[random.size(0, static_cast<int>(metadata.gml.size()) - 1)] =
            static_cast<char>(random.small(0, 127));
        select_bands(metadata, std::array{1, 0});
        move_georeferencing(metadata, {3, 4, 2, 2, {5, 5}});
        gml_to_geotiff(metadata);
        ASSERT_TRUE(metadata.gml.empty() && detail::read_geotiff(metadata.geotiff)) << round;
    }
}

TEST_F(GeoreferencedFiles, SidecarsAreFoundAlikeByNameAndFromTheListing) {
    for (const char* name : {"a.TFW", "a.tif.aux.xml", "a_rpc.txt", "a.pgw", "ab.wld", "a.prj/x"}) put(name, "1");
    SidecarFinder finder;
    for (int round = 0; round < 12; ++round) {
        EXPECT_EQ(finder.beside(folder_ / "a.tif"),
                  (std::vector<fs::path>{folder_ / "a.tif.aux.xml", folder_ / "a.TFW", folder_ / "a_rpc.txt"}));
        EXPECT_TRUE(finder.beside(folder_ / "b.tif").empty());
    }
    Metadata metadata;
    const std::vector<std::string> warnings = add_sidecars(metadata, finder.beside(folder_ / "a.tif"));
    EXPECT_EQ(metadata, Metadata());
    for (const char* name : {"a.tif.aux.xml", "a.TFW", "a_rpc.txt"})
        EXPECT_TRUE(any_says(warnings, name + std::string(" is passed over")));

    put("a.pgw", "2,5\r\n0\r\n0\r\n-2,5\r\n+1,125E1\r\n18,75\r\n");
    EXPECT_TRUE(any_says(add_sidecars(metadata, finder.beside(folder_ / "a.png")), "a.pgw gives the georeferencing"));
    EXPECT_EQ(tags_in(metadata).tie_points, (Numbers{0, 0, 0, 10, 20, 0}));
    EXPECT_TRUE(any_says(add_sidecars(metadata, finder.beside(folder_ / "a.png")), "georeferenced already"));
}

}  // namespace
}  // namespace pelwave::test
