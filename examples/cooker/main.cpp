#include <iostream>

#include "cooker/cook.hpp"

int main(int count, char** arguments) { return cooker::run({arguments + 1, arguments + count}, std::cout, std::cerr); }
