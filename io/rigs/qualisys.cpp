// The .qca.txt that Qualisys Track Manager exports.
#include <opencv2/core.hpp>

#include "io/rigs/formats.hpp"
#include "io/xml_file.hpp"

namespace marey::io {
namespace {

/// Focal lengths and principal points count 64ths of a pixel. Distortions have no unit.
constexpr double subpixels = 64;
constexpr double metres_per_unit = 0.001;

Fields attributes_of(pugi::xml_node element) {
  Fields fields;
  for (const pugi::xml_attribute attribute : element.attributes())
    fields.add(attribute.name(), {attribute.value()});
  return fields;
}

/// A function that gives the numbers in the attributes of one of the camera's elements.
auto numbers_in(pugi::xml_node camera, const std::string& element, const FileLocation& place) {
  const pugi::xml_node child = child_named(camera, element);
  if (!child) throw place.fault(fmt::format("it has no <{}>", element));
  return [fields = attributes_of(child), place](const std::string& key) {
    return fields.required_number(place, {key});
  };
}

Intrinsics intrinsics_of(pugi::xml_node camera, const FileLocation& place) {
  const auto view = numbers_in(camera, "fov_video", place);
  const auto lens = numbers_in(camera, "intrinsic", place);
  if (lens("skew") != 0) throw place.fault("a skew other than 0 is not supported");
  Intrinsics intrinsics{
      place,
      {view("right") - view("left") + 1, view("bottom") - view("top") + 1},
      {lens("focalLengthU") / subpixels, 0, lens("centerPointU") / subpixels - view("left"), 0,
       lens("focalLengthV") / subpixels, lens("centerPointV") / subpixels - view("top"), 0, 0, 1}};
  for (const char* key : {"radialDistortion1", "radialDistortion2", "tangentalDistortion1",
                          "tangentalDistortion2", "radialDistortion3"}) {
    intrinsics.distortions.push_back(lens(key));
  }
  return intrinsics;
}

/// The file has the camera's position, and its axes with y up and z backwards.
Extrinsics extrinsics_of(pugi::xml_node camera, const FileLocation& place) {
  const auto pose = numbers_in(camera, "transform", place);
  cv::Matx33d rotation;
  for (int i = 0; i < 9; ++i)
    rotation.val[i] = (i < 3 ? 1 : -1) * pose(fmt::format("r{}{}", i / 3 + 1, i % 3 + 1));
  const cv::Vec3d translation = rotation * cv::Vec3d{pose("x"), pose("y"), pose("z")} * -metres_per_unit;
  return {place, {rotation.val, rotation.val + 9}, {translation.val, translation.val + 3}};
}

/// Miqus Video and Hybrid in all their variants, and the colour models of Oqus, such as "Oqus 210C".
bool records_video(const std::string& model) {
  const std::string name = lower_case(model);
  return name.find("video") != std::string::npos || name.find("hybrid") != std::string::npos ||
         (name.starts_with("oqus") && name.ends_with('c'));
}

}  // namespace

RigEntries read_qualisys(const Path& path) {
  const pugi::xml_document document = read_xml(path);
  const pugi::xml_node list = child_named(child_named(document, "calibration"), "cameras");
  if (!list)
    throw file_error(path,
                     "this is not a Qualisys calibration, since it has no <calibration> with <cameras>");
  std::vector<pugi::xml_node> active;
  std::vector<pugi::xml_node> video;
  for (const pugi::xml_node camera : list.children()) {
    const Fields attributes = attributes_of(camera);
    if (lower_case(camera.name()) != "camera" || !attributes.flag({path}, {"active"}, true)) continue;
    active.push_back(camera);
    if (records_video(attributes.text({path}, {"model"}))) video.push_back(camera);
  }
  RigEntries rig{"Qualisys"};
  for (const pugi::xml_node camera : video.empty() ? active : video) {
    const FileLocation place{path, attributes_of(camera).text({path}, {"serial"})};
    rig.cameras.push_back({place.camera, intrinsics_of(camera, place), extrinsics_of(camera, place)});
  }
  return rig;
}

}  // namespace marey::io
