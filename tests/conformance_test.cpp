#include <cmath>
#include <fstream>
#include <set>
#include <sstream>

#include "support/devices.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

struct Row {
    std::string file;
    std::string kind;
    int reduce = 0;
    std::size_t component = 0;
    std::string reference;
    double peak = 0;
    double mean_square = 0;
};

void expect_within_limits(const Row& row, const Image& decoded) {
    const HostImage reference =
        parse_pgx(bytes_of(shell({"xz", "-dc", shared("data/conformance") / row.reference}).out));
    const HostImage result = download(decoded);
    ASSERT_TRUE(agree(reference.view(), result.view(), row.peak));
    const double range = std::ldexp(1, reference.shape().format.bits()) - 1;
    EXPECT_LE(range * range / std::pow(10, psnr(reference.view(), result.view()) / 10), row.mean_square);
}

TEST(Conformance, HtStreamsAreWithinTheirLimitsOrRefusedByName) {
    NEEDS_SHARED();
    std::ifstream manifest(shared("data/conformance/manifest.tsv"));
    std::set<std::string> passed;
    Decoder decoder(device());
    for (std::string line; std::getline(manifest, line);) {
        Row row;
        std::istringstream(line) >> row.file >> row.kind >> row.reduce >> row.component >> row.reference >> row.peak >>
            row.mean_square;
        // The c0 references are for decoders of reduced resolution and depth.
        if (!row.file.starts_with("ht/") || row.reduce != 0 || row.reference.starts_with("ref/c0")) continue;
        SCOPED_TRACE(line);
        try {
            const FileSource source(shared("data/conformance") / row.file);
            expect_within_limits(row, decoder.decode_components(source).at(row.component));
            passed.insert(row.file);
        } catch (const Error& error) {
            EXPECT_EQ(error.kind(), ErrorKind::unsupported) << error.what();
        }
    }
    EXPECT_GE(passed.size(), 13U);
}

}  // namespace
}  // namespace pelwave::test
