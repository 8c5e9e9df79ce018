# Outside libraries, as imported targets. The launcher is linked statically, so whatever it uses
# is found as an archive.

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)
find_package(Threads REQUIRED)

function(cairn_import target file)
  find_library(CAIRN_LIBRARY_${target} NAMES ${file} HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
  add_library(dep::${target} UNKNOWN IMPORTED)
  set_target_properties(dep::${target} PROPERTIES IMPORTED_LOCATION ${CAIRN_LIBRARY_${target}})
  target_link_libraries(dep::${target} INTERFACE ${ARGN})
endfunction()

cairn_import(lmdb liblmdb.a Threads::Threads)
cairn_import(zstd libzstd.a)

# Debian's libc++abi-22-dev puts its cxxabi.h beside LLVM's headers, where it would shadow that of
# libstdc++. Then only the subfolders are put on the search path, as links.
file(GLOB shadow CONFIGURE_DEPENDS ${LLVM_INCLUDE_DIR}/cxxabi.h)
if(shadow)
  set(LLVM_INCLUDE_DIRS ${PROJECT_BINARY_DIR}/llvm-headers)
  file(MAKE_DIRECTORY ${LLVM_INCLUDE_DIRS})
  foreach(folder llvm llvm-c clang clang-c lld)
    file(CREATE_LINK ${LLVM_INCLUDE_DIR}/${folder} ${LLVM_INCLUDE_DIRS}/${folder} SYMBOLIC)
  endforeach()
endif()

# Libraries use only LLVM's headers. Each program then picks one copy of the code: the archives,
# or the very shared libraries that clang loads.
add_library(dep::llvm_headers INTERFACE IMPORTED)
target_include_directories(dep::llvm_headers INTERFACE ${LLVM_INCLUDE_DIRS})

cairn_import(llvm_demangle libLLVMDemangle.a)
cairn_import(llvm_support libLLVMSupport.a dep::llvm_demangle Threads::Threads)
cairn_import(llvm_option libLLVMOption.a dep::llvm_support)
# For its ELF reader. The code beside it that needs zlib is dropped as unused.
cairn_import(llvm_object libLLVMObject.a dep::llvm_support -Wl,--gc-sections)
cairn_import(llvm_static libclangOptions.a dep::llvm_option dep::llvm_object)

cairn_import(llvm_shared libLLVM.so)
cairn_import(clang_options libclangOptions.a dep::llvm_shared)
cairn_import(clang_shared libclang-cpp.so dep::llvm_shared)

# Only the courier loads these.
find_package(CURL 7.88 REQUIRED)
cairn_import(hiredis libhiredis.so)

find_package(CLI11 REQUIRED)
if(BUILD_TESTING)
  find_package(GTest REQUIRED)
endif()
