cairn_library(job
  SOURCES background.cpp bypass.cpp claim.cpp command.cpp compile_plan.cpp compiler.cpp config_file.cpp counters.cpp
          display.cpp explain.cpp fact.cpp fact_checker.cpp fact_list.cpp file_digests.cpp flags.cpp
          history.cpp job.cpp keys.cpp lookup.cpp outputs.cpp record.cpp report.cpp reuse.cpp
          schema.cpp settings.cpp verify.cpp
  USES cairn_store)
cairn_unit_test(job SOURCES compile_plan_test.cpp explain_test.cpp fact_checker_test.cpp
                            history_test.cpp)
