#include "cooker/cook.hpp"

#include <algorithm>
#include <iomanip>
#include <new>

#include "cooker/clean.hpp"
#include "cooker/options.hpp"
#include "cooker/output_file.hpp"
#include "cooker/picture.hpp"
#include "cooker/shapes.hpp"
#include "demo/model_file.hpp"

namespace cooker {
namespace {

/// Text from a model, without the control characters that would break a line or steer a terminal.
std::string printable(std::string text) {
    std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == '\x7F'; }, '?');
    return text;
}

/// Refuses outputs that would replace `source`.
void protect(const std::filesystem::path& source, const OutputFile& output, const std::optional<OutputFile>& svg) {
    if (output.is_same_as(source) || (svg && svg->is_same_as(source))) {
        throw std::runtime_error("will not overwrite the input " + source.string());
    }
}

void print_materials(std::ostream& out, const demo::Level& model) {
    std::vector<std::size_t> counts(model.material_names.size());
    for (const std::uint32_t material : model.materials) ++counts[material];
    for (std::size_t i = 0; i < counts.size(); ++i) {
        out << "Material " << i << ": " << printable(model.material_names[i]) << " (" << counts[i] << " triangles)\n";
    }
}

void print_report(std::ostream& out, const demo::Level& model, std::size_t dropped, const CookedShape& shape) {
    graze::Aabb3f box{.min = model.vertices[0], .max = model.vertices[0]};
    for (const glm::vec3& point : model.vertices)
        box = {.min = glm::min(box.min, point), .max = glm::max(box.max, point)};
    const glm::vec3 size = box.max - box.min;
    out << std::setprecision(4) << "Model: " << model.triangle_count() << " triangles, " << model.vertices.size()
        << " vertices, size " << size.x << " x " << size.y << " x " << size.z << '\n';
    if (dropped != 0) out << "Dropped: " << dropped << " repeated or collapsed triangles\n";
    if (shape.hulls.empty()) print_materials(out, model);
    else if (model.material_names.size() > 1) out << "Materials: not kept, since only a mesh stores them\n";
    out << "Shape: " << shape.description << '\n';
    out << "Error of fit: " << shape.error << " (" << std::setprecision(3)
        << 100 * shape.error / std::max({size.x, size.y, size.z}) << "% of the longest side)\n";
}

void cook(const Options& options, std::ostream& out, Progress& progress) {
    OutputFile output(options.output);
    std::optional<OutputFile> svg;
    if (options.svg) svg.emplace(*options.svg);
    if (svg && svg->is_same_as(options.output)) throw std::runtime_error("OUT and --svg name the same file");
    protect(options.input, output, svg);
    // Swapped arguments, or a wildcard that matches two models, would otherwise destroy one.
    for (const std::filesystem::path& path : {options.output, options.svg.value_or("")}) {
        const std::string extension = demo::lowercase_extension(path);
        if (extension == ".obj" || extension == ".gltf" || extension == ".glb") {
            throw std::runtime_error("will not write " + path.string() + ", which is the name of a model");
        }
    }

    progress.start("Reading " + printable(options.input.string()));
    const demo::Level source = demo::load_model(options.input);
    for (const std::filesystem::path& file : source.buffer_files) protect(file, output, svg);
    const demo::Level model = cleaned(source);
    CookedShape shape;
    try {
        shape = cook_shape(model, options, progress);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error("cannot cook " + options.input.string() + ": " + error.what());
    }

    // OUT is replaced last, so that any failure leaves it as it was.
    std::string picture;
    if (svg) {
        progress.start("Drawing");
        picture = picture_of(shape, model, options.input.filename().string() + ": " + shape.description);
        svg->stage(std::as_bytes(std::span(picture)));
    }
    output.stage(shape.bytes);
    if (svg) svg->commit();
    output.commit();

    print_report(out, model, source.triangle_count() - model.triangle_count(), shape);
    out << "Wrote " << printable(options.output.string()) << ": " << shape.bytes.size() << " bytes\n";
    if (svg) out << "Wrote " << printable(options.svg->string()) << ": " << picture.size() << " bytes\n";
}

}  // namespace

int run(std::span<const char* const> arguments, std::ostream& out, std::ostream& log) {
    try {
        const Options options = parse_options(arguments);
        Progress progress(log);
        if (options.help) out << usage;
        else cook(options, out, progress);
        return 0;
    } catch (const std::bad_alloc&) {
        log << "graze_cook: there is not enough memory for this model\n";
    } catch (const std::exception& error) {
        log << "graze_cook: " << printable(error.what()) << '\n';
    }
    return 1;
}

}  // namespace cooker
