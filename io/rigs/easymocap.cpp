// EasyMocap's intri.yml and extri.yml.
#include "io/rigs/formats.hpp"

namespace marey::io {
namespace {

Intrinsics intrinsics_of(const Fields& intri, const FileLocation& place) {
  const std::string& name = place.camera;
  Intrinsics intrinsics{place,
                        {},
                        intri.required_numbers(place, {"K_" + name}),
                        intri.required_numbers(place, {"dist_" + name, "D_" + name})};
  // An unknown size is left out, or written as -1.
  if (const auto width = intri.numbers(place, {"W_" + name}); !width.empty() && width[0] > 0) {
    intrinsics.size = {width[0], intri.required_number(place, {"H_" + name})};
  }
  return intrinsics;
}

}  // namespace

RigEntries read_easymocap(const Path& intri_path, const Path& extri_path) {
  const Fields intri = read_opencv_storage(intri_path);
  const Fields extri = read_opencv_storage(extri_path);
  const Fields::Words* names = extri.find({extri_path}, {"names"});
  if (names == nullptr) throw file_error(extri_path, "it has no list of names");
  RigEntries rig{"EasyMocap"};
  for (const std::string& name : *names) {
    if (name == "none") continue;  // EasyMocap's own reader skips it too.
    const FileLocation place{extri_path, name};
    rig.cameras.push_back(
        {name,
         intrinsics_of(intri, {intri_path, name}),
         {place, extri.numbers(place, {"R_" + name, "Rot_" + name}), extri.numbers(place, {"T_" + name})}});
  }
  return rig;
}

}  // namespace marey::io
