cairn_library(tune
  SOURCES benefit.cpp calibration.cpp cold_code.cpp heat.cpp html_report.cpp inlining.cpp inputs.cpp
          ir_command.cpp linkage.cpp linker.cpp merge.cpp optimizer.cpp outline.cpp part.cpp
          profile.cpp report.cpp session.cpp specializer.cpp splitter.cpp tiers.cpp training.cpp
          tune.cpp
  USES cairn_ir cairn_recipe)
configure_file(${PROJECT_SOURCE_DIR}/include/cairn/specialize.h
               ${PROJECT_BINARY_DIR}/include/cairn/specialize.h COPYONLY)
