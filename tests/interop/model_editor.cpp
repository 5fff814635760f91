// slab5's side of editor.py, which describes the commands. It uses the public API alone.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>
#include <slab5/slab5.hpp>
#include <sstream>

namespace {

using Words = std::vector<std::string>;
using Numbers = std::vector<std::int64_t>;

struct Pair {
  std::int32_t number;
  std::string text;
};
SLAB5_COMPOUND(Pair, number, text);

Words split(const std::string& text, char separator) {
  Words words;
  std::istringstream in(text + separator);
  for (std::string word; !text.empty() && std::getline(in, word, separator);) words.push_back(word);
  return words;
}

std::string joined(const Words& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : ",") + word;
  return text;
}

template <class Range>
std::string joined_numbers(const Range& numbers) {
  Words words;
  for (const auto number : numbers) words.push_back(std::to_string(number));
  return joined(words);
}

Numbers numbers_in(const std::string& word) {
  Numbers numbers;
  for (const std::string& number : split(word, ',')) numbers.push_back(std::stoll(number));
  return numbers;
}

/// -1 is `unlimited`.
slab5::Shape shape_in(const std::string& word) {
  slab5::Shape shape;
  for (const std::int64_t number : numbers_in(word)) shape.push_back(static_cast<std::uint64_t>(number));
  return shape;
}

std::string text_of(std::int64_t number, bool is_variable) {
  const std::size_t tail = !is_variable ? 0 : number == 100 ? 5000 : number % 7;
  return number == 0 ? "" : std::to_string(number) + std::string(tail, 'x');
}

std::int64_t number_of(const std::string& text, bool is_variable) {
  const std::int64_t number = std::strtoll(text.c_str(), nullptr, 10);
  return text == text_of(number, is_variable) ? number : -1;
}

/// Calls `use` with a vector of the elements that stand for these numbers.
template <class Use>
void with_elements(const slab5::Datatype& type, const Numbers& numbers, Use use) {
  if (type.type_class() == slab5::TypeClass::string) {
    Words texts;
    for (const std::int64_t number : numbers) texts.push_back(text_of(number, type.is_variable_string()));
    use(texts);
  } else if (type.type_class() == slab5::TypeClass::compound) {
    std::vector<Pair> pairs;
    for (const std::int64_t number : numbers) {
      pairs.push_back({static_cast<std::int32_t>(number), text_of(number, true)});
    }
    use(pairs);
  } else {
    use(numbers);
  }
}

/// `read` fills a vector of elements.
template <class Read>
std::string read_numbers(const slab5::Datatype& type, Read read) {
  Numbers numbers;
  if (type.type_class() == slab5::TypeClass::string) {
    for (const std::string& text : read(Words())) numbers.push_back(number_of(text, type.is_variable_string()));
  } else if (type.type_class() == slab5::TypeClass::compound) {
    for (const Pair& pair : read(std::vector<Pair>())) {
      numbers.push_back(number_of(pair.text, true) == pair.number ? pair.number : -1);
    }
  } else {
    numbers = read(Numbers());
  }
  return joined_numbers(numbers);
}

slab5::Datatype named_type(const std::string& name) {
  using slab5::Datatype;
  if (name == "i1") return Datatype::of<std::int8_t>();
  if (name == "i4") return Datatype::of<std::int32_t>();
  if (name == "f8") return Datatype::of<double>();
  if (name == "be2") return Datatype::signed_integer({.size = 2, .order = slab5::ByteOrder::big}).value();
  if (name == "fixed") return Datatype::fixed_string(5).value();
  return name == "text" ? Datatype::variable_string() : Datatype::of<Pair>();
}

slab5::DriverChoice named_driver(const std::string& name) {
  if (name == "stdio") return slab5::stdio();
  if (name == "core") return slab5::core({.backing_file = true});
  if (name == "family") return slab5::family({.member_size = 100000});
  if (name == "split") return slab5::split();
  return name == "multi" ? slab5::multi() : slab5::sec2();
}

