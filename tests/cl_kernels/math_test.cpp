#include <opencv2/core/affine.hpp>

#include "cl_kernels/math/corners.h"
#include "cl_kernels/math/resampling.h"
#include "cl_kernels/sources.hpp"
#include "tests/support/support.hpp"

namespace marey::test {

using doctest::Approx;

TEST_SUITE("kernels") {
  TEST_CASE("a kernel's source holds each header once, with marks that point into the real files") {
    const std::string& source = kernel_source("corners.cl");
    CHECK(source.find("MATH real corner_score(") == source.rfind("MATH real corner_score("));
    CHECK(source.find("#pragma once") == std::string::npos);
    CHECK_SAYS(source, "#line 1 \"cl_kernels/math/corners.h\"");

    const std::string_view file = embedded_files().at("cl_kernels/corners.cl");
    const std::string_view before = file.substr(0, file.rfind("#include"));
    CHECK_SAYS(source, "#line " + std::to_string(std::ranges::count(before, '\n') + 2) +
                           " \"cl_kernels/corners.cl\"");
  }

  TEST_CASE("the stand-ins for roots, powers and arctangents are as good as they claim") {
    for (int i = 0; i < 400; ++i) {
      const float x = 0.1F * static_cast<float>(i);
      CHECK(math::exact_sqrt(x * x * x * x) == Approx(x * x).epsilon(1e-6));
      CHECK(math::exp2_negative(x) / std::exp2(-x) == Approx(1).epsilon(5e-4));
      CHECK(x * math::arctangent_ratio(x * x) == Approx(std::atan(x)).epsilon(1e-5));
    }
  }

  TEST_CASE("turns match Rodrigues' formula") {
    for (const cv::Vec3f& axis : {cv::Vec3f{0, 0, 0}, {0.1F, -0.2F, 0.3F}, {2, 2, -1}}) {
      const Vec3 found = rotated(math::turn_about({axis[0], axis[1], axis[2]}), {1, 2, 3});
      CHECK(cv::norm(cv::Affine3f(axis) * cv::Vec3f{1, 2, 3} - cv::Vec3f{found.x, found.y, found.z}) < 1e-3);
    }
  }

  TEST_CASE("random draws have the moments of their distributions, and neighbouring keys are unrelated") {
    constexpr int count = 100000;
    double uniform = 0;
    double normal = 0;
    double squares = 0;
    double products = 0;
    for (uint i = 0; i < count; ++i) {
      const double draw = math::random_normal(math::random_key(7, i));
      uniform += math::random_uniform(math::random_key(i, 7));
      normal += draw, squares += draw * draw,
          products += draw * math::random_normal(math::random_key(7, i + 1));
    }
    CHECK(std::abs(uniform / count - 0.5) < 0.005);
    CHECK(std::abs(normal / count) < 0.015);
    CHECK(std::abs(squares / count - 1) < 0.02);
    CHECK(std::abs(products / count) < 0.015);
  }
}

}  // namespace marey::test
