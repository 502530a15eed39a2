// Calls the building blocks from Python. write_blocks.py generates the lists of their fields and the table of
// their functions; this converts the arguments and results by their types.
#pragma once

#include <deque>
#include <map>

#include "marey/engine.hpp"
#include "marey/images.hpp"
#include "marey/vectors.hpp"
#include "python/values.hpp"

namespace marey::python {

/// Has a struct's `name`, whether it `is_record`, and `each(value, visit)` over its fields.
template <class Struct>
struct Fields;

template <class Enum>
using EnumWord = std::pair<Enum, const char*>;
template <class Enum>
constexpr EnumWord<Enum> enum_words[1]{};

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

/// Converts the arguments and the result of one call.
class Converter {
 public:
  /// A value's kind is another than the parameter's, so another overload may fit.
  struct WrongKind : UsageError {
    using UsageError::UsageError;
  };

  template <class T>
  decltype(auto) argument(py::handle from) {
    if constexpr (std::is_same_v<T, Graph>) {
      graph_ = &from.cast<Graph&>();
      return *graph_;
    } else if constexpr (std::is_same_v<T, Engine>) {
      return from.attr("native").cast<Engine>();
    } else {
      T to{};
      if (!from.is_none() || is_a<T, Value>) read(from, to);
      return to;
    }
  }

  template <class T>
  py::object result(const T& from) {
    if constexpr (std::is_base_of_v<py::object, T>) {
      return from;
    } else if constexpr (std::is_same_v<T, float>) {
      return shortest_float(from);
    } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      return py::cast(from);
    } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
      return py::cast(from.string());
    } else if constexpr (std::is_enum_v<T>) {
      return py::str(std::ranges::find(enum_words<T>, from, &EnumWord<T>::first)->second);
    } else if constexpr (std::is_same_v<T, Size>) {
      return py::make_tuple(from.width, from.height);
    } else if constexpr (std::is_same_v<T, Vec3>) {
      return py::make_tuple(from.x, from.y, from.z);
    } else if constexpr (is_a<T, Value>) {
      return wrap(*graph_, from);
    } else if constexpr (is_a<T, std::optional>) {
      return from ? result(*from) : py::none();
    } else if constexpr (is_a<T, std::tuple>) {
      return std::apply([&](const auto&... items) { return py::make_tuple(result(items)...); }, from);
    } else if constexpr (is_a<T, std::map>) {
      py::dict items;
      for (const auto& [key, item] : from) items[key.c_str()] = result(item);
      return items;
    } else if constexpr (std::ranges::range<T>) {
      py::list items;
      for (const auto& item : from) items.append(result(item));
      return py::tuple(items);
    } else if constexpr (Fields<T>::is_record) {
      return record_from_bytes(Fields<T>::name, &from, sizeof from);
    } else {
      return make_struct(Fields<T>::name, fields_of(from));
    }
  }

  template <class Struct>
  py::dict fields_of(const Struct& from) {
    py::dict fields;
    Fields<Struct>::each(from, [&](const char* name, const auto& field) { fields[name] = result(field); });
    return fields;
  }

 private:
  template <class Kind>
  void read(py::handle from, Value<Kind>& to) {
    if (!holds<Kind>(from)) throw WrongKind(describe_misfit(from, py::type_id<Kind>()));
    to = unwrap<Kind>(*graph_, from);
  }

  template <class T>
  void read(py::handle from, T& to) {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      to = from.cast<T>();
    } else if constexpr (std::is_enum_v<T>) {
      std::vector<std::string> words;
      for (const auto& [value, word] : enum_words<T>) words.emplace_back(word);
      to = enum_words<T>[index_of_word(from, words)].first;
    } else if constexpr (is_a<T, std::optional>) {
      to.reset();
      if (!from.is_none()) read(from, to.emplace());
    } else if constexpr (is_a<T, std::map>) {
      for (const py::handle key : from) read(from[key], to[key.cast<std::string>()]);
    } else if constexpr (std::ranges::range<T>) {
      const py::list items = items_of(from);
      if constexpr (is_a<T, std::vector>) to.resize(items.size());
      if (items.size() != to.size()) throw py::cast_error();
      for (std::size_t i = 0; i < to.size(); ++i) read(items[i], to[i]);
    } else if constexpr (Fields<T>::is_record) {
      record_to_bytes(Fields<T>::name, from, &to, sizeof to);
    } else {
      Fields<T>::each(to, [&](const char* name, auto& field) {
        read_field(from, name, [&](py::handle item) { read(item, field); });
      });
    }
  }

  void read(py::handle from, Size& to);
  void read(py::handle from, Vec3& to);
  void read(py::handle from, std::filesystem::path& to);
  void read(py::handle from, GreyImage::ConstView& to);

  /// `from` is a dictionary or a dataclass. Errors get the field's name.
  static void read_field(py::handle from, const char* name, const std::function<void(py::handle)>& read);
  static py::list items_of(py::handle sequence);
  static std::size_t index_of_word(py::handle word, const std::vector<std::string>& words);
  static std::string describe_misfit(py::handle value, const std::string& kind);
  static py::object shortest_float(float number);
  static py::object make_struct(const char* name, const py::dict& fields);
  static py::object record_from_bytes(const char* name, const void* bytes, std::size_t size);
  static void record_to_bytes(const char* name, py::handle record, void* bytes, std::size_t size);

  Graph* graph_ = nullptr;
  std::deque<std::vector<std::uint8_t>> images_;
};