class Editor {
 public:
  /// A failure throws.
  std::string execute(const Words& words) {
    words_ = words;
    if (const std::optional<std::string> answer = query()) return *answer;
    if (!edit_file() && !edit_links() && !edit_attributes() && !edit_dataset()) std::abort();
    return "";
  }

 private:
  [[nodiscard]] bool is(std::string_view command) const { return words_[0] == command; }
  [[nodiscard]] const std::string& path() const { return words_[1]; }
  [[nodiscard]] slab5::Object object() const { return file_->object(path()).value(); }
  [[nodiscard]] slab5::Order order() const { return words_[2] == "1" ? slab5::Order::creation : slab5::Order::name; }
  [[nodiscard]] slab5::Hyperslab slab() const {
    return {shape_in(words_[2]), shape_in(words_[3]), shape_in(words_[4])};
  }

  slab5::Dataset dataset() {
    slab5::Dataset opened = file_->dataset(path()).value();
    if (keeps_handles_) kept_.push_back(opened);
    return opened;
  }

  /// A name, or the path of a committed type.
  slab5::Datatype type_in(const std::string& word) {
    committed_.reset();
    if (word[0] != '/') return named_type(word);
    committed_ = file_->committed_type(word).value();
    return committed_->datatype().value();
  }

  void open() {
    const std::string& mode = words_[2];
    const std::map<std::string, slab5::Format> formats{{"earliest", slab5::Format::earliest},
                                                       {"v18", slab5::Format::v18},
                                                       {"v110", slab5::Format::v110},
                                                       {"latest", slab5::Format::latest}};
    slab5::FileOptions options{.mode = mode == "read" ? slab5::Mode::read_only : slab5::Mode::read_write,
                               .format = formats.at(words_[4]),
                               .driver = named_driver(words_[3]),
                               .durability = slab5::Durability::kill};
    const Words features = split(words_[5], ',');
    const auto has = [&](const char* feature) { return std::count(features.begin(), features.end(), feature) > 0; };
    if (has("tight")) options.limits.memory = std::uint64_t{1} << 20U;
    if (has("tiny")) options.limits.memory = std::uint64_t{1} << 18U;
    if (has("user_block")) options.user_block = 1024;
    keeps_handles_ = has("handles");
    kept_.clear();
    file_ = (mode == "create" ? slab5::File::create(path(), options) : slab5::File::open(path(), options)).value();
  }

  bool edit_file() {
    if (is("open")) return open(), true;
    if (is("flush")) return file_->flush().value(), true;
    if (is("close")) return file_->close().value(), true;
    return false;
  }

  bool edit_links() {
    if (is("group")) return file_->create_group(path(), {.track_order = words_[2] == "1"}).value(), true;
    if (is("commit")) return file_->commit_type(path(), named_type(words_[2])).value(), true;
    if (is("hard")) return file_->create_hard_link(path(), file_->object(words_[2]).value()).value(), true;
    if (is("soft")) return file_->create_soft_link(path(), words_[2]).value(), true;
    if (is("external")) return file_->create_external_link(path(), words_[2], words_[3]).value(), true;
    if (is("copy")) return slab5::copy_object(file_->object(words_[2]).value(), *file_, path()).value(), true;
    if (is("move")) return file_->move(path(), words_[2]).value(), true;
    if (is("remove")) return file_->remove(path()).value(), true;
    return false;
  }

  bool edit_attributes() {
    if (is("unset")) return object().remove_attribute(words_[2]).value(), true;
    if (is("rename")) return object().rename_attribute(words_[2], words_[3]).value(), true;
    if (!is("set")) return false;
    const slab5::Datatype type = type_in(words_[3]);
    const slab5::AttributeOptions options{.datatype = type, .committed_type = committed_ ? &*committed_ : nullptr};
    with_elements(type, numbers_in(words_[5]), [&](const auto& elements) {
      (words_[4].empty() ? object().set_attribute(words_[2], elements[0], options)
                         : object().set_attribute(words_[2], elements, options))
          .value();
    });
    return true;
  }

