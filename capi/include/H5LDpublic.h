/* Reading what has been appended to a dataset. */
#ifndef H5LDpublic_H
#define H5LDpublic_H

#include "hdf5.h"

/* `fields` is null, or lists members of a compound as "a,b.c". A backslash quotes the next character. */
H5_DLL herr_t H5LDget_dset_dims(hid_t dataset, hsize_t* shape);
H5_DLL size_t H5LDget_dset_type_size(hid_t dataset, const char* fields);
H5_DLL herr_t H5LDget_dset_elmts(hid_t dataset, const hsize_t* old_shape, const hsize_t* new_shape, const char* fields,
                                 void* buffer);

#endif
