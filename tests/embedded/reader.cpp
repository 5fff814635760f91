// Reads the logger's file on bare metal, in a build without the writer.
#include "board.hpp"

int main() {
  return measure([] {
    const auto card = std::make_shared<Card>();
    card->load();
    return verify(card);
  });
}