  void create_dataset() {
    const slab5::Datatype type = type_in(words_[2]);
    slab5::DatasetOptions options{.shape = shape_in(words_[3]),
                                  .max_shape = shape_in(words_[4]),
                                  .chunks = shape_in(words_[5]),
                                  .committed_type = committed_ ? &*committed_ : nullptr};
    for (const std::string& feature : split(words_[6], ',')) {
      if (feature == "compact") {
        options.layout = slab5::Layout::compact;
      } else if (feature == "early" || feature == "late") {
        options.allocation_time = feature == "early" ? slab5::AllocationTime::early : slab5::AllocationTime::late;
      } else if (feature == "always_fill") {
        options.fill_time = slab5::FillTime::on_allocation;
      } else if (feature == "ordered") {
        options.track_order = true;
      } else if (feature == "plain_edges") {
        options.unfiltered_edge_chunks = true;
      } else {
        options.filters.push_back(slab5::make_filter(feature).value());
      }
    }
    if (words_[7] != "0") with_elements(type, numbers_in(words_[7]), [&](const auto& fill) { options.fill = fill[0]; });
    file_->create_dataset(path(), type, options).value();
  }

  bool edit_dataset() {
    if (is("dataset")) return create_dataset(), true;
    if (is("resize")) return dataset().resize(shape_in(words_[2])).value(), true;
    if (!is("write") && !is("scatter") && !is("append")) return false;
    const slab5::Dataset target = dataset();
    with_elements(target.datatype().value(), numbers_in(words_.back()), [&](const auto& elements) {
      if (is("append")) return target.append(elements).value();
      if (is("write")) return target.write(elements, slab()).value();
      const Numbers points = numbers_in(words_[2]);
      target.write(elements, slab5::Selection::points(points.size() / elements.size(), {points.begin(), points.end()}))
          .value();
    });
    return true;
  }

  [[nodiscard]] std::string describe_link() const {
    const slab5::Link link = file_->link(path()).value();
    if (link.kind == slab5::LinkKind::hard) return "hard";
    return link.kind == slab5::LinkKind::soft ? "soft " + link.target : "external " + link.file + " " + link.target;
  }

  std::optional<std::string> query() {
    if (is("link")) return describe_link();
    if (is("count")) return std::to_string(object().info().value().link_count);
    if (is("shape")) return joined_numbers(dataset().shape().value());
    if (is("attributes")) return joined(object().attribute_names(order()).value());
    if (is("list")) {
      Words names;
      for (const slab5::Link& link : file_->group(path()).value().links(order()).value()) names.push_back(link.name);
      return joined(names);
    }
    if (is("get")) {
      const slab5::Attribute attribute = object().open_attribute(words_[2]).value();
      return read_numbers(attribute.datatype(), [&]<class T>(const T&) { return attribute.read<T>().value(); });
    }
    if (!is("read")) return std::nullopt;
    const slab5::Dataset source = dataset();
    return read_numbers(source.datatype().value(), [&]<class T>(const T&) { return source.read<T>(slab()).value(); });
  }

  Words words_;
  std::optional<slab5::File> file_;
  std::optional<slab5::CommittedType> committed_;
  /// Open handles keep a dataset's cached chunks and its pending shape alive from one command to the next.
  std::vector<slab5::Dataset> kept_;
  bool keeps_handles_ = false;
};

}  // namespace

int main() {
  Editor editor;
  for (std::string name; std::getline(std::cin, name); std::cout.flush()) {
    std::ifstream script(name);
    for (std::string line; std::getline(script, line);) {
      try {
        const std::string answer = editor.execute(split(line, '\t'));
        std::cout << "ok " << answer << '\n';
      } catch (const slab5::Exception& failure) {
        std::cout << "error " << failure.what() << '\n';
      }
    }
  }
}
