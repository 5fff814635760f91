// Colours for numbers.
#pragma once

#include "frame/terminal.hpp"

namespace slab5::tool {

/// From dark violet at 0 to yellow at 1. Its lightness rises evenly, also for the colour-blind and in grey.
Rgb viridis(double fraction);

}  // namespace slab5::tool
