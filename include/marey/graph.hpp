// One frame's work as typed values and the operations between them. Edges follow from the values.
#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <typeinfo>
#include <utility>

#include "marey/operation.hpp"

namespace marey {

class Graph;

struct ValueId {
  int index = -1;
};

template <class Kind>
struct Value : ValueId {
  typename Kind::Shape shape{};
};

namespace detail {

enum class Origin { input, constant, state, task };

/// The type and shape of a graph's input, or of data that is submitted to it.
struct InputType {
  /// Kinds that are read through the same view fit each other. Null in a program that is built without RTTI.
  const std::type_info* view = nullptr;
  std::optional<Size> size{};           ///< The shape of an image,
  std::shared_ptr<const void> shape{};  ///< or of another kind, if its shapes can be compared.
  bool (*are_equal)(const void*, const void*) = nullptr;

  template <class Kind>
  static InputType of([[maybe_unused]] const typename Kind::Shape& shape) {
    using Shape = typename Kind::Shape;
    InputType type;
#ifdef __cpp_rtti
    type.view = &typeid(typename Kind::ConstView);
#endif
    if constexpr (std::is_same_v<Shape, Size>) {
      type.size = shape;
    } else if constexpr (std::equality_comparable<Shape>) {
      type.shape = std::make_shared<const Shape>(shape);
      type.are_equal = are_equal_as<Shape>;
    }
    return type;
  }

  template <class Shape>
  static bool are_equal_as(const void* a, const void* b) {
    return *static_cast<const Shape*>(a) == *static_cast<const Shape*>(b);
  }
};

struct ValueNode {
  std::string name;
  Origin origin;
  std::size_t bytes;
  int source = -1;                    ///< The task that writes it; for state, the value carried into it.
  std::vector<std::byte> contents{};  ///< Of a constant.
  std::string (*specified_bytes)(const std::byte*) = nullptr;  ///< If its kind leaves some unspecified.
  InputType input_type{};
  std::function<Numbers(std::byte*)> numbers{};              ///< If its kind says where they lie.
  std::function<void(std::byte*, int seed)> draw_pattern{};  ///< If its kind is an image.
  std::size_t (*used_bytes)(const std::byte*) = nullptr;     ///< If its kind is a list.

  template <class Kind>
  static ValueNode of(std::string name, Origin origin, const typename Kind::Shape& shape) {
    ValueNode value{std::move(name), origin, Kind::bytes(shape)};
    if constexpr (requires { &Kind::specified_bytes; }) value.specified_bytes = &Kind::specified_bytes;
    if constexpr (requires { &Kind::used_bytes; }) value.used_bytes = &Kind::used_bytes;
    if constexpr (requires(Numbers& found) { Kind::add_numbers(Kind::view(nullptr, shape), found); }) {
      value.numbers = [shape](std::byte* memory) {
        Numbers found;
        Kind::add_numbers(Kind::view(memory, shape), found);
        return found;
      };
    }
    if constexpr (requires { Kind::draw_pattern(Kind::view(nullptr, shape), 0); })
      value.draw_pattern = [shape](std::byte* memory, int seed) {
        Kind::draw_pattern(Kind::view(memory, shape), seed);
      };
    return value;
  }
};

struct TaskNode {
  std::string name;
  std::int64_t dop = 1;
  std::vector<int> ports;  ///< Inputs, then outputs.
  std::size_t input_count = 0;
  Split split;
  /// Each body gets the memory of the ports, in their order. One of the two may be empty.
  std::function<void(HostContext&, std::byte* const*)> on_host;
  std::function<void(DeviceContext&, const DeviceMemory*)> on_device;
  std::vector<Agreement> agreements{};  ///< None, one for all outputs, or one for each output and field.

  [[nodiscard]] std::span<const int> inputs() const { return std::span(ports).first(input_count); }
  [[nodiscard]] std::span<const int> outputs() const { return std::span(ports).subspan(input_count); }
};

struct GraphNodes {
  std::vector<ValueNode> values;
  std::vector<TaskNode> tasks;
};

/// For language bindings, which know a task's ports only at run time.
struct GraphAccess {
  /// Adds a task whose `ports` list only its inputs. Declares its `outputs`, names them after it, and returns
  /// them.
  static std::vector<ValueId> add_task(Graph& graph, TaskNode task, std::vector<ValueNode> outputs);
};

}  // namespace detail

class Graph {
 public:
  /// Data that each frame brings. Inputs are submitted in the order they are declared.
  template <class Kind>
  Value<Kind> input(std::string name, typename Kind::Shape shape = {}) {
    const auto value = declare<Kind>(std::move(name), detail::Origin::input, shape);
    nodes_.values.back().input_type = detail::InputType::of<Kind>(shape);
    return value;
  }

  template <class Kind, class Contents>
  Value<Kind> constant(std::string name, typename Kind::Shape shape, const Contents& contents) {
    const auto value = declare<Kind>(std::move(name), detail::Origin::constant, shape);
    auto& stored = nodes_.values.back().contents;
    stored.resize(Kind::bytes(shape));
    Kind::copy(contents, Kind::view(stored.data(), shape));
    return value;
  }

