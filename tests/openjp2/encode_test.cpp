#include <cmath>

#include <pelwave/inspect.hpp>
#include <pelwave/profile_check.hpp>

#include "openjp2/libraries.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

/// What a program asks an encoder for.
struct Order {
    Order() { OPJ(real_openjpeg(), set_default_encoder_parameters)(&parameters); }

    void set_rates(const std::vector<float>& rates) {
        parameters.cp_disto_alloc = 1;
        parameters.tcp_numlayers = static_cast<int>(rates.size());
        std::ranges::copy(rates, parameters.tcp_rates);
    }

    opj_cparameters_t parameters{};
    OPJ_CODEC_FORMAT format = OPJ_CODEC_J2K;
    std::uint32_t x0 = 0, y0 = 0, width = 300, height = 200;
    std::vector<std::uint32_t> bits{8, 8, 8};
    std::uint32_t luma_spacing = 1, chroma_spacing = 1;
    bool is_signed = false;
    std::vector<const char*> extra_options{nullptr};
};

/// Waves with some noise.
opj_image_t* image_for(void* library, const Order& order) {
    std::vector<opj_image_cmptparm_t> components(order.bits.size());
    for (std::size_t c = 0; c < components.size(); ++c) {
        opj_image_cmptparm_t& own = components[c];
        const std::uint32_t step = own.dx = own.dy = order.luma_spacing * (c == 1 || c == 2 ? order.chroma_spacing : 1);
        own.w = (order.x0 + order.width + step - 1) / step - (order.x0 + step - 1) / step;
        own.h = (order.y0 + order.height + step - 1) / step - (order.y0 + step - 1) / step;
        own.prec = order.bits[c];
        own.sgnd = order.is_signed ? 1 : 0;
    }
    opj_image_t* const image = OPJ(library, image_create)(components.size(), components.data(),
                                                          components.size() < 3 ? OPJ_CLRSPC_GRAY : OPJ_CLRSPC_SRGB);
    std::tie(image->x0, image->y0, image->x1, image->y1) =
        std::tuple(order.x0, order.y0, order.x0 + order.width, order.y0 + order.height);
    if (components.size() == 4) image->comps[3].alpha = 1;
    Random random(1);
    for (const opj_image_comp_t& component : std::span(image->comps, image->numcomps)) {
        const double phase = random.small(0, 3);
        for (std::uint32_t index = 0; index < component.w * component.h; ++index) {
            const std::uint32_t row = index / component.w;
            const double value = 0.4 * std::sin(index % component.w / 9.0 + phase) * std::cos(row / 13.0) +
                                 random.small(-100, 100) / 2000.0;
            component.data[index] = static_cast<int>(
                std::floor(std::ldexp(value + (order.is_signed ? 0 : 0.5), static_cast<int>(component.prec))));
        }
    }
    return image;
}

bool start(Session& session, Order order) {
    session.image = image_for(session.library, order);
    return OPJ(session.library, setup_encoder)(session.codec, &order.parameters, session.image) &&
           OPJ(session.library, encoder_set_extra_options)(session.codec, order.extra_options.data()) &&
           OPJ(session.library, start_compress)(session.codec, session.image, session.stream);
}

ByteString file_from(void* library, const Order& order, std::string* warnings = nullptr) {
    Session session(library, order.format);
    EXPECT_TRUE(start(session, order) && OPJ(library, encode)(session.codec, session.stream) &&
                OPJ(library, end_compress)(session.codec, session.stream))
        << session.errors;
    if (warnings != nullptr) *warnings = session.warnings;
    return session.file;
}

/// As OpenJPEG decodes it.
double psnr_of(const ByteString& file, const Order& order, std::uint32_t layers = 0) {
    Session session(real_openjpeg(), file);
    if (!session.read_header(0, layers) || !session.decode()) return 0;
    opj_image_t* const original = image_for(real_openjpeg(), order);
    double error = 0, samples = 0;
    for (std::uint32_t c = 0; c < original->numcomps; ++c) {
        const opj_image_comp_t& own = original->comps[c];
        for (std::uint32_t index = 0; index < own.w * own.h; ++index, ++samples)
            error += std::pow(
                std::ldexp(own.data[index] - session.image->comps[c].data[index], -static_cast<int>(own.prec)), 2);
    }
    OPJ(real_openjpeg(), image_destroy)(original);
    return 10 * std::log10(samples / error);
}

testing::AssertionResult same_headers(const ByteString& real, const ByteString& ours) {
    const auto headers_of = [](const ByteString& file) {
        Session session(real_openjpeg(), file);
        return session.read_header() && session.decode() ? header_of(*session.image) + coding_of(session, false)
                                                         : session.errors;
    };
    return testing::AssertionResult(headers_of(real) == headers_of(ours)) << headers_of(ours) << "is not\n"
                                                                          << headers_of(real);
}

