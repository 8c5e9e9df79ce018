cairn_library(job
  SOURCES
    background.cpp
    bypass.cpp
    claim.cpp
    command.cpp
    compile_job.cpp
    compile_plan.cpp
    compiler.cpp
    config_file.cpp
    counted_job.cpp
    counters.cpp
    display.cpp
    driver_options.cpp
    explain.cpp
    fact.cpp
    fact_checker.cpp
    fact_list.cpp fragments.cpp
    file_digests.cpp
    flags.cpp
    header_origin.cpp
    history.cpp
    include_tree.cpp
    job.cpp
    keys.cpp
    lookup.cpp
    outputs.cpp
    record.cpp
    report.cpp
    reuse.cpp
    schema.cpp
    settings.cpp
    spare_cores.cpp
    stored_fragments.cpp
    stored_checksums.cpp
    tickets.cpp
    verify.cpp
  USES cairn_store cairn_ticket)
cairn_unit_test(job SOURCES compile_plan_test.cpp explain_test.cpp fact_checker_test.cpp
                            history_test.cpp schema_test.cpp)
