# slab5 chooses its own standard. Only a target that includes its headers needs C++20.
project('consumer', 'cpp', default_options: ['cpp_std=c++17'])

executable('consumer', 'consumer.cpp', dependencies: dependency('slab5'), override_options: ['cpp_std=c++20'])