Order random_order(Random& random) {
    Order order;
    opj_cparameters_t& parameters = order.parameters;
    order.format = random.one_in(2) ? OPJ_CODEC_JP2 : OPJ_CODEC_J2K;
    order.bits.assign(std::array{1, 3, 3, 4}.at(random.size(0, 3)), random.small(2, 16));
    if (order.bits.size() == 4) order.bits[3] = random.small(1, 8);
    order.is_signed = random.one_in(4);
    std::tie(order.x0, order.y0, order.width, order.height) =
        std::tuple{random.small(0, 30), random.small(0, 30), random.small(40, 200), random.small(40, 150)};
    order.luma_spacing = random.one_in(5) ? 2 : 1;
    order.chroma_spacing = random.one_in(3) ? 2 : 1;
    parameters.tcp_mct = order.bits.size() >= 3 && order.chroma_spacing == 1 ? 1 : 0;
    parameters.numresolution = random.small(1, 4);
    parameters.cblockw_init = 4 << random.small(0, 4);
    parameters.mode = random.small(0, 63);
    parameters.csty = random.small(0, 7);
    parameters.res_spec = parameters.csty % 2;
    parameters.prcw_init[0] = 128;
    parameters.prch_init[0] = 64;
    parameters.prog_order = static_cast<OPJ_PROG_ORDER>(random.small(0, 4));
    parameters.tile_size_on = random.small(0, 1);
    parameters.cp_tdx = parameters.cp_tdy = random.small(50, 90);
    if (parameters.tile_size_on != OPJ_FALSE) parameters.cp_tx0 = random.small(0, static_cast<int>(order.x0));
    order.set_rates(random.one_in(2) ? std::vector<float>{0} : std::vector<float>{40, 10, 0});
    return order;
}

TEST(StandInEncoding, IsLosslessWithOpenJpegsHeaders) {
    for (int round = 0; round < 60; ++round) {
        SCOPED_TRACE(round);
        Random random(round);
        const Order order = random_order(random);
        const ByteString file = file_from(stand_in(), order);
        EXPECT_EQ(psnr_of(file, order), INFINITY);
        EXPECT_TRUE(same_headers(file_from(real_openjpeg(), order), file));
    }
}

TEST(StandInEncoding, MeetsRatesAndPsnrsLayerByLayerAsOpenJpegDoes) {
    for (int round = 0; round < 6; ++round) {
        SCOPED_TRACE(round);
        Order order;
        order.parameters.tcp_mct = 1;
        order.parameters.irreversible = round % 2;
        order.set_rates({60, 15, round < 2 ? 5.0F : 0.0F});
        if (round >= 4) {
            order.parameters.cp_disto_alloc = 0;
            order.parameters.cp_fixed_quality = 1;
            std::ranges::copy(std::array{28.0F, 33.0F, 40.0F}, order.parameters.tcp_distoratio);
        }
        const ByteString real = file_from(real_openjpeg(), order);
        const ByteString ours = file_from(stand_in(), order);
        EXPECT_TRUE(same_headers(real, ours));
        EXPECT_NEAR(static_cast<double>(ours.size()) / static_cast<double>(real.size()), 1, 0.03);
        for (std::uint32_t layers = 1; layers <= 3; ++layers)
            EXPECT_NEAR(std::min(psnr_of(ours, order, layers), 99.0), std::min(psnr_of(real, order, layers), 99.0), 0.5)
                << layers;
    }
}

TEST(StandInEncoding, WritesAPictureSmallerThanItsHeaders) {
    Order order;
    order.width = order.height = 32;
    order.set_rates({100});
    std::string warnings;
    EXPECT_GT(psnr_of(file_from(stand_in(), order, &warnings), order), 10);
    EXPECT_NE(warnings.find("headers do not fit"), std::string::npos);
}

