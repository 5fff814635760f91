#include "lib/storage/storage.hpp"
