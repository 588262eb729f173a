#include "host.hpp"

namespace pelwave::test {
namespace {

ByteString encoded_on(const Device& on, const HostView& picture, const EncodeOptions& options) {
    const Codestream file = Encoder(on, options).encode(picture);
    return {file.bytes().begin(), file.bytes().end()};
}

std::vector<double> decoded_on(const Device& on, const ByteString& file, const DecodeOptions& options = {}) {
    return samples_of(download(Decoder(on, options).decode(file)).view());
}

void expect_same_on(const std::vector<Device>& hosts, const Device& model, const HostView& picture,
                    const EncodeOptions& options) {
    const ByteString file = encoded_on(model, picture, options);
    const std::vector<double> samples = decoded_on(model, file);
    for (const Device& host : hosts) {
        EXPECT_TRUE(encoded_on(host, picture, options) == file) << host.info().driver;
        EXPECT_TRUE(decoded_on(host, file) == samples) << host.info().driver;
    }
}

// SSE4 has only the general wavelet kernels and no fused multiply-add, so it checks those against the special ones.
TEST(HostDevice, GivesTheSameBytesInEveryInstructionSet) {
    NEEDS_HOST();
    const std::vector<Device> hosts = host_devices();
    for (int round = 0; round < 150; ++round) {
        Random random(round);
        const int bits = std::array{1, 5, 8, 8, 10, 12, 16, 20}.at(random.size(0, 7));
        const Shape shape{{random.size(1, 90), random.size(1, 40)},
                          Format::integer(bits, bits > 1 && random.one_in(4), random.small(1, 4))};
        const HostImage picture = make_picture(shape, static_cast<Content>(random.small(0, content_count - 1)), random);
        EncodeOptions options{.coder = random.one_in(2) ? BlockCoder::ht : BlockCoder::mq,
                              .levels = random.small(0, 3)};
        if (random.one_in(2)) options.step = 0.01;
        if (random.one_in(4)) options.colour_transform = false;
        SCOPED_TRACE(fmt::format("round {}: {}", round, to_string(shape)));
        expect_same_on(hosts, hosts[0], picture.view(), options);
    }
}

TEST(HostDevice, GivesTheSameBytesAsOpenCl) {
    NEEDS_HOST();
    ASSERT_FALSE(opencl_device().is_host());
    const std::vector<Device> hosts = host_devices();
    Random random(1);
    const HostImage rgb = make_picture({{131, 77}, Format(SampleType::u8, 3)}, Content::noise, random);
    for (const BlockCoder coder : {BlockCoder::ht, BlockCoder::mq}) {
        expect_same_on(hosts, opencl_device(), rgb.view(), {.coder = coder});
        expect_same_on(hosts, opencl_device(), rgb.view(), {.coder = coder, .bytes = 9000});
    }
    const ByteString wide = encoded_on(hosts[0], rgb.view(), {.input_colour = "dci-p3"});
    const DecodeOptions srgb{.colours = Colours::srgb};
    for (const Device& host : hosts)
        EXPECT_TRUE(decoded_on(host, wide, srgb) == decoded_on(opencl_device(), wide, srgb));
}

TEST(HostDevice, RefusesSamplesOutsideTheirRangeOnlyWhereOtherDevicesDo) {
    NEEDS_HOST();
    const std::vector<std::uint16_t> samples{1, 2, 4096, 4};
    for (const Device& host : host_devices()) {
        EXPECT_TRUE(fails(ErrorKind::argument, "12", [&] { encoded_on(host, view(samples, {2, 2}, 1, 12), {}); }));
        EXPECT_EQ(decoded_on(host, encoded_on(host, view(samples, {2, 2}, 1), {})).at(2), 4096);
    }
}

TEST(HostDevice, SaysWhatNeedsOpenCl) {
    NEEDS_HOST();
    const Device host = Device::select("HOST");
    EXPECT_TRUE(host.is_host() && host.context() == nullptr);
    EXPECT_TRUE(fails(ErrorKind::device, "your own kernels need an OpenCL device",
                      [&] { const Kernel kernel(host, "PIXEL_KERNEL void f(Position at, OUTPUT(b)) {}"); }));
    const Image grey(host, {{8, 8}});
    EXPECT_TRUE(fails(ErrorKind::device, "needs an OpenCL device", [&] { field_difference(grey); }));
    EXPECT_TRUE(
        fails(ErrorKind::argument, "the choices are", [] { Device::host({.limits = {.instruction_set = "MMX"}}); }));
    for (const DeviceInfo& info : Device::list()) EXPECT_NE(info.id, nullptr);
}

}  // namespace
}  // namespace pelwave::test
