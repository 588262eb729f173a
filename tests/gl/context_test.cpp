#include <map>
#include <thread>

#include "fixture.hpp"

namespace pelwave::test {
namespace {

const Shape little{{5, 3}, rgba8};

TEST_F(Gl, TheCallersStateNeitherDisturbsNorChanges) {
    const Shape shape{{7, 5, 3}, Format(SampleType::u16, 3)};
    const HostImage picture = noise(shape);
    std::array<GLuint, 2> buffers{};
    glGenBuffers(2, buffers.data());
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffers[0]);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffers[1]);
    glActiveTexture(GL_TEXTURE3);
    GLuint bound = 0;
    glGenTextures(1, &bound);
    glBindTexture(GL_TEXTURE_3D, bound);
    std::map<GLenum, GLint> store{{GL_PACK_ALIGNMENT, 8},     {GL_PACK_SWAP_BYTES, 1},    {GL_PACK_ROW_LENGTH, 9},
                                  {GL_PACK_IMAGE_HEIGHT, 6},  {GL_PACK_SKIP_PIXELS, 2},   {GL_PACK_SKIP_ROWS, 1},
                                  {GL_PACK_SKIP_IMAGES, 1},   {GL_UNPACK_ALIGNMENT, 4},   {GL_UNPACK_SKIP_ROWS, 2},
                                  {GL_UNPACK_ROW_LENGTH, 11}, {GL_UNPACK_SWAP_BYTES, 1},  {GL_UNPACK_SKIP_PIXELS, 3},
                                  {GL_UNPACK_SKIP_IMAGES, 2}, {GL_UNPACK_IMAGE_HEIGHT, 8}};
    if (off_screen::renderer().find("Mesa") != std::string::npos) store[GL_PACK_INVERT_MESA] = 1;
    for (const auto& [name, value] : store) glPixelStorei(name, value);
    const Image image = upload(device(), picture.view());

    glEnable(GL_TEXTURE_WIDTH);  // An error of the caller's.
    const gl::Texture texture = gl::to_texture(image, shape.format).texture;
    EXPECT_EQ(gl::Texture::wrap(texture.name()).shape(), texture.shape());
    glEnable(GL_TEXTURE_WIDTH);
    EXPECT_TRUE(agree(picture.view(), download(gl::to_image(device(), texture).image).view()));

    for (const auto& [name, value] : store) EXPECT_EQ(integer(name), value) << std::hex << name;
    EXPECT_EQ(integer(GL_PIXEL_PACK_BUFFER_BINDING), static_cast<GLint>(buffers[0]));
    EXPECT_EQ(integer(GL_PIXEL_UNPACK_BUFFER_BINDING), static_cast<GLint>(buffers[1]));
    EXPECT_EQ(integer(GL_ACTIVE_TEXTURE), GL_TEXTURE3);
    EXPECT_EQ(integer(GL_TEXTURE_BINDING_3D), static_cast<GLint>(bound));

    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    for (const auto& [name, value] : store) glPixelStorei(name, value >= 4 ? 1 : 0);
    for (const GLenum name : {GL_PACK_ROW_LENGTH, GL_PACK_IMAGE_HEIGHT}) glPixelStorei(name, 0);
    EXPECT_TRUE(agree(picture.view(), read_by_gl(texture.name(), shape, GL_RGB, GL_UNSIGNED_SHORT).view()));
}

TEST_F(Gl, ACompatibilityContextsScaleAndBiasAreSetAside) {
    context.emplace(std::vector<EGLint>{});
    const HostImage picture = noise(little);
    glPixelTransferf(GL_RED_SCALE, 0.5);
    glPixelTransferf(GL_BLUE_BIAS, 0.25);
    glPixelTransferi(GL_MAP_COLOR, 1);
    const gl::Texture texture = gl::to_texture(upload(device(), picture.view())).texture;
    EXPECT_TRUE(
        agree(picture.view(), download(gl::to_image(device(), gl::Texture::wrap(texture.name())).image).view()));
    for (const auto& [name, value] : {std::pair(GL_RED_SCALE, 0.5F), {GL_BLUE_BIAS, 0.25F}, {GL_MAP_COLOR, 1.0F}}) {
        GLfloat now = 0;
        glGetFloatv(name, &now);
        EXPECT_EQ(now, value);
        glPixelTransferi(name, name == GL_RED_SCALE ? 1 : 0);
    }
    EXPECT_TRUE(agree(picture.view(), read_by_gl(texture.name(), little).view()));
}

