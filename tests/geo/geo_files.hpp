#pragma once

#include <array>
#include <sstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <pelwave/georeferencing.hpp>

#include "support/command.hpp"

namespace pelwave::test {

inline bool any_says(const std::vector<std::string>& warnings, const std::string& words) {
    return std::ranges::any_of(warnings,
                               [&](const std::string& line) { return line.find(words) != std::string::npos; });
}

inline std::string unhex(const std::string& hex) {
    const ByteString bytes = from_hex(hex);
    return {bytes.begin(), bytes.end()};
}

inline std::string boxed(const std::string& type, const std::string& content) {
    return unhex(fmt::format("{:08x}", content.size() + 8)) + type + content;
}

/// A root instance for a picture of 64x48. The three vectors are in the order of the CRS's axes.
inline std::string gml_with(const std::string& crs, const std::string& origin, const std::string& across,
                            const std::string& down, const std::string& more = "") {
    return fmt::format(
        R"(<gml:FeatureCollection xmlns:gml="http://www.opengis.net/gml"><gml:featureMember><gml:RectifiedGridCoverage>
<gml:rectifiedGridDomain><gml:RectifiedGrid dimension="2">
<gml:limits><gml:GridEnvelope><gml:low>1 1</gml:low><gml:high>64 48</gml:high></gml:GridEnvelope></gml:limits>
<gml:origin><gml:Point srsName="{0}"><gml:pos>{1}</gml:pos></gml:Point></gml:origin>
<gml:offsetVector srsName="{0}">{2}</gml:offsetVector><gml:offsetVector srsName="{0}">{3}</gml:offsetVector>
</gml:RectifiedGrid></gml:rectifiedGridDomain>{4}</gml:RectifiedGridCoverage></gml:featureMember></gml:FeatureCollection>)",
        crs, origin, across, down, more);
}

inline std::string utm_gml(const std::string& more = "") {
    return gml_with("urn:ogc:def:crs:EPSG::32633", "500005 3999995", "10 0", "0 -10", more);
}

/// For tests in which GDAL makes the inputs and reads the outputs.
class WithGdal : public InFolder {
protected:
    void SetUp() override { NEEDS_PROGRAM("gdal_translate"); }

    /// A picture of 64x48, from the elements of a VRT file.
    [[nodiscard]] testing::AssertionResult make(const std::string& name, const std::string& elements,
                                                const std::string& options = "") const {
        const bool has_bands = elements.find("<VRTRasterBand") != std::string::npos;
        put("source.vrt", fmt::format(R"(<VRTDataset rasterXSize="64" rasterYSize="48">{}{}</VRTDataset>)", elements,
                                      has_bands ? "" : R"(<VRTRasterBand dataType="Byte"/>)"));
        return works(fmt::format("GDAL_PAM_ENABLED=NO gdal_translate -q {} source.vrt {}", options, name));
    }

    [[nodiscard]] nlohmann::json gdal_info(const std::string& name) const {
        return nlohmann::json::parse(type("gdalinfo -json -proj4 " + name).out);
    }

    /// Whether GDAL gives the two the same CRS, and puts the pixels of `part` where the map says that they lie in
    /// `whole`.
    [[nodiscard]] testing::AssertionResult lies_in(const std::string& part, const std::string& whole,
                                                   const PixelMap& map = {}, const std::string& method = "") const {
        std::string in_part, in_whole;
        for (const auto& [x, y] : {std::pair(0.0, 0.0), {9.0, 0.5}, {2.5, 7.0}}) {
            in_part += fmt::format("{} {}\n", x, y);
            in_whole += fmt::format("{} {}\n", map.x + x * map.step_x, map.y + y * map.step_y);
        }
        const auto on_earth = [&](const std::string& name, const std::string& pixels) {
            put("pixels", pixels);
            const Outcome outcome = type(fmt::format("gdaltransform {} -t_srs EPSG:4326 {} <pixels", method, name));
            return outcome.out + outcome.err;
        };
        const std::string found = on_earth(part, in_part), wanted = on_earth(whole, in_whole);
        std::istringstream found_numbers(found), wanted_numbers(wanted);
        for (int i = 0; i < 9; ++i) {
            double a = 0, b = 0;
            if (!(found_numbers >> a) || !(wanted_numbers >> b) || std::abs(a - b) > 2e-8)
                return testing::AssertionFailure() << part << " is at\n" << found << "and not at\n" << wanted;
        }
        return testing::AssertionSuccess();
    }

    /// Whether the line works, and warns of nothing.
    [[nodiscard]] testing::AssertionResult is_silent(const std::string& line) const {
        const Outcome outcome = type(line);
        if (outcome.status == 0 && outcome.err.find("warning") == std::string::npos) return testing::AssertionSuccess();
        return testing::AssertionFailure() << line << ": " << outcome.err;
    }
};

}  // namespace pelwave::test
