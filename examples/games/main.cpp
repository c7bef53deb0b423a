#include <charconv>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "demo/model_file.hpp"
#include "games/games.hpp"

namespace {

constexpr std::string_view usage =
    "Plays a game, and writes its film to NAME.svg.\n\n"
    "  graze_game platformer | fighting | rts | racing | first_person\n"
    "  graze_game first_person FILE X Y Z    on your own OBJ, glTF or GLB level, from the ground below that point\n";

float coordinate(std::string_view text) {
    float value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size())
        throw std::runtime_error("'" + std::string(text) + "' is not a number");
    return value;
}

games::Animation play_game(std::span<const std::string_view> words) {
    using namespace games;
    const std::string_view name = words[0];
    if (name == "first_person" && words.size() == 5)
        return first_person::play(demo::load_model(words[1]),
                                  {coordinate(words[2]), coordinate(words[3]), coordinate(words[4])})
            .film;
    if (words.size() > 1) throw std::runtime_error("those arguments fit no game; --help lists them");
    if (name == "platformer") return platformer::play().film;
    if (name == "fighting") return fighting::play().film;
    if (name == "rts") return rts::play().film;
    if (name == "racing") return racing::play().film;
    if (name == "first_person") return first_person::play(first_person::make_level()).film;
    throw std::runtime_error("there is no game '" + std::string(name) + "'; --help lists them");
}

}  // namespace

int main(int count, char** arguments) try {
    const std::vector<std::string_view> words(arguments + 1, arguments + count);
    if (words.empty() || words[0] == "--help" || words[0] == "-h") {
        (words.empty() ? std::cerr : std::cout) << usage;
        return words.empty() ? 2 : 0;
    }
    const games::Animation film = play_game(words);
    const std::string path = std::string(words[0]) + ".svg";
    std::ofstream file(path);
    film.write(file);
    if (!file.flush()) throw std::runtime_error("cannot write " + path);
    std::cout << "The film is in " << path << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cerr << "graze_game: " << error.what() << '\n';
    return 1;
}
