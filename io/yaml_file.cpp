#include "io/yaml_file.hpp"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "io/text.hpp"

namespace marey::io {
namespace {

constexpr std::size_t max_yaml_depth = 500;

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// A comment, a directive such as %YAML:1.0, or the start or end of a document.
bool holds_no_data(std::string_view line) {
  const std::string_view text = trimmed(line);
  return text.empty() || is_one_of(text.front(), "#%") || text == "---" || line.starts_with("...");
}

/// Accepts only the escapes that PyYAML and OpenCV write, since OpenCV reads "C:\data" literally.
bool is_escape(std::string_view after_backslash) {
  if (after_backslash.empty() || is_one_of(after_backslash.front(), "\"\\ nrt")) return true;
  const std::size_t digits = after_backslash.front() == 'x' ? 2 : 4;
  return is_one_of(after_backslash.front(), "xu") &&
         std::min(after_backslash.find_first_not_of("0123456789abcdefABCDEF", 1), after_backslash.size()) >
             digits;
}

/// OpenCV needs no blank before a comment that follows a number or a bracket.
bool starts_comment(std::string_view line, std::size_t at) {
  return line[at] == '#' && (at == 0 || is_one_of(line[at - 1], " \t0123456789[]{}"));
}

std::size_t skip_blanks(std::string_view line, std::size_t from) {
  return std::min(line.find_first_not_of(" \t", from), line.size());
}

class DialectConverter {
 public:
  explicit DialectConverter(bool may_have_aliases) : may_have_aliases_(may_have_aliases) {}

  void add_line(std::string_view line) {
    if (quote_ != 0 || !holds_no_data(line)) {
      if (quote_ != 0 || brackets_ > 0) {
        copy_flow(line);
      } else if (text_parent_ && skip_blanks(line, 0) > *text_parent_) {
        yaml_ += line;
      } else {
        copy_block(line.substr(line.starts_with("--- ") ? 4 : 0));
      }
    }
    yaml_ += '\n';
  }

  [[nodiscard]] bool is_too_deep() const { return brackets_ > max_yaml_depth; }
  [[nodiscard]] std::string take_yaml() { return std::move(yaml_); }

 private:
  /// A line of the form "- key: !tag value", in which each part may be missing.
  void copy_block(std::string_view line) {
    std::optional<std::size_t> parent;
    std::size_t at = skip_blanks(line, 0);
    while (line.substr(at).starts_with("- ") || line.substr(at) == "-") {
      parent = at;
      at = skip_blanks(line, at + 1);
    }

    // OpenCV needs no blank after a key.
    const bool may_be_key = at < line.size() && !is_one_of(line[at], "[{\"'!&*|>?#");
    const std::size_t colon =
        line.substr(0, line.find(" #")).find(parent && !line.ends_with(':') ? ": " : ":", at);
    if (may_be_key && colon != std::string_view::npos) {
      parent = at;
      yaml_.append(line.substr(0, colon + 1)).append(" ");
      at = skip_blanks(line, colon + 1);
    } else {
      yaml_ += line.substr(0, at);
      // Below a dash, yaml-cpp mistakes the indentation of a block that has a tag.
      if (line.substr(at) == "!!binary |") at = line.size() - 1;
    }

    while (at < line.size() && is_one_of(line[at], "!&")) {
      const std::size_t next = skip_blanks(line, line.find(' ', at));
      yaml_ += line.substr(at, next - at);
      at = next;
    }
    text_parent_.reset();
    if (at == line.size() || line[at] == '#') return;
    if (is_one_of(line[at], "[{\"'?") || (line[at] == '*' && may_have_aliases_))
      return copy_flow(line.substr(at));
    text_parent_ = parent;
    copy_plain(line.substr(at));
  }

  /// OpenCV allows an unquoted value to start with any character and to hold colons. They are made harmless
  /// here, which changes no value that we use.
  void copy_plain(std::string_view text) {
    if (is_one_of(text.front(), "@`%,*]}") || text.starts_with("- ")) yaml_ += '_';
    for (std::size_t at = 0; at < text.size() && !starts_comment(text, at); ++at) {
      const bool ends_word = at + 1 == text.size() || is_one_of(text[at + 1], " \t");
      yaml_ += text[at] == ':' && ends_word && text_parent_ ? ';' : text[at];
    }
  }

  /// Copies text in brackets or quotes (YAML's flow style). OpenCV writes a map there as "{ x:1, y:2 }".
  void copy_flow(std::string_view line) {
    for (std::size_t at = 0; at < line.size() && !is_too_deep(); ++at) {
      if (quote_ != 0) {
        at += copy_quoted_letter(line.substr(at)) - 1;
        continue;
      }
      if (starts_comment(line, at)) break;
      const char c = line[at];
      yaml_ += c;
      if (c == ':' && may_be_key_) yaml_ += ' ';
      if (is_one_of(c, "\"'") && may_open_quote_) quote_ = c;
      if (is_one_of(c, "[{")) ++brackets_;
      if (is_one_of(c, "]}") && brackets_ > 0) --brackets_;
      if (is_one_of(c, "{,[:!")) may_be_key_ = c == '{' || c == ',';
      may_open_quote_ = is_one_of(c, "[{,:' ");
    }
    may_open_quote_ = true;
  }

  /// Returns how many characters it has taken.
  std::size_t copy_quoted_letter(std::string_view rest) {
    const bool is_backslash = quote_ == '"' && rest.front() == '\\';
    const std::string_view taken = rest.substr(0, is_backslash && is_escape(rest.substr(1)) ? 2 : 1);
    yaml_ += taken;
    if (is_backslash && !is_escape(rest.substr(1))) yaml_ += '\\';
    if (rest.front() == quote_) quote_ = 0;
    return taken.size();
  }

  bool may_have_aliases_;
  std::string yaml_;
  std::optional<std::size_t> text_parent_;  ///< Lines indented beyond this column continue a plain value.
  std::size_t brackets_ = 0;
  char quote_ = 0;  ///< The open quote character, or 0.
  bool may_be_key_ = false;
  bool may_open_quote_ = true;
};

/// Converts the YAML dialect of cv::FileStorage to standard YAML. Keeps the line numbers, and the meaning of
/// a calibration that is already standard. Throws if brackets nest too deeply, since the parser would read
/// all of them before it reported that.
std::string as_standard_yaml(const Path& path, std::string_view text) {
  DialectConverter converter(text.find('&') != std::string_view::npos);
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    converter.add_line(line.substr(0, line.find_last_not_of(" \t") + 1));
    if (converter.is_too_deep())
      throw file_error(path, fmt::format("line {}: it is nested too deeply", number));
  }
  return converter.take_yaml();
}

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
