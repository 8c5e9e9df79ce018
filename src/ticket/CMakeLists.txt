cairn_library(ticket SOURCES archive.cpp load_forecast.cpp shared_groups.cpp ticket.cpp
              USES cairn_support)
cairn_unit_test(ticket SOURCES ticket_test.cpp)
