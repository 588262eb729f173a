#include "geo/geo_files.hpp"

namespace pelwave::test {
namespace {

using PeersOfGeoreferencing = WithGdal;

std::string placed(int code, const std::string& transform) {
    return fmt::format("<SRS>EPSG:{}</SRS><GeoTransform>{}</GeoTransform>", code, transform);
}

const std::string in_utm = placed(32633, "500000, 10, 0, 4000000, 0, -20");
const std::string as_gml = "-of JP2OpenJPEG -co GeoJP2=NO -co RESOLUTIONS=3";

TEST_F(PeersOfGeoreferencing, GmlOfEitherVersionAndAxisOrderReachesATiff) {
    const std::string version_2 = " -co GMLJP2V2_DEF=YES";
    const std::vector<std::pair<std::string, std::string>> cases{
        {in_utm, ""},
        {placed(32633, "500000, -6, -8, 4000000, -8, 6"), version_2},
        {placed(4326, "10, 0.001, 0, 50, 0, -0.002"), ""},
        {placed(4326, "10, 0.001, 0, 50, 0, -0.002"), " --config GDAL_JP2K_ALT_OFFSETVECTOR_ORDER YES"},
        {placed(7844, "140, 0.001, 0.0002, -30, 0.0002, -0.001"), version_2},
        {placed(3035, "4321000, 8, 6, 3210000, 6, -8"), ""},
        {placed(2056, "2600000, 2, 0, 1200000, 0, -2"), version_2}};
    for (const auto& [place, options] : cases) {
        SCOPED_TRACE(place + options);
        ASSERT_TRUE(make("a.jp2", place, as_gml + options));
        ASSERT_TRUE(is_silent("pelwave decode a.jp2 whole.tif"));
        EXPECT_TRUE(lies_in("whole.tif", "source.vrt"));
        ASSERT_TRUE(is_silent("pelwave decode a.jp2 part.tif --region 5,8,40,30 --reduce 1"));
        EXPECT_TRUE(lies_in("part.tif", "source.vrt", {6, 8, 2, 2}));
    }
}

TEST_F(PeersOfGeoreferencing, Sentinel2HasItsCrsAndOrigin) {
    NEEDS_SHARED();
    const std::string mask = shared("data/formats/jpeg2000/sentinel2-gml-mask.jp2");
    ASSERT_TRUE(works("pelwave decode " + mask + " a.tif --region 100,200,64,48"));
    const nlohmann::json info = gdal_info("a.tif");
    EXPECT_EQ(info["geoTransform"], nlohmann::json({505980, 60, 0, 5888040, 0, -60}));
    EXPECT_EQ(info["coordinateSystem"]["proj4"], gdal_info(mask)["coordinateSystem"]["proj4"]);
}

TEST_F(PeersOfGeoreferencing, EveryKindOfTagFollowsARegionAReductionACropAndAResize) {
    const std::string as_points = R"(<Metadata><MDI key="AREA_OR_POINT">Point</MDI></Metadata>)";
    const std::string rotated = placed(32633, "500000, 8, 6, 4000000, 6, -8");
    const std::string control_points = R"(<GCPList Projection="EPSG:32633">
        <GCP Pixel="1" Line="2" X="500000" Y="4000000"/><GCP Pixel="60" Line="4" X="500700" Y="4000100"/>
        <GCP Pixel="7" Line="40" X="500100" Y="3999500"/></GCPList>)";
    std::string rpc;
    for (const auto& [key, value] : std::map<std::string, std::string>{{"LINE_OFF", "24"},
                                                                       {"SAMP_OFF", "32"},
                                                                       {"LAT_OFF", "50"},
                                                                       {"LONG_OFF", "10"},
                                                                       {"HEIGHT_OFF", "0"},
                                                                       {"LINE_SCALE", "24"},
                                                                       {"SAMP_SCALE", "32"},
                                                                       {"LAT_SCALE", "0.1"},
                                                                       {"LONG_SCALE", "0.1"},
                                                                       {"HEIGHT_SCALE", "100"},
                                                                       {"LINE_NUM_COEFF", "0 0.25 -1"},
                                                                       {"LINE_DEN_COEFF", "1 0 0"},
                                                                       {"SAMP_NUM_COEFF", "0 1 0.25"},
                                                                       {"SAMP_DEN_COEFF", "1 0 0"}}) {
        rpc += fmt::format(R"(<MDI key="{}">{}{}</MDI>)", key, value,
                           key.ends_with("COEFF") ? " 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0" : "");
    }
    rpc = R"(<Metadata domain="RPC">)" + rpc + "</Metadata>";
    for (const std::string& place :
         {in_utm, in_utm + as_points, rotated + as_points, control_points, control_points + as_points, rpc}) {
        SCOPED_TRACE(place);
        const std::string method = place == rpc ? "-rpc -to RPC_PIXEL_ERROR_THRESHOLD=1e-7" : "";
        ASSERT_TRUE(make("a.tif", place));
        ASSERT_TRUE(
            is_silent("pelwave encode a.tif a.jph && pelwave decode a.jph b.tif --region 7,9,50,36 --reduce 2"));
        EXPECT_TRUE(lies_in("b.tif", "a.tif", {8, 12, 4, 4}, method));
        ASSERT_TRUE(is_silent("pelwave convert a.tif c.tif --crop 3,5,30,20 --resize 20x50"));
        EXPECT_TRUE(lies_in("c.tif", "a.tif", {3, 5, 1.5, 0.4}, method));
    }
}

TEST_F(PeersOfGeoreferencing, GmlSurvivesTranscodingAndATripThroughTiff) {
    ASSERT_TRUE(
        make("a.jp2", placed(4326, "10, 0.001, 0, 50, 0, -0.002"), as_gml + " -co REVERSIBLE=YES -co QUALITY=100"));
    ASSERT_TRUE(is_silent("pelwave transcode a.jp2 b.jph && pelwave transcode b.jph c.jp2"));
    EXPECT_TRUE(lies_in("c.jp2", "source.vrt"));
    ASSERT_TRUE(is_silent("pelwave convert a.jp2 d.tif --crop 4,2,20,20 && pelwave encode d.tif d.jp2"));
    EXPECT_TRUE(lies_in("d.jp2", "source.vrt", {4, 2}));
    EXPECT_TRUE(ends(0, "GML", "pelwave transcode a.jp2 e.jhc"));
    EXPECT_TRUE(ends(0, "GML", "pelwave decode a.jp2 e.png"));
}

TEST_F(PeersOfGeoreferencing, BandsKeepTheirNamesAndScales) {
    std::string bands;
    for (int band = 0; band < 5; ++band) {
        bands += fmt::format(R"(<VRTRasterBand dataType="UInt16"><Description>&lt;é{}&amp;</Description>
            <Scale>{}</Scale></VRTRasterBand>)",
                             band, band + 2);
    }
    ASSERT_TRUE(make("a.tif", in_utm + bands));
    ASSERT_TRUE(works("pelwave encode a.tif a.jph && pelwave decode a.jph b.tif --components 3,4,0"));
    const nlohmann::json found = gdal_info("b.tif")["bands"];
    ASSERT_EQ(found.size(), 3U);
    for (const auto& [now, before] : {std::pair(0, 3), {1, 4}, {2, 0}}) {
        EXPECT_EQ(found[now]["description"], fmt::format("<é{}&", before));
        EXPECT_EQ(found[now]["scale"], before + 2);
    }
    EXPECT_TRUE(ends(0, "names, scales", "pelwave decode a.jph c.tif --srgb"));
    EXPECT_FALSE(gdal_info("c.tif")["bands"][0].contains("scale"));
    EXPECT_TRUE(lies_in("c.tif", "a.tif"));
}