TEST_F(Gl, OnlyItsOwnTexturesAreDeletedAndOnlyInTheirContext) {
    const GLuint callers = make_by_gl(GL_RGBA8, noise(little).view());
    gl::Texture::wrap(callers);
    EXPECT_TRUE(glIsTexture(callers));

    std::optional<gl::Texture> made = gl::Texture(little).crop({1, 1, 2, 2});
    const GLuint name = made->name();
    EXPECT_TRUE(glIsTexture(name));
    made.reset();
    EXPECT_FALSE(glIsTexture(name));

    made.emplace(little);
    const off_screen::Context other;
    GLuint namesake = 0;
    while (namesake < made->name()) namesake = make_by_gl(GL_RGBA8, noise(little).view());
    ASSERT_EQ(namesake, made->name());
    EXPECT_TRUE(fails(ErrorKind::argument, "another OpenGL context", [&] { gl::to_image(device(), *made); }));
    made.reset();
    EXPECT_TRUE(glIsTexture(namesake));
}

TEST_F(Gl, EveryCallNeedsACurrentContext) {
    const gl::Texture texture(little);
    const Image image(device(), little);
    const std::function<void()> calls[] = {[] { gl::open_device(); },         [] { return (void)gl::Texture(little); },
                                           [] { gl::Texture::wrap(1); },      [] { gl::boxes_that_fit(little); },
                                           [&] { gl::copy(image, texture); }, [&] { gl::copy(texture, image); }};
    std::thread([&] {
        for (const auto& call : calls) EXPECT_TRUE(fails(ErrorKind::argument, "no OpenGL context is current", call));
    }).join();
}

TEST_F(Gl, OpenGlEsIsRefusedByName) {
    context.emplace(std::vector<EGLint>{EGL_CONTEXT_MAJOR_VERSION, 3}, EGL_OPENGL_ES_API);
    EXPECT_TRUE(fails(ErrorKind::unsupported, "the context is OpenGL ES", [] { return gl::Texture(little); }));
}

TEST_F(Gl, BadTexturesAreRefusedWithTheCause) {
    const auto refused = [](ErrorKind kind, const char* words, GLuint name, int level = 0) {
        return fails(kind, words, [&] { gl::Texture::wrap(name, level); });
    };
    const auto created = [](GLenum target) {
        GLuint name = 0;
        glCreateTextures(target, 1, &name);
        return name;
    };
    EXPECT_TRUE(refused(ErrorKind::argument, "0 names no texture", 0));
    EXPECT_TRUE(refused(ErrorKind::argument, "777 names no texture", 777));
    EXPECT_TRUE(refused(ErrorKind::argument, "no storage at level 0", created(GL_TEXTURE_2D)));
    for (const GLenum target : {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BUFFER}) {
        EXPECT_TRUE(refused(ErrorKind::unsupported, "a cube map, multisampled or a buffer", created(target)));
    }
    for (const auto& [format, words] :
         {std::pair(GL_DEPTH_COMPONENT24, "is of depth"), {GL_COMPRESSED_RED_RGTC1, "is compressed"}}) {
        const GLuint name = created(GL_TEXTURE_2D);
        glTextureStorage2D(name, 1, format, 8, 8);
        EXPECT_TRUE(refused(ErrorKind::unsupported, words, name));
    }

    const GLuint name = make_by_gl(GL_RGBA8, noise(little).view());
    for (const int level : {-1, 1, 99}) EXPECT_TRUE(refused(ErrorKind::argument, "no storage at level", name, level));
    const gl::Texture texture = gl::Texture::wrap(name);
    const Image image(device(), little);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    EXPECT_TRUE(fails(ErrorKind::argument, "is now 2x2", [&] { gl::copy(image, texture); }));
    glDeleteTextures(1, &name);
    EXPECT_TRUE(fails(ErrorKind::argument, "names no texture", [&] { gl::copy(texture, image); }));
}

TEST_F(Gl, PicturesThatDoNotSuitAreRefusedWithTheCause) {
    const auto make = [](Shape shape) { return [=] { return gl::Texture(shape); }; };
    EXPECT_TRUE(fails(ErrorKind::argument, "cannot be empty", make({{0, 3}, r8})));
    EXPECT_TRUE(fails(ErrorKind::argument, "up to 4 channels", make({{5, 3}, r8, 5})));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "64-bit", make({{5, 3}, Format(SampleType::i64)})));
    const gl::Texture texture(little);
    EXPECT_TRUE(fails(ErrorKind::argument, "reaches outside", [&] { return texture.crop({4, 0, 2, 1}); }));
    for (const Shape& shape : {Shape{{6, 3}, rgba8}, Shape{{5, 3}, r8}}) {
        const Image image(device(), shape);
        EXPECT_TRUE(fails(ErrorKind::argument, "but the target is", [&] { gl::copy(image, texture); }));
        EXPECT_TRUE(fails(ErrorKind::argument, "but the target is", [&] { gl::copy(texture, image); }));
    }
}

}  // namespace
}  // namespace pelwave::test
