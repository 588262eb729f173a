#include <algorithm>

#include <pelwave/decoder.hpp>

namespace pelwave {

TensorResult Decoder::run_into_tensor(std::vector<DecodeRequest> requests, const TensorOptions& options,
                                      const Control& control) {
    TensorResult result{.results = std::vector<RequestResult>(requests.size())};
    std::optional<Shape> shape;
    for (std::size_t index = 0; index < requests.size() && !shape; ++index) {
        const DecodeRequest& request = requests[index];
        try {
            shape = decoded_shape(request.reader.info(request.selection.value_or(selection_of(this->options()))));
        } catch (const Error& error) {
            result.results[index] = {{}, error, std::current_exception()};
        }
    }
    if (!shape) return result;
    // A file may have more bits than the first, as long as its samples have the same type.
    shape->format = Format(shape->format.type(), shape->format.channels());
    result.tensor = make_tensor(device(), requests.size(), *shape, options, [&](const std::vector<Output>& pictures) {
        for (std::size_t index = 0; index < requests.size(); ++index)
            requests[index].target = WritableFrame{{pictures[index]}};
        std::vector<DecodeResult> decoded = run_batch(requests, control);
        std::ranges::move(decoded, result.results.begin());
        return std::span<const RequestResult>(result.results);
    });
    return result;
}

}  // namespace pelwave
