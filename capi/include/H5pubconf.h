/* Which release of libhdf5 these headers describe, and the features that programs test for. */
#ifndef H5_CONFIG_H_
#define H5_CONFIG_H_

/* The number in the library's name: 320 for libhdf5 2.2, 310 for 1.14. */
#ifndef SLAB5_HDF5_ABI
#define SLAB5_HDF5_ABI 320
#endif

#if SLAB5_HDF5_ABI == 320
/* CMake's FindHDF5 takes the version from the first such line. */
#define H5_VERSION "2.2.0"
#elif SLAB5_HDF5_ABI == 310
#define H5_VERSION "1.14.6"
#else
#error "SLAB5_HDF5_ABI must be 320 or 310"
#endif

#define H5_HAVE_THREADSAFE 1
#define H5_HAVE_ROS3_VFD 1
#define H5_HAVE_FILTER_DEFLATE 1
#define H5_HAVE_FILTER_SZIP 1
#define H5_SIZEOF_INT64_T 8
#define H5_SIZEOF_INT __SIZEOF_INT__
#define H5_SIZEOF_LONG __SIZEOF_LONG__
#define H5_SIZEOF_LONG_LONG __SIZEOF_LONG_LONG__
#define H5_SIZEOF_SIZE_T __SIZEOF_SIZE_T__
#define H5_SIZEOF_FLOAT __SIZEOF_FLOAT__
#define H5_SIZEOF_DOUBLE __SIZEOF_DOUBLE__
#define H5_SIZEOF_LONG_DOUBLE __SIZEOF_LONG_DOUBLE__

#endif