TEST(StandInEncoding, GivesOneFileFromTilesAndFromTheWholePicture) {
    Order order;
    order.bits = {12, 12, 12};
    order.chroma_spacing = 2;
    order.x0 = 5;
    order.parameters.tile_size_on = OPJ_TRUE;
    order.parameters.cp_tdx = order.parameters.cp_tdy = 101;
    order.parameters.tp_on = 1;
    order.parameters.tp_flag = 'R';
    std::string comment = "Grüße";
    order.parameters.cp_comment = comment.data();
    order.extra_options = {"PLT=YES", "TLM=YES", "GUARD_BITS=4", nullptr};
    const ByteString whole = file_from(stand_in(), order);
    const FileInfo info = inspect(MemorySource(whole));
    EXPECT_EQ(std::tuple(info.plt, info.tlm, info.guard_bits, info.tile_parts, info.comments.at(0)),
              std::tuple(true, true, 4, 46U, comment));

    Session reading(real_openjpeg(), whole);
    Session writing(stand_in(), order.format);
    ASSERT_TRUE(reading.read_header() && start(writing, order));
    for (OPJ_UINT32 tile = 0; tile < 8; ++tile) {
        EXPECT_FALSE(OPJ(stand_in(), end_compress)(writing.codec, writing.stream));
        OPJ_UINT32 index = 0, bytes = 0, components = 0;
        int unused = 0;
        ASSERT_TRUE(OPJ(real_openjpeg(), read_tile_header)(reading.codec, reading.stream, &index, &bytes, &unused,
                                                           &unused, &unused, &unused, &components, &unused));
        ByteString data(bytes);
        ASSERT_TRUE(OPJ(real_openjpeg(), decode_tile_data)(reading.codec, index, data.data(), bytes, reading.stream));
        const auto write_tile = OPJ(stand_in(), write_tile);
        EXPECT_FALSE(write_tile(writing.codec, tile + 1, data.data(), bytes, writing.stream));
        EXPECT_FALSE(write_tile(writing.codec, tile, data.data(), bytes - 1, writing.stream));
        ASSERT_TRUE(write_tile(writing.codec, tile, data.data(), bytes, writing.stream));
    }
    EXPECT_TRUE(OPJ(stand_in(), end_compress)(writing.codec, writing.stream));
    EXPECT_EQ(writing.file, whole);
}

TEST(StandInEncoding, MeetsCinemaAndImfOrWarnsThatItClaimsNeither) {
    Order order;
    order.bits = {12, 12, 12};
    order.width = 1998;
    order.height = 1080;
    order.parameters.tcp_mct = 1;
    order.parameters.rsiz = OPJ_PROFILE_CINEMA_2K;
    order.parameters.max_cs_size = 400'000;
    order.parameters.max_comp_size = OPJ_CINEMA_48_COMP;
    const ByteString frame = file_from(stand_in(), order);
    EXPECT_NEAR(frame.size(), 398'000, 2000);
    const ProfileCheck check = check_profile(inspect(MemorySource(frame)), 48);
    EXPECT_EQ(check.profile, "dci-2k");
    EXPECT_EQ(check.broken_rules, std::vector<std::string>());
    EXPECT_GT(psnr_of(frame, order), 28);

    order.width = 640;
    order.height = 360;
    order.parameters.max_cs_size = 0;
    for (const int rsiz : {OPJ_PROFILE_IMF_2K | 0x11, OPJ_PROFILE_IMF_2K_R | 0x02}) {
        order.parameters.rsiz = rsiz;
        const ByteString file = file_from(stand_in(), order);
        EXPECT_EQ(inspect(MemorySource(file)).capabilities, rsiz);
        EXPECT_EQ(check_profile(inspect(MemorySource(file))).broken_rules, std::vector<std::string>());
        EXPECT_EQ(std::isinf(psnr_of(file, order)), rsiz >= OPJ_PROFILE_IMF_2K_R);
    }
    order.is_signed = true;
    std::string warnings;
    EXPECT_EQ(inspect(MemorySource(file_from(stand_in(), order, &warnings))).capabilities, 0);
    EXPECT_NE(warnings.find("needs unsigned samples"), std::string::npos);
}

TEST(StandInEncoding, RefusesByNameWhatItCannotDo) {
    const auto errors_of = [](const std::function<void(Order&)>& change) {
        Order order;
        change(order);
        Session session(stand_in(), order.format);
        EXPECT_FALSE(start(session, order) && OPJ(stand_in(), encode)(session.codec, session.stream));
        EXPECT_TRUE(session.file.empty());
        return session.errors;
    };
    const std::vector<std::pair<const char*, std::function<void(Order&)>>> cases{
        {"POC", [](Order& order) { order.parameters.numpocs = 1; }},
        {"RGN", [](Order& order) { order.parameters.roi_compno = order.parameters.roi_shift = 1; }},
        {"fixed allocation", [](Order& order) { order.parameters.cp_fixed_alloc = 1; }},
        {"Part 2",
         [](Order& order) {
             OPJ(stand_in(), set_MCT)
             (&order.parameters, nullptr, nullptr, 3);
         }},
        {"PLT=MAYBE",
         [](Order& order) {
             order.extra_options = {"PLT=MAYBE", nullptr};
         }},
        {"4096 samples", [](Order& order) { order.parameters.cblockw_init = 128; }},
        {"style", [](Order& order) { order.parameters.mode = 64; }}};
    for (const auto& [words, change] : cases) EXPECT_NE(errors_of(change).find(words), std::string::npos) << words;
}

}  // namespace
}  // namespace pelwave::test
