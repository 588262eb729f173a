#include <sys/wait.h>

#include <cstring>
#include <future>

#include <pelwave/inspect.hpp>

#include "openjp2/libraries.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

/// The same file in both libraries.
struct Both {
    explicit Both(const ByteString& file) : real(real_openjpeg(), file), ours(stand_in(), file) {}

    /// Both succeed with the same image, or both fail.
    template <typename Call>
    testing::AssertionResult agree(Call call, int tolerance = 0) {
        const bool works = call(real);
        if (call(ours) != works)
            return testing::AssertionFailure() << "OpenJPEG: " << real.errors << "ours: " << ours.errors;
        if (!works) return testing::AssertionResult(!ours.errors.empty()) << "it fails silently";
        if (real.image->comps[0].data != nullptr) return same_image(*real.image, *ours.image, tolerance);
        return testing::AssertionResult(header_of(*real.image) == header_of(*ours.image))
               << header_of(*ours.image) << "is not\n"
               << header_of(*real.image);
    }

    Session real;
    Session ours;
};

/// OpenJPEG's file of noise, which is too long to be held whole: 7x6 tiles at an odd origin, in three layers.
const ByteString& tiled_file() {
    static const ByteString file = [] {
        const TemporaryFolder folder;
        Random random(1);
        save(make_picture({{400, 330}, Format(SampleType::u8, 3)}, Content::noise, random).view(), folder / "in.ppm");
        EXPECT_TRUE(succeeds({"opj_compress", "-i", folder / "in.ppm", "-o", folder / "a.jp2", "-t", "64,64", "-d",
                              "9,5", "-T", "3,2", "-n", "4", "-r", "20,5,1"}));
        return read_file(folder / "a.jp2");
    }();
    return file;
}

std::vector<std::pair<std::array<int, 6>, ByteString>> walk_tiles(Session& session) {
    std::vector<std::pair<std::array<int, 6>, ByteString>> tiles;
    for (;;) {
        std::array<int, 6> header{};
        OPJ_UINT32 index = 0, bytes = 0, components = 0;
        OPJ_BOOL goes_on = OPJ_FALSE;
        EXPECT_TRUE(OPJ(session.library, read_tile_header)(session.codec, session.stream, &index, &bytes, &header[0],
                                                           &header[1], &header[2], &header[3], &components, &goes_on));
        if (goes_on == OPJ_FALSE) return tiles;
        header[4] = static_cast<int>(index);
        header[5] = static_cast<int>(components);
        ByteString& data = tiles.emplace_back(header, bytes).second;
        if (OPJ(session.library, decode_tile_data)(session.codec, index, data.data(), bytes, session.stream) ==
            OPJ_FALSE)
            return {};
    }
}

int tolerance_for(const fs::path& path) {
    // The conformance suite's own limit, for a region of interest that is cut off.
    if (path.filename() == "p0_06.j2k") return 635;
    const FileInfo info = inspect(FileSource(path));
    if (info.reversible) return 0;
    // The two round the 9/7 wavelet's floats differently, and a palette's next entry is a few levels away.
    return info.components[0].bits > 12 || info.palette_entries > 0 ? 4 : 1;
}

TEST(StandIn, ExportsWhatOpenJpegDoesAndHasItsDefaults) {
    const auto exports = [](const char* path) {
        return shell({"nm", "-D", "--defined-only", "--format=just-symbols", path}).out;
    };
    EXPECT_EQ(exports(STAND_IN), exports(REAL_OPENJPEG));
    EXPECT_EQ(std::ranges::count(exports(STAND_IN), '\n'), 51);
    EXPECT_NE(OPJ(stand_in(), version), OPJ(real_openjpeg(), version));
    EXPECT_STREQ(OPJ(stand_in(), version)(), OPJ(real_openjpeg(), version)());
    const auto defaults = [](void* library) {
        ByteString bytes(sizeof(opj_cparameters_t) + sizeof(opj_dparameters_t));
        OPJ(library, set_default_encoder_parameters)(reinterpret_cast<opj_cparameters_t*>(bytes.data()));
        OPJ(library, set_default_decoder_parameters)
        (reinterpret_cast<opj_dparameters_t*>(&bytes[sizeof(opj_cparameters_t)]));
        return bytes;
    };
    EXPECT_EQ(defaults(stand_in()), defaults(real_openjpeg()));
}

TEST(StandIn, DescribesAndDecodesRealFilesAsOpenJpegDoes) {
    NEEDS_SHARED();
    std::vector<fs::path> files{shared("faults/labels/lab.jp2"), shared("faults/labels/esycc.jp2"),
                                shared("faults/labels/premultiplied.jp2")};
    for (const char* folder : {"data/conformance/part1", "data/conformance/jp2", "data/formats/jpeg2000"})
        std::ranges::copy(files_in(shared(folder), {".j2k", ".j2c", ".jp2", ".jph"}), std::back_inserter(files));
    for (const fs::path& path : files) {
        SCOPED_TRACE(path);
        Both both(read_file(path));
        EXPECT_TRUE(both.agree([](Session& session) { return session.read_header(); }));
        if (both.real.image == nullptr || both.ours.image == nullptr) continue;
        EXPECT_EQ(coding_of(both.ours), coding_of(both.real));
        EXPECT_TRUE(both.agree([](Session& session) { return session.decode(); }, tolerance_for(path)));
    }
}

