// The *_par.txt of the Middlebury multi-view sets: a count, then a line with K, R and t for each image.
#include <fmt/format.h>

#include "io/rigs/formats.hpp"

namespace marey::io {

RigEntries read_middlebury(const Path& path) {
  RigEntries rig{"Middlebury"};
  std::optional<double> count;
  for_each_data_line(path, [&](FileLocation place, std::string_view line) {
    if (!count) {
      count = place.number("the number of images", line);
      return;
    }
    const auto words = split_words(line);
    if (words.size() != 22) {
      throw place.fault(fmt::format("it has {} words, but must have a name and the 21 numbers of K, R and t",
                                    words.size()));
    }
    place.camera = Path(words[0]).replace_extension();
    const auto numbers = place.numbers("it", std::span(words).subspan(1));
    const auto at = numbers.begin();
    rig.cameras.push_back(
        {place.camera, {place, {}, {at, at + 9}}, {place, {at + 9, at + 18}, {at + 18, at + 21}}});
  });
  if (count && *count != static_cast<double>(rig.cameras.size())) {
    throw file_error(path, fmt::format("it announces {} images, but lists {}", *count, rig.cameras.size()));
  }
  return rig;
}

}  // namespace marey::io
