# `cmake --install`, and the Debian package. The launcher finds everything from its own place, so
# the folders under the prefix are fixed, and the prefix is free.

set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(clang clang-${LLVM_VERSION_MAJOR})

install(TARGETS cairn DESTINATION bin)
install(DIRECTORY ${CAIRN_PRIVATE_DIR} DESTINATION lib USE_SOURCE_PERMISSIONS)
install(DIRECTORY include/ DESTINATION include)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/cairn)
install(DIRECTORY docs DESTINATION share/doc/cairn)
install(FILES ${packaging}/completion.bash DESTINATION share/bash-completion/completions RENAME cairn)
# Debian's zsh looks into one folder under /usr, and into another under any other prefix.
foreach(folder vendor-completions site-functions)
  install(FILES ${packaging}/completion.zsh DESTINATION share/zsh/${folder} RENAME _cairn)
endforeach()
install(PROGRAMS ${packaging}/update-links DESTINATION lib/cairn)

# A link is made only for a compiler that is there, or configure scripts would choose it. A staged
# installation can count on clang alone, and its package makes the other links.
foreach(name ${clang} clang++-${LLVM_VERSION_MAJOR})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
  file(CREATE_LINK ../../../bin/cairn ${PROJECT_BINARY_DIR}/links/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${name} DESTINATION lib/cairn/bin)
endforeach()
install(CODE [[
  if("$ENV{DESTDIR}" STREQUAL "")
    execute_process(COMMAND "${CMAKE_INSTALL_PREFIX}/lib/cairn/update-links"
                    COMMAND_ERROR_IS_FATAL ANY)
  endif()]])

# The man page is made from the launcher's own help.
install(CODE "set(make_page \"${packaging}/make-man-page\" \"$<TARGET_FILE:cairn>\")")
install(CODE [[
  execute_process(COMMAND ${make_page} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(page "${CMAKE_INSTALL_PREFIX}/share/man/man1/cairn.1")
  message(STATUS "Installing: $ENV{DESTDIR}${page}")
  file(WRITE "$ENV{DESTDIR}${page}" "${text}")
  file(CHMOD "$ENV{DESTDIR}${page}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${page}")]])

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The cairn project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "accelerator for C and C++ builds")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "cairn caches compiles, links and generators, and gives the compiler's exact
output. With ${clang} it also speeds up the file that has just been edited.")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
# No version is pinned: cairn must not hold back an upgrade of clang, and stays correct after one.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${clang}, libllvm${LLVM_VERSION_MAJOR}, lld-${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "bubblewrap, libclang-rt-${LLVM_VERSION_MAJOR}-dev, distcc | icecc")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${packaging}/debian/postinst ${packaging}/debian/prerm
                                       ${packaging}/debian/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