template <class Struct>
py::dict defaults_of() {
  return Converter().fields_of(Struct{});
}

/// What `numpy.dtype` takes to describe a record.
template <class T>
py::object layout_of() {
  if constexpr (std::is_arithmetic_v<T>) {
    return py::str(py::format_descriptor<T>::format());
  } else if constexpr (std::is_same_v<T, Vec3>) {
    return layout_of<float[3]>();
  } else if constexpr (std::ranges::range<T>) {
    using Item = std::ranges::range_value_t<T>;
    const auto dtype = py::module_::import("numpy").attr("dtype")(layout_of<Item>());
    return py::make_tuple(dtype.attr("base"), py::make_tuple(sizeof(T) / sizeof(Item)) + dtype.attr("shape"));
  } else {
    py::list names, formats, offsets;
    const T record{};
    Fields<T>::each(record, [&]<class Field>(const char* name, const Field& field) {
      names.append(name);
      formats.append(layout_of<Field>());
      offsets.append(reinterpret_cast<const char*>(&field) - reinterpret_cast<const char*>(&record));
    });
    return py::dict(py::arg("names") = names, py::arg("formats") = formats, py::arg("offsets") = offsets,
                    py::arg("itemsize") = sizeof(T));
  }
}

template <class Result, class... Parameters>
py::object call_converted(Result (*function)(Parameters...), const py::args& given) {
  Converter convert;
  // Braces convert from left to right, so the graph is known before its values.
  auto arguments = [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::tuple<decltype(convert.argument<std::decay_t<Parameters>>({}))...>{
        convert.argument<std::decay_t<Parameters>>(given[I])...};
  }(std::index_sequence_for<Parameters...>{});
  std::optional<py::gil_scoped_release> released;
  if ((std::is_same_v<Parameters, const Engine&> || ...)) released.emplace();
  const Result result = std::apply(function, arguments);
  released.reset();
  return convert.result(result);
}

template <auto Function>
py::object bound(const py::args& given) {
  return call_converted(Function, given);
}

/// By name. Overloads are tried in order.
using BlockTable = std::multimap<std::string, py::object (*)(const py::args&)>;
const BlockTable& block_table();

// These are generated too.
EngineOptions engine_options_from(py::handle options);
py::object report_as_python(const PipelineReport& report);

py::object call_block(const std::string& name, const py::args& arguments);

}  // namespace marey::python
