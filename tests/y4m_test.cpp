#include <sys/stat.h>

#include <fstream>
#include <thread>

#include <pelwave/y4m.hpp>

#include "support/devices.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

class Y4mFiles : public testing::Test {
protected:
    Y4mReader open(const std::string& content) {
        write_file(folder_ / "a.y4m", bytes_of(content));
        return Y4mReader(folder_ / "a.y4m");
    }

    static std::vector<std::string> frames_of(Y4mReader clip) {
        std::vector<std::string> frames;
        for (ByteString frame(clip.layout().bytes()); clip.read(frame);)
            frames.emplace_back(frame.begin(), frame.end());
        return frames;
    }

    TemporaryFolder folder_;
};

TEST_F(Y4mFiles, TheHeaderAndPlanesAreExposed) {
    Y4mReader clip = open("YUV4MPEG2 W3 H1 F30000:1001 Ib A8:9 C422p10 XA=1\nFRAME\na\1b\1c\1d\2e\2f\3g\3");
    EXPECT_EQ(to_string(clip.layout()), "3x1, YCbCr 4:2:2, 10-bit unsigned");
    EXPECT_EQ(clip.tags().rate.denominator, 1001U);
    EXPECT_EQ(clip.tags().interlacing, Interlacing::bottom_first);
    ByteString frame(clip.layout().bytes());
    ASSERT_TRUE(clip.read(frame));
    EXPECT_EQ(samples_of(clip.layout().plane(frame, 2)), (std::vector<double>{768 + 'f', 768 + 'g'}));
    EXPECT_FALSE(clip.read(frame));
    EXPECT_EQ(y4m_header(clip.layout(),
                         find_video_comment({"Video: Fine", video_comment(clip.tags())}).value_or(VideoTags())),
              "YUV4MPEG2 W3 H1 F30000:1001 Ib A8:9 C422p10 XA=1\n");
}

TEST_F(Y4mFiles, AsOtherWritersSaveThemAreTheCleanFile) {
    for (const char* text : {"YUV4MPEG2 W2 H2\nFRAME\nabcdefFRAME\n\nhijk\n",
                             "YUV4MPEG2  H2 W02 F25 Im Znew C420paldv \r\nFRAME Itpp\r\nabcdefFRAME\r\n\nhijk\n\r\n",
                             "YUV4MPEG2 W2 H1 XYSCSS=444\nFRAME\nabcdefFRAME\n\nhijk\n"}) {
        EXPECT_EQ(frames_of(open(text)), (std::vector<std::string>{"abcdef", "\nhijk\n"})) << text;
    }
}

TEST_F(Y4mFiles, APipeGivesWhatAFileGives) {
    const std::string planes(3 << 20, 'p');
    ASSERT_EQ(mkfifo((folder_ / "pipe").c_str(), 0600), 0);
    const std::jthread writer([&] {
        std::ofstream(folder_ / "pipe") << "YUV4MPEG2 W1024 H1024 C444\nFRAME\n" << planes << "FRAME\n" << planes;
    });
    EXPECT_TRUE(frames_of(Y4mReader(folder_ / "pipe")) == std::vector(2, planes));
}

TEST_F(Y4mFiles, FaultsAreNamed) {
    const auto refuses = [&](ErrorKind kind, const char* words, const std::string& text) {
        return fails(kind, words, [&] { frames_of(open(text)); });
    };
    EXPECT_TRUE(refuses(ErrorKind::unsupported, "not Y4M", "RIFF"));
    EXPECT_TRUE(refuses(ErrorKind::cut_short, "its header", "YUV4MPEG2 W2"));
    EXPECT_TRUE(refuses(ErrorKind::corrupt, "longer than", "YUV4MPEG2" + std::string(5000, ' ')));
    EXPECT_TRUE(refuses(ErrorKind::corrupt, "no height", "YUV4MPEG2 W2\n"));
    EXPECT_TRUE(refuses(ErrorKind::corrupt, "'W-2'", "YUV4MPEG2 W-2 H2\n"));
    EXPECT_TRUE(refuses(ErrorKind::limit, "past the limit", "YUV4MPEG2 W4000000000 H2\n"));
    EXPECT_TRUE(refuses(ErrorKind::unsupported, "'420p32'", "YUV4MPEG2 W2 H2 C420p32\n"));
    EXPECT_TRUE(refuses(ErrorKind::cut_short, "frame 1 has 1 of its 2", "YUV4MPEG2 W2 H1 Cmono\nFRAME\nabFRAME\nc"));
    EXPECT_TRUE(refuses(ErrorKind::cut_short, "header of frame 1", "YUV4MPEG2 W2 H1 Cmono\nFRAME\nabFRA"));
    EXPECT_TRUE(refuses(ErrorKind::corrupt, "no FRAME", "YUV4MPEG2 W2 H1 Cmono\nFRAME\nabcFRAME\nde"));
}

}  // namespace
}  // namespace pelwave::test
