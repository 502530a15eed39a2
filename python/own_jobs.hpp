// Jobs that are written in Python; marey/_own_jobs.py has their Python side.
#pragma once

#include <pybind11/pybind11.h>

namespace marey::python {

/// After the graph's classes.
void add_job_classes(pybind11::module_& module);

}  // namespace marey::python
