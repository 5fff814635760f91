#include "dump/boxes.hpp"

#include <algorithm>
#include <utility>

namespace slab5::tool {

void for_each_box(const Selection& selection, FunctionRef<Step(const Shape& first, const Shape& last)> visit) {
  if (selection.kind() != Selection::Kind::points) return selection.for_each_block(visit);
  for (std::size_t at = 0; at < selection.coordinates().size(); at += selection.rank()) {
    const Shape point = selection.coordinates().subspan(at, selection.rank());
    if (visit(point, point) == Step::stop) return;
  }
}

void print_boxes(DumpSession& session, std::string_view head, const Selection& selection) {
  session.out << Spaces{session.indent};
  // A box is held back until it is known whether a comma follows it.
  std::string held(head);
  std::size_t column = 0;
  const auto print_held = [&] {
    if (column != 0 && session.overflows(column + held.size())) {
      session.out << '\n' << Spaces{session.indent};
      column = 0;
    }
    column = std::max(column, session.indent) + held.size();
    session.out << held;
  };
  bool is_first = true;
  for_each_box(selection, [&](const Shape& first, const Shape& last) {
    if (!std::exchange(is_first, false)) {
      held += ',';
      print_held();
      held = " ";
    }
    held += to_string(first);
    if (selection.kind() != Selection::Kind::points) held.append("-").append(to_string(last));
    return session.out.status() ? Step::proceed : Step::stop;
  });
  print_held();
  session.out << '\n';
}

}  // namespace slab5::tool
