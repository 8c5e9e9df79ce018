# Each script is a test of the built launcher against the plain compiler. See lib.sh.
file(GLOB scripts CONFIGURE_DEPENDS *-*.sh)
foreach(script IN LISTS scripts)
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME ${name} COMMAND bash ${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "CAIRN=$<TARGET_FILE:cairn>" TIMEOUT 300
                                          SKIP_RETURN_CODE 77)
endforeach()

# It runs the scripts that configure this build folder again.
set_tests_properties(docs-commands PROPERTIES RUN_SERIAL ON)
