cairn_library(recipe SOURCES archives.cpp compiles.cpp memo.cpp recipe.cpp respell.cpp scratch.cpp
              USES cairn_link)
cairn_unit_test(recipe SOURCES respell_test.cpp)
