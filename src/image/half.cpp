#include <algorithm>
#include <cmath>

#include <pelwave/sample_type.hpp>

namespace pelwave {

Half::Half(double value) : bits(std::signbit(value) ? 0x8000 : 0) {
    const double magnitude = std::abs(value);
    if (!(magnitude < 65520)) {
        bits |= std::isnan(value) ? 0x7E00 : 0x7C00;
        return;
    }
    // The leading one of a normal number adds 1 to the exponent's field, and so does rounding up to the next power.
    const int exponent = std::ilogb(std::max(magnitude, 0x1p-14));
    bits |= ((exponent + 14) << 10) + static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
}

Half::operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double special = fraction == 0 ? HUGE_VAL : std::nan("");
    const double finite = std::ldexp(exponent == 0 ? fraction : 1024 + fraction, std::max(exponent, 1) - 25);
    return std::copysign(exponent == 31 ? special : finite, bits >= 0x8000 ? -1 : 1);
}

}  // namespace pelwave
