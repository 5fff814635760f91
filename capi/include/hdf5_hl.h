/* libhdf5's high-level library, as slab5 implements it. */
#ifndef HDF5_HL_H
#define HDF5_HL_H

#include "H5DOpublic.h"
#include "H5DSpublic.h"
#include "H5IMpublic.h"
#include "H5LDpublic.h"
#include "H5LTpublic.h"
#include "H5PTpublic.h"
#include "H5TBpublic.h"

#endif
