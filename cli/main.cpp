#include "cli/program.hpp"

int main(int argc, char** argv) { return marey::cli::marey_main({argv, argv + argc}); }