TEST_F(PeersOfGeoreferencing, TheNoDataValueComesBackAndWhatSpoilsItIsSaid) {
    ASSERT_TRUE(make("a.tif", in_utm, "-a_nodata 7"));
    EXPECT_TRUE(ends(0, "GDAL does not see it", "pelwave encode a.tif a.jp2 2>&1 | tee said && ! grep lossy said"));
    EXPECT_FALSE(gdal_info("a.jp2")["bands"][0].contains("noDataValue"));
    for (const char* flags : {"", "--srgb", "--region 1,1,9,9"}) {
        ASSERT_TRUE(is_silent(fmt::format("pelwave decode a.jp2 b.tif {}", flags)));
        EXPECT_EQ(gdal_info("b.tif")["bands"][0]["noDataValue"], 7) << flags;
    }
    EXPECT_TRUE(ends(0, "lossy coding changes the no-data pixels (7)", "pelwave encode a.tif c.jph --quality 50"));
    EXPECT_TRUE(ends(0, "blends no-data pixels", "pelwave decode a.jp2 b.tif --reduce 1"));
    EXPECT_TRUE(ends(0, "blends no-data pixels", "pelwave convert a.tif b.tif --resize 8x8"));
    EXPECT_TRUE(ends(0, "no-data value is dropped", "pelwave convert a.tif b.tif --format r16"));
    EXPECT_FALSE(gdal_info("b.tif")["bands"][0].contains("noDataValue"));
    EXPECT_TRUE(lies_in("b.tif", "a.tif"));
}

TEST_F(PeersOfGeoreferencing, AWorldFileAndAPrjFilePlaceAPicture) {
    ASSERT_TRUE(make("a.png", placed(32633, "500000, 8, 6, 4000000, 6, -8"), "-co WORLDFILE=YES"));
    for (const char* dialect : {"wkt1", "wkt2", "wkt_esri"}) {
        ASSERT_TRUE(works(fmt::format("gdalsrsinfo -o {} EPSG:32633 >a.prj", dialect)));
        EXPECT_TRUE(ends(0, "a.prj gives the CRS", "pelwave convert a.png b.tif --crop 2,3,20,20"));
        EXPECT_TRUE(lies_in("b.tif", "source.vrt", {2, 3})) << dialect;
    }
    EXPECT_TRUE(ends(0, "a.wld gives the georeferencing", "pelwave encode a.png c.jp2"));
    EXPECT_TRUE(lies_in("c.jp2", "source.vrt"));
    EXPECT_TRUE(ends(
        0, "d.j2w", "pelwave encode a.png d.j2k && cp a.wld d.j2w && cp a.prj d.prj && pelwave transcode d.j2k e.jph"));
    ASSERT_TRUE(works("pelwave decode d.j2k f.tif --region 8,4,20,20 --reduce 1"));
    EXPECT_TRUE(lies_in("f.tif", "source.vrt", {8, 4, 2, 2}));
}

TEST_F(PeersOfGeoreferencing, AnAuxXmlFileGoesBeforeThePicturesOwnTags) {
    ASSERT_TRUE(make("a.tif", in_utm));
    ASSERT_TRUE(make("b.tif", placed(4326, "10, 0.001, 0, 50, 0, -0.002")));
    ASSERT_TRUE(works("gdal_translate -q -stats b.tif b.png && cp b.png.aux.xml a.tif.aux.xml"));
    EXPECT_TRUE(ends(0, "a.tif.aux.xml gives the georeferencing; not carried over: its Metadata",
                     "pelwave convert a.tif c.tif"));
    EXPECT_TRUE(lies_in("c.tif", "b.tif"));
    EXPECT_TRUE(lies_in("c.tif", "a.tif"));
}

}  // namespace
}  // namespace pelwave::test
