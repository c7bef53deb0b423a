// A cloth falls over a ball and folds on itself. Writes cloth.svg, and fails unless the cloth ends up lying on the
// ball and on itself, with no triangle crossing another.

#include <fstream>
#include <iostream>

#include "cloth.hpp"
#include "crossings.hpp"
#include "picture.hpp"

int main() {
    std::ofstream file("cloth.svg");
    cloth::Picture picture(file, 4);
    cloth::Cloth sheet;
    for (int step = 1; step <= 480; ++step) {
        sheet.step(1.0F / 240);
        if (step == 100 || step == 150 || step == 200 || step == 480) picture.add_panel(sheet.mesh());
    }
    picture.finish();
    if (!file.flush()) {
        std::cerr << "cannot write cloth.svg\n";
        return 1;
    }

    int on_itself = 0;
    int on_ball = 0;
    float deepest = 0;
    for (const auto& contact : sheet.contacts()) on_itself += contact.part_b != graze::no_part ? 1 : 0;
    for_each_contact(sheet.mesh(), cloth::ball, [&](const graze::DeformableContact3f& contact) {
        ++on_ball;
        deepest = std::max(deepest, contact.depth);
    });
    const int crossings = cloth::count_crossings(sheet.mesh());
    std::cout << sheet.mesh().triangle_count() << " triangles, " << on_itself << " contacts with itself, " << on_ball
              << " with the ball, " << crossings << " crossings\nThe picture is in cloth.svg\n";
    return crossings == 0 && on_itself >= 50 && on_ball >= 10 && deepest < cloth::Cloth::thickness / 2 ? 0 : 1;
}
