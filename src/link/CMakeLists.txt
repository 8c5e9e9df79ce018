cairn_library(link SOURCES link_job.cpp link_plan.cpp link_record.cpp redeem.cpp resolver.cpp
                           split_command.cpp split_job.cpp
              USES cairn_trace)
