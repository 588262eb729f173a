#include <algorithm>

#include <pelwave/decoder.hpp>

namespace pelwave {

namespace {

/// `decode` fills the pictures of a tensor that has the shape of the first request that can be read.
TensorResult into_tensor(const Decoder& decoder, std::size_t count,
                         const std::function<DecodeRequest(std::size_t)>& request_for, const TensorOptions& options,
                         const std::function<std::vector<DecodeResult>(const Tensor&)>& decode) {
    TensorResult result{.results = std::vector<RequestResult>(count)};
    std::optional<Shape> shape;
    for (std::size_t index = 0; index < count && !shape; ++index) {
        try {
            const DecodeRequest request = request_for(index);
            shape = decoded_shape(request.reader.info(request.selection.value_or(selection_of(decoder.options()))));
        } catch (const Error& error) {
            result.results[index] = {{}, error, std::current_exception()};
        }
    }
    if (!shape) return result;
    // A file may have more bits than the first, as long as its samples have the same type.
    shape->format = Format(shape->format.type(), shape->format.channels());
    result.tensor = make_tensor(decoder.device(), count, *shape, options, [&](const Tensor& pictures) {
        std::vector<DecodeResult> decoded = decode(pictures);
        std::ranges::move(decoded, result.results.begin());
        return std::span<const RequestResult>(result.results);
    });
    return result;
}

}  // namespace

TensorResult Decoder::run_into_tensor(std::vector<DecodeRequest> requests, const TensorOptions& options,
                                      const Control& control) {
    const auto request_for = [&](std::size_t index) { return requests[index]; };
    return into_tensor(*this, requests.size(), request_for, options, [&](const Tensor& pictures) {
        for (std::size_t index = 0; index < requests.size(); ++index)
            requests[index].target = WritableFrame{{pictures.output(index)}};
        return run_batch(requests, control);
    });
}

TensorResult Decoder::run_into_tensor(std::size_t count, const std::function<DecodeRequest(std::size_t)>& request_for,
                                      const TensorOptions& options, const Control& control) {
    return into_tensor(*this, count, request_for, options, [&](const Tensor& pictures) {
        const auto aimed = [&](std::size_t index) {
            DecodeRequest request = request_for(index);
            request.target = WritableFrame{{pictures.output(index)}};
            return request;
        };
        return run_batch(count, aimed, control);
    });
}

}  // namespace pelwave
