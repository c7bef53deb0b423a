// The input picks a saved world, and the changes to make to it. The checksum is then put right.

#include "fuzz/input.hpp"
#include "io/forgery.hpp"

namespace {

using namespace test::samples;

template <class S>
void forge(test::FuzzInput& input) {
    static const Buffer original = small_world<S>();
    Buffer bytes = original;
    for (int changes = 0; changes < 8 && !input.empty(); ++changes) {
        const std::array fields{input.byte(), input.byte(), input.byte(), input.byte()};
        alter(bytes, std::size_t{fields[0]} * 256 + fields[1], fields[2], fields[3]);
    }
    try_forged_world<S>(bytes);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    test::FuzzInput input(data, size);
    if (input.byte() % 2 == 0) forge<test::Space3f>(input);
    else forge<test::Space2x>(input);
    return 0;
}
