#include "python/reflection.hpp"

#include <charconv>

namespace marey::python {
namespace {

py::object from_values(const char* name) { return py::module_::import("marey._values").attr(name); }
py::object from_blocks(const char* name) { return py::module_::import("marey.blocks").attr(name); }

}  // namespace

py::object wrap_erased(Graph& graph, const ErasedValue& value) {
  const auto kind = from_values("kind_from_cpp")(value.kind, py::bytes(value.shape), value.bytes);
  return from_values("Value")(py::cast(&graph, py::return_value_policy::reference), value.index, kind);
}

bool holds_erased(py::handle value, const std::string& kind) {
  return py::isinstance(value, from_values("Value")) &&
         value.attr("kind").attr("cpp_name").cast<std::string>() == kind;
}

ErasedValue unwrap_erased(const Graph& graph, py::handle value, const std::string& kind) {
  if (!holds_erased(value, kind))
    throw UsageError(from_values("describe_misfit")(value, kind).cast<std::string>());
  if (value.attr("graph").cast<Graph*>() != &graph)
    throw UsageError("a value was used in a graph that did not make it");
  const py::object own = value.attr("kind");
  return {value.attr("index").cast<int>(), kind, own.attr("cpp_shape").cast<std::string>(),
          own.attr("nbytes").cast<std::size_t>()};
}

void Converter::read(py::handle from, Size& to) {
  std::array<int, 2> sides{};
  read(from, sides);
  to = {sides[0], sides[1]};
}

void Converter::read(py::handle from, Vec3& to) {
  std::array<float, 3> parts{};
  read(from, parts);
  to = {parts[0], parts[1], parts[2]};
}

void Converter::read(py::handle from,
                     std::filesystem::path& to) {  // NOLINT(readability-convert-member-functions-to-static)
  to = py::module_::import("os").attr("fsencode")(from).cast<std::string>();
}

void Converter::read(py::handle from, GreyImage::ConstView& to) {
  const auto [width, height, bytes] =
      from_values("grey_to_bytes")(from).cast<std::tuple<int, int, std::string>>();
  std::vector<std::uint8_t>& pixels = images_.emplace_back(bytes.size() + block_slack);
  std::ranges::copy(bytes, pixels.begin());
  to = {pixels.data(), {width, height}};
}

void Converter::read_field(py::handle from, const char* name, const std::function<void(py::handle)>& read) {
  const bool is_dictionary = py::isinstance<py::dict>(from);
  if (is_dictionary ? !from.contains(name) : !py::hasattr(from, name)) throw py::cast_error();
  const py::object item = is_dictionary ? py::object(from[name]) : from.attr(name);
  try {
    read(item);
  } catch (const py::cast_error&) {
    throw UsageError(std::string(name) + " cannot be " + std::string(py::repr(item)));
  } catch (const UsageError& error) {
    throw UsageError(std::string(name) + ": " + error.what());
  }
}

py::list Converter::items_of(py::handle sequence) {
  if (py::isinstance<py::str>(sequence) || !py::isinstance<py::sequence>(sequence)) throw py::cast_error();
  return py::reinterpret_borrow<py::object>(sequence);
}

std::size_t Converter::index_of_word(py::handle word, const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, std::string(py::str(word)));
  if (found != words.end()) return found - words.begin();
  std::string choices;
  for (const std::string& one : words) choices += (choices.empty() ? "" : ", ") + one;
  throw UsageError(std::string(py::repr(word)) + " must be one of " + choices);
}

std::string Converter::describe_misfit(py::handle value, const std::string& kind) {
  return from_values("describe_misfit")(value, kind).cast<std::string>();
}

/// So that `help` shows 0.1 and not 0.10000000149.
py::object Converter::shortest_float(float number) {
  std::array<char, 32> text{};
  std::to_chars(text.begin(), text.end(), number);
  return py::float_(py::str(text.data()));
}

py::object Converter::make_struct(const char* name, const py::dict& fields) {
  return from_blocks(name)(**fields);
}

py::object Converter::record_from_bytes(const char* name, const void* bytes, std::size_t size) {
  return from_values("Record")(from_blocks(name))
      .attr("unpack")(py::bytes(static_cast<const char*>(bytes), size));
}

void Converter::record_to_bytes(const char* name, py::handle record, void* bytes, std::size_t size) {
  from_values("Record")(from_blocks(name))
      .attr("pack")(record, py::memoryview::from_memory(bytes, static_cast<py::ssize_t>(size)));
}

py::object call_block(const std::string& name, const py::args& arguments) {
  const auto [first, last] = block_table().equal_range(name);
  std::string misfits;
  for (auto overload = first; overload != last; ++overload) {
    try {
      return overload->second(arguments);
    } catch (const Converter::WrongKind& misfit) {
      if (misfits.find(misfit.what()) == std::string::npos)
        misfits += (misfits.empty() ? "" : "; ") + std::string(misfit.what());
    } catch (const py::cast_error&) {
      throw UsageError(name + ": an argument has the wrong type or length");
    }
  }
  throw UsageError(name + ": " + misfits);
}

}  // namespace marey::python
