#include <cstring>
#include <numeric>

#include "fixture.hpp"

namespace pelwave::test {
namespace {

bool same_bytes(const HostImage& a, const HostImage& b) {
    return a.shape() == b.shape() && std::memcmp(a.bytes().data(), b.bytes().data(), a.bytes().size()) == 0;
}

TEST_F(Gl, ABoxOfEveryKindOfTextureLeavesTheRestAlone) {
    using enum Dimensions;
    const std::tuple<Shape, GLenum, Box> cases[] = {
        {{{21}, rgba8, 1, d1}, GL_TEXTURE_1D, {3, 0, 9, 1}},
        {{{21, 7}, rgba8, 1, d1_array}, GL_TEXTURE_1D_ARRAY, {3, 2, 9, 4}},
        {{{21, 7}, rgba8, 1, d2}, GL_TEXTURE_2D, {3, 2, 9, 4}},
        {{{21, 7, 5}, rgba8, 1, d2_array}, GL_TEXTURE_2D_ARRAY, {3, 2, 9, 4, 1, 3}},
        {{{21, 7, 5}, rgba8, 1, d3}, GL_TEXTURE_3D, {3, 2, 9, 4, 1, 3}}};
    for (const auto& [shape, target, box] : cases) {
        SCOPED_TRACE(to_string(shape));
        const HostImage first = noise(shape), second = noise(shape);
        const gl::Texture texture = gl::to_texture(upload(device(), first.view())).texture;
        EXPECT_EQ(texture.target(), target);
        EXPECT_EQ(gl::Texture::wrap(texture.name()).shape(), shape);
        const Image part = gl::to_image(device(), texture.crop(box)).image;
        EXPECT_TRUE(agree(first.view().crop(box), download(part).view()));

        gl::copy(upload(device(), second.view()).crop(box), texture.crop(box));
        const HostImage expected = pasted(first.view(), second.view().crop(box), {box.x, box.y, box.z});
        EXPECT_TRUE(agree(expected.view(), read_by_gl(texture.name(), shape).view()));
    }
}

TEST_F(Gl, AMipmapLevelIsAPictureOfItsOwn) {
    const HostImage base = noise({{20, 12}, rgba8}), small = noise({{5, 3}, rgba8});
    const GLuint name = make_by_gl(GL_RGBA8, base.view());
    glGenerateMipmap(GL_TEXTURE_2D);
    const gl::Texture level = gl::Texture::wrap(name, 2);
    gl::copy(upload(device(), small.view()), level);
    EXPECT_TRUE(agree(small.view(), read_by_gl(name, small.shape(), GL_RGBA, GL_UNSIGNED_BYTE, 2).view()));
    EXPECT_TRUE(agree(base.view(), read_by_gl(name, base.shape()).view()));
    EXPECT_TRUE(agree(small.view(), download(gl::to_image(device(), level).image).view()));
}

TEST_F(Gl, AnRgbaFloatPicture8192WideIsExact) {
    // Either is more than one piece of a transfer.
    const HostImage picture({{8192, device().info().kind == DeviceKind::gpu ? 8192U : 260U}, rgba32f});
    const std::span words(reinterpret_cast<std::uint32_t*>(picture.bytes().data()), picture.bytes().size() / 4);
    std::iota(words.data(), words.data() + words.size(), 0x3000'0000U);

    const auto [texture, route] = gl::to_texture(upload(device(), picture.view()));
    std::cout << to_string(picture.shape()) << ", " << to_string(route) << '\n';
    EXPECT_TRUE(same_bytes(picture, read_by_gl(texture.name(), picture.shape(), GL_RGBA, GL_FLOAT)));
    EXPECT_TRUE(same_bytes(picture, download(gl::to_image(device(), texture).image)));
}

TEST_F(Gl, TiledImagesGoBothWaysWithinASmallBudget) {
    const Device small =
        Device::best({.memory_budget = 60'000, .limits = {.allocation_bytes = 4096, .image = {16, 16, 16}}});
    const HostImage picture = noise({{50, 41}, rgba16f});
    for (const Storage storage : {Storage::buffer, Storage::image}) {
        const Image image = upload(small, picture.view(), {.storage = storage});
        ASSERT_GT(image.tiles().size(), 3U);
        const gl::Texture texture = gl::to_texture(image).texture;
        EXPECT_TRUE(same_bytes(picture, read_by_gl(texture.name(), picture.shape(), GL_RGBA, GL_HALF_FLOAT)));
        const Image back = gl::to_image(small, texture, {.storage = storage}).image;
        EXPECT_EQ(back.storage(), storage);
        EXPECT_TRUE(same_bytes(picture, download(back)));
    }
}

TEST_F(Gl, APicturePastTheLimitIsRefusedWholeAndGoesBoxByBox) {
    const std::size_t limit = integer(GL_MAX_TEXTURE_SIZE);
    for (const Extent& extent : {Extent{limit + 5, 1}, Extent{1, limit + 5}}) {
        const HostImage picture = noise({extent, r8});
        const Image image = upload(device(), picture.view());
        EXPECT_TRUE(fails(ErrorKind::limit, "limit of " + std::to_string(limit), [&] { gl::to_texture(image); }));

        const Image back(device(), image.shape());
        const std::vector<Box> boxes = gl::boxes_that_fit(image.shape());
        EXPECT_EQ(boxes.size(), 2U);
        for (const Box& box : boxes) {
            const gl::Texture texture = gl::to_texture(image.crop(box)).texture;
            EXPECT_TRUE(agree(picture.view().crop(box), read_by_gl(texture.name(), texture.shape(), GL_RED).view()));
            gl::copy(texture, back.crop(box));
        }
        EXPECT_TRUE(same_bytes(picture, download(back)));
    }
    const std::size_t layers = integer(GL_MAX_ARRAY_TEXTURE_LAYERS);
    const Shape stack{{2, 2, layers + 1}, r8, 1, Dimensions::d2_array};
    EXPECT_TRUE(fails(ErrorKind::limit, std::to_string(layers) + " layers;", [&] { return gl::Texture(stack); }));
    EXPECT_EQ(gl::boxes_that_fit(stack).at(1).z, layers);
}

}  // namespace
}  // namespace pelwave::test
