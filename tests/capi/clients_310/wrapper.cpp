// usage: wrapper write|read FILE   libhdf5's own C++ library, on top of whichever C library is loaded.
#include <H5Cpp.h>

#include <array>
#include <string>

namespace {

struct Sample {
  int id;
  double mass;
};
const std::array<Sample, 3> kSamples{{{1, 0.5}, {2, 1.5}, {3, -4}}};

H5::CompType sample_type() {
  H5::CompType type(sizeof(Sample));
  type.insertMember("id", HOFFSET(Sample, id), H5::PredType::NATIVE_INT);
  type.insertMember("mass", HOFFSET(Sample, mass), H5::PredType::NATIVE_DOUBLE);
  return type;
}

void write_file(const char* path) {
  const hsize_t length = kSamples.size();
  const H5::Group group = H5::H5File(path, H5F_ACC_TRUNC).createGroup("run");
  const H5::DataSet dataset = group.createDataSet("samples", sample_type(), H5::DataSpace(1, &length));
  dataset.write(kSamples.data(), sample_type());
  const H5::StrType text(0, H5T_VARIABLE);
  dataset.createAttribute("units", text, H5::DataSpace()).write(text, std::string("kg"));
}

bool reads_back(const char* path) {
  const H5::H5File file(path, H5F_ACC_RDONLY);
  const H5::DataSet dataset = file.openDataSet("run/samples");
  std::array<Sample, 3> found{};
  dataset.read(found.data(), sample_type());
  const H5::Attribute attribute = dataset.openAttribute("units");
  std::string units;
  attribute.read(attribute.getStrType(), units);
  try {
    H5::Exception::dontPrint();
    file.openGroup("missing");
    return false;
  } catch (const H5::FileIException&) {
    return found[2].id == 3 && found[2].mass == -4 && units == "kg";
  }
}

}  // namespace

int main(int /*count*/, char** words) {
  if (std::string(words[1]) == "read") return reads_back(words[2]) ? 0 : 1;
  write_file(words[2]);
}
