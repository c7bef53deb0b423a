// The input picks a saved shape, and the changes to make to it. The checksum is then put right.

#include "fuzz/input.hpp"
#include "io/forgery.hpp"

namespace {

using namespace test::samples;

template <class S>
void forge(test::FuzzInput& input) {
    static const std::vector<Buffer> originals = [] {
        std::vector<Buffer> all;
        for (const auto& shape : shapes<S>()) all.push_back(save(shape));
        return all;
    }();
    const std::uint8_t choice = input.byte();
    Buffer bytes = originals[choice / 2U % originals.size()];
    for (int changes = 0; changes < 8 && !input.empty(); ++changes) {
        const std::array fields{input.byte(), input.byte(), input.byte(), input.byte()};
        alter(bytes, std::size_t{fields[0]} * 256 + fields[1], fields[2], fields[3]);
    }
    try_forged_shape<S>(bytes, choice % 2 == 0);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    test::FuzzInput input(data, size);
    if (input.byte() % 2 == 0) forge<test::Space3f>(input);
    else forge<test::Space2x>(input);
    return 0;
}
