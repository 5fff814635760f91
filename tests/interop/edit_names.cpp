// usage: edit_names FILE. Applies the edits that test_dense_storage.py lists on standard input.
#include <iostream>
#include <slab5/slab5.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  const slab5::File file = slab5::File::open(argv[1], {.mode = slab5::Mode::read_write}).value();
  std::size_t size = 0;
  for (std::string verb, path, name; std::cin >> verb >> path >> name >> size;) {
    const slab5::Object object = file.object(path).value();
    if (verb == "link") object.as_group().value().create_soft_link(name, std::string(size, 't')).value();
    if (verb == "unlink") object.as_group().value().remove(name).value();
    if (verb == "set") object.set_attribute(name, std::vector(size, static_cast<std::uint8_t>(size))).value();
    if (verb == "unset") object.remove_attribute(name).value();
  }
  file.close().value();
} catch (const slab5::Exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
