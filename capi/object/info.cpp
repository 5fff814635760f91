#include "capi/object/info.hpp"

#include <slab5/header_info.hpp>

#include "capi/dataset/dataset_handle.hpp"
#include "capi/link/token.hpp"
#include "capi/properties/list.hpp"

namespace slab5::capi {
namespace {

/// The members that both versions have.
template <class Info>
void fill_common_info(const Location& object, unsigned fields, Info* info) {
  require((fields & ~H5O_INFO_ALL) == 0, "invalid fields");
  *required(info, "info") = {};
  info->type = H5O_TYPE_UNKNOWN;
  const ObjectInfo found = object.object.info().value();
  if ((fields & H5O_INFO_BASIC) != 0) {
    info->fileno = file_number(object, object.object);
    info->type = object_type(found.kind);
    info->rc = found.link_count;
  }
  if ((fields & H5O_INFO_TIME) != 0) {
    info->atime = static_cast<time_t>(found.times.access);
    // An old header has only one time, which libhdf5 gives as that of change.
    info->mtime = static_cast<time_t>(found.times.birth != 0 ? found.times.modification : 0);
    info->ctime = static_cast<time_t>(found.times.change);
    info->btime = static_cast<time_t>(found.times.birth);
  }
  if ((fields & H5O_INFO_NUM_ATTRS) != 0) info->num_attrs = found.attribute_count;
}

template <class Info>
void fill_storage_info(const Object& object, unsigned fields, Info& info) {
  if ((fields & H5O_INFO_HDR) != 0) {
    const HeaderInfo header = header_info(object).value();
    info.hdr = {
        header.version,
        header.message_count,
        header.chunk_count,
        header.version == 1 ? unsigned{H5O_HDR_STORE_TIMES} : header.flags,
        {header.size, header.size - header.message_bytes - header.free_bytes, header.message_bytes, header.free_bytes},
        {header.message_types, header.shared_types}};
  }
  if ((fields & H5O_INFO_META_SIZE) != 0) {
    const IndexSizes sizes = index_sizes(object).value();
    info.meta_size = {{sizes.members.index, sizes.members.heap}, {sizes.attributes.index, sizes.attributes.heap}};
  }
}

}  // namespace

void fill_info(const Location& object, unsigned fields, H5O_info2_t* info) {
  fill_common_info(object, fields, info);
  info->token = (fields & H5O_INFO_BASIC) != 0 ? token_of(object.object.address()) : H5O_TOKEN_UNDEF_g;
}

void fill_info(const Location& object, unsigned fields, H5O_native_info_t* info) {
  require((fields & ~H5O_NATIVE_INFO_ALL) == 0, "invalid fields");
  *required(info, "info") = {};
  fill_storage_info(object.object, fields, *info);
}

void fill_info(const Location& object, unsigned fields, H5O_info1_t* info) {
  fill_common_info(object, fields, info);
  info->addr = (fields & H5O_INFO_BASIC) != 0 ? object.object.address().value : HADDR_UNDEF;
  fill_storage_info(object.object, fields, *info);
}

hid_t add_opened(Location object, hid_t access) {
  auto list = access != H5P_DEFAULT ? settings<LinkAccess>(access) : nullptr;
  if (object.object.kind() != ObjectKind::dataset) return add_object(object, std::move(object.object));
  auto of_dataset = std::dynamic_pointer_cast<const DatasetAccess>(std::move(list));
  return add(std::make_shared<DatasetHandle>(std::move(object), std::move(of_dataset)));
}

Reached find_by_index(hid_t location, const char* path, Ordering ordering, hsize_t position, hid_t lapl) {
  const Reached group = find_object(location, path, lapl);
  return find_object(group, list_links(group.group(), ordering).at(position).name, *settings<LinkAccess>(lapl));
}

}  // namespace slab5::capi
