// The CSV file of joints, as docs/exports.md describes it.
#pragma once

#include "engine/body/joints.hpp"

namespace marey::io {

/// pelvis_x, pelvis_y and so on.
std::vector<std::string> coordinate_columns();

std::string joints_csv_header();
std::string joints_csv_row(const body::JointsRow& row);

}  // namespace marey::io