TEST(StandIn, GivesTheSameAreasReductionsLayersAndComponents) {
    for (int round = 0; round < 40; ++round) {
        SCOPED_TRACE(round);
        Random random(round);
        Both both(tiled_file());
        const int reduce = random.small(0, 4);
        const int layers = random.small(0, 3);
        ASSERT_TRUE(both.agree([&](Session& session) { return session.read_header(reduce, layers); }));
        if (reduce == 4) continue;
        if (round % 4 == 0) {
            const std::array<OPJ_UINT32, 2> chosen{2, 0};
            ASSERT_TRUE(both.agree([&](Session& session) {
                return OPJ(session.library, set_decoded_components)(session.codec, 2, chosen.data(), OPJ_FALSE) !=
                       OPJ_FALSE;
            }));
        }
        const int x = random.small(0, 400);
        const int y = random.small(0, 320);
        const int side = random.small(20, 200);
        ASSERT_TRUE(both.agree([&](Session& session) { return session.set_area(x, y, x + side, y + side); }));
        EXPECT_TRUE(both.agree([](Session& session) { return session.decode(); }));
    }
    Both both(tiled_file());
    ASSERT_TRUE(both.agree([](Session& session) { return session.read_header(); }));
    EXPECT_TRUE(both.agree([](Session& session) { return session.set_area(-1, 0, 50, 50); }));
    EXPECT_TRUE(both.agree([](Session& session) { return session.set_area(500, 0, 600, 50); }));
    EXPECT_TRUE(both.agree([](Session& session) { return session.decode_tile(42); }));
}

TEST(StandIn, DecodesAheadOfAWalkOverTheTiles) {
    Both both(tiled_file());
    ASSERT_TRUE(both.agree([](Session& session) { return session.read_header(1); }));
    int decodes = 0;
    for (std::uint32_t tile = 0; tile < 42; ++tile) {
        const std::size_t reads = both.ours.reads;
        EXPECT_TRUE(both.agree([&](Session& session) { return session.decode_tile(tile); })) << tile;
        decodes += both.ours.reads > reads ? 1 : 0;
        // Callers keep the samples, or put their own there.
        opj_image_comp_t& component = both.ours.image->comps[tile % 3];
        std::free(std::exchange(component.data, static_cast<OPJ_INT32*>(std::malloc(4))));
    }
    EXPECT_LT(decodes, 14);
    for (const std::uint32_t tile : {17, 3, 41, 40, 0})
        EXPECT_TRUE(both.agree([&](Session& session) { return session.decode_tile(tile); })) << tile;
}

TEST(StandIn, GivesTheSameTileDataFromAStreamThatCannotSeek) {
    for (const std::uint32_t reduce : {0, 3}) {
        Session real(real_openjpeg(), tiled_file(), false);
        Session ours(stand_in(), tiled_file(), false);
        for (Session* session : {&real, &ours}) {
            ASSERT_TRUE(session->read_header(reduce));
            ASSERT_TRUE(reduce == 0 || session->set_area(100, 70, 200, 140));
        }
        const auto tiles = walk_tiles(ours);
        EXPECT_EQ(tiles.size(), reduce == 0 ? 42U : 6U);
        EXPECT_TRUE(tiles == walk_tiles(real));
    }
}

TEST(StandIn, RefusesATruncatedFileUnlessStrictModeIsOff) {
    const ByteString cut(tiled_file().begin(), tiled_file().begin() + 300'000);
    Both strict(cut);
    EXPECT_TRUE(strict.agree([](Session& session) { return session.read_header() && session.decode(); }));
    EXPECT_NE(strict.ours.errors.find("cut short"), std::string::npos);

    Both lenient(cut);
    for (Session* session : {&lenient.real, &lenient.ours}) {
        OPJ(session->library, decoder_set_strict_mode)(session->codec, OPJ_FALSE);
        ASSERT_TRUE(session->read_header() && session->decode()) << session->errors;
    }
    // The rows of the tiles that are whole.
    for (opj_image_comp_t& component : std::span(lenient.real.image->comps, 3)) component.h = 150;
    EXPECT_TRUE(same_samples(*lenient.real.image, *lenient.ours.image));
    EXPECT_NE(lenient.ours.warnings.find("incomplete"), std::string::npos);
}

TEST(StandIn, GivesAPalettesIndicesOnRequestAndTheMainHeadersMarkers) {
    NEEDS_SHARED();
    Both both(read_file(shared("data/conformance/jp2/file9.jp2")));
    EXPECT_TRUE(both.agree([](Session& session) {
        return session.read_header(0, 0, OPJ_DPARAMETERS_IGNORE_PCLR_CMAP_CDEF_FLAG) && session.decode();
    }));
    const auto markers_of = [](const Session& session) {
        opj_codestream_index_t* index = OPJ(session.library, get_cstr_index)(session.codec);
        std::vector<std::int64_t> numbers{index->main_head_start, index->main_head_end, index->nb_of_tiles};
        for (const opj_marker_info_t& marker : std::span(index->marker, index->marknum))
            numbers.insert(numbers.end(), {marker.type, marker.pos, marker.len});
        OPJ(session.library, destroy_cstr_index)(&index);
        return numbers;
    };
    EXPECT_EQ(markers_of(both.ours), markers_of(both.real));
}

TEST(StandIn, WorksFromManyThreadsAndAfterAFork) {
    Both both(tiled_file());
    ASSERT_TRUE(both.agree([](Session& session) { return session.read_header() && session.decode(); }));
    const auto decodes_rightly = [&] {
        Session session(stand_in(), tiled_file());
        return session.read_header() && session.decode() && same_image(*both.real.image, *session.image);
    };
    std::array<std::future<bool>, 8> threads;
    for (auto& thread : threads) thread = std::async(std::launch::async, decodes_rightly);
    for (auto& thread : threads) EXPECT_TRUE(thread.get());

    if (std::getenv("PELWAVE_DEVICE") != nullptr) return;
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(decodes_rightly() && both.ours.decode_tile(20) ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace pelwave::test