  /// Data that lasts from frame to frame, all zero bytes at first. It changes through `carry`, and
  /// through `Pipeline::set` and `Pipeline::restore`.
  template <class Kind>
  Value<Kind> state(std::string name, typename Kind::Shape shape = {}) {
    return declare<Kind>(std::move(name), detail::Origin::state, shape);
  }

  /// Makes this frame's `value` the next frame's `state`.
  template <class Kind>
  void carry(const Value<Kind>& state, const Value<Kind>& value) {
    link(state, value, state.shape == value.shape);
  }

  /// What `value` was one frame ago.
  template <class Kind>
  Value<Kind> previous(const Value<Kind>& value) {
    return {previous_of(value), value.shape};
  }

  /// Adds a task. Returns its output, or a tuple of them.
  template <class Operation, class... Inputs>
  auto add(const Operation& operation, const Value<Inputs>&... inputs) {
    return add_planned(operation, operation.plan(inputs.shape...), inputs...);
  }

  /// A loop: `carried = body(iteration, carried)`, `count` times in every frame. Its tasks are named
  /// `name/task`, and each is placed and timed on its own.
  template <class Carried, class Body>
  Carried repeat(const std::string& name, int count, Carried carried, Body body) {
    const std::string outer = std::exchange(scope_, scope_ + name + "/");
    for (int iteration = 0; iteration < count; ++iteration) carried = body(iteration, carried);
    scope_ = outer;
    return carried;
  }

  /// Whether a task has no host body, so that an engine with the device "none" cannot run it.
  [[nodiscard]] bool needs_device() const;

 private:
  friend class Engine;
  friend struct detail::GraphAccess;

  template <class Kind>
  Value<Kind> declare(std::string name, detail::Origin origin, const typename Kind::Shape& shape) {
    return {declare(detail::ValueNode::of<Kind>(std::move(name), origin, shape)), shape};
  }

  template <class Operation, class... Outputs, class... Inputs>
  auto add_planned(const Operation& operation, const Plan<Outputs...>& plan, const Value<Inputs>&... inputs) {
    const auto declare_outputs = [&](const auto&... shapes) {
      return std::tuple<Value<Outputs>...>{
          declare<Outputs>(scope_ + Operation::name, detail::Origin::task, shapes)...};
    };
    const auto outputs = std::apply(declare_outputs, plan.outputs);
    std::apply(
        [&](const auto&... out) {
          bind<sizeof...(Inputs)>(operation, plan.dop, plan.split,
                                  std::index_sequence_for<Inputs..., Outputs...>{}, inputs..., out...);
        },
        outputs);
    if constexpr (sizeof...(Outputs) == 1) {
      return std::get<0>(outputs);
    } else {
      return outputs;
    }
  }

  /// A template or an overload has no address, and a body with the wrong parameters must not pass for none.
  template <class Operation, class... Ports>
  static constexpr bool has_host_body = requires { &Operation::on_host; } || !requires {
    &Operation::on_device;
  } || requires(const Operation& operation, HostContext& host) {
    operation.on_host(host, std::declval<Ports>()...);
  };

  template <class Kind, bool IsInput>
  using Port = std::conditional_t<IsInput, typename Kind::ConstView, typename Kind::View>;

  /// Erases the types: from here on a task sees only the memory of its ports.
  template <std::size_t InputCount, class Operation, std::size_t... I, class... Kinds>
  void bind(const Operation& operation, std::int64_t dop, const Split& split,
            std::index_sequence<I...> /*numbers*/, const Value<Kinds>&... ports) {
    detail::TaskNode task{scope_ + Operation::name, dop, {ports.index...}, InputCount, split, {}, {}};
    const std::tuple<typename Kinds::Shape...> shapes{ports.shape...};
    if constexpr (has_host_body<Operation, Port<Kinds, (I < InputCount)>...>) {
      task.on_host = [operation, shapes](HostContext& host, std::byte* const* memory) {
        operation.on_host(host,
                          Port<Kinds, (I < InputCount)>(Kinds::view(memory[I], std::get<I>(shapes)))...);
      };
    }
    if constexpr (requires { &Operation::on_device; }) {
      task.on_device = [operation, shapes](DeviceContext& device, const DeviceMemory* memory) {
        operation.on_device(device, OnDevice<Kinds>{memory[I], std::get<I>(shapes)}...);
      };
    }
    if constexpr (requires { Agreement(Operation::agreement); }) {
      task.agreements = {Operation::agreement};
    } else if constexpr (requires { std::span<const Agreement>(Operation::agreement); }) {
      task.agreements.assign(std::begin(Operation::agreement), std::end(Operation::agreement));
    }
    append(std::move(task));
  }

  ValueId declare(detail::ValueNode value);
  void append(detail::TaskNode task);
  void link(ValueId state, ValueId value, bool same_shape);
  ValueId previous_of(ValueId value);
  detail::ValueNode& node(ValueId value);

  detail::GraphNodes nodes_;
  std::string scope_;
};

}  // namespace marey
