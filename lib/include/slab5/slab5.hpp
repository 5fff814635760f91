// The whole public API.
#pragma once

#include <slab5/file.hpp>
