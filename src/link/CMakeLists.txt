cairn_library(link SOURCES build_job.cpp link_job.cpp link_plan.cpp link_record.cpp redeem.cpp
                           resolver.cpp split_command.cpp
              USES cairn_trace)
