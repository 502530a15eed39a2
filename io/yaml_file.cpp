#include "io/yaml_file.hpp"

#include <fmt/core.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <sstream>

#include "io/opencv_dialect.hpp"

namespace marey::io {
namespace {

/// Builds the tree from the parser's events, and stops at the first one that passes a limit.
class YamlTreeBuilder final : public YAML::EventHandler {
 public:
  YamlTreeBuilder(Path path, std::size_t max_size) : path_(std::move(path)), max_size_(max_size) {}

  [[nodiscard]] const std::shared_ptr<const YamlNode>& root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (root_ != nullptr) throw fault(mark, "it is not valid YAML: this does not belong to what is above it");
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    open(mark, {}, anchor);
    close();
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    open(mark, {YamlNode::Kind::scalar, tag, value}, anchor);
    close();
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, {YamlNode::Kind::sequence, tag}, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, {YamlNode::Kind::map, tag}, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw fault(mark, "an alias stands inside its own anchor");
    count(mark, found->second);
    attach(found->second);
  }

 private:
  struct Subtree {
    std::shared_ptr<YamlNode> node;
    YAML::anchor_t anchor;
    std::size_t size;  ///< Nodes and bytes of text, with aliases expanded.
    std::size_t depth;
  };

  [[nodiscard]] Error fault(const YAML::Mark& mark, const char* cause) const {
    return file_error(path_, fmt::format("line {}: {}", mark.line + 1, cause));
  }

  void count(const YAML::Mark& mark, const Subtree& tree) {
    size_ += tree.size;
    if (size_ > max_size_) throw fault(mark, "its aliases expand to too much data");
    if (unfinished_.size() + tree.depth > max_yaml_depth) throw fault(mark, "it is nested too deeply");
  }

  void open(const YAML::Mark& mark, YamlNode node, YAML::anchor_t anchor) {
    const std::size_t size = 1 + node.text.size();
    const Subtree tree{std::make_shared<YamlNode>(std::move(node)), anchor, size, 1};
    count(mark, tree);
    unfinished_.push_back(tree);
  }

  void close() {
    const Subtree tree = std::move(unfinished_.back());
    unfinished_.pop_back();
    if (tree.anchor != YAML::NullAnchor) anchors_.insert_or_assign(tree.anchor, tree);
    attach(tree);
  }

  void attach(const Subtree& tree) {
    if (unfinished_.empty()) {
      root_ = tree.node;
      return;
    }
    Subtree& parent = unfinished_.back();
    parent.node->items.push_back(tree.node);
    parent.size += tree.size;
    parent.depth = std::max(parent.depth, tree.depth + 1);
  }

  Path path_;
  std::size_t max_size_;
  std::size_t size_ = 0;
  std::vector<Subtree> unfinished_;
  std::map<YAML::anchor_t, Subtree> anchors_;
  std::shared_ptr<const YamlNode> root_;
};

}  // namespace

std::shared_ptr<const YamlNode> read_yaml(const Path& path) {
  const std::string text = as_standard_yaml(path, read_text_file(path));
  constexpr std::size_t room_for_aliases = 1 << 20;
  YamlTreeBuilder builder(path, 2 * text.size() + room_for_aliases);
  try {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::DeepRecursion& error) {
    throw file_error(path, fmt::format("line {}: it is nested too deeply", error.mark.line + 1));
  } catch (const YAML::Exception& error) {
    throw file_error(
        path, fmt::format("line {}: it is not valid YAML: {}{}", error.mark.line + 1, error.msg,
                          text.find("\n\t") != std::string::npos ? "; indent with spaces, not tabs" : ""));
  }
  return builder.root() != nullptr ? builder.root() : std::make_shared<YamlNode>();
}

}  // namespace marey::io
