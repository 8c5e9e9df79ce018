# The launcher's half needs no network library.
cairn_library(remote_client SOURCES courier_control.cpp courier_remotes.cpp
              USES cairn_daemon cairn_job)
cairn_library(remote
  SOURCES connections.cpp courier.cpp folder_transport.cpp http_transport.cpp parcel.cpp
          redis_transport.cpp transport.cpp upload_queue.cpp
  USES cairn_daemon cairn_job CURL::libcurl dep::hiredis)
cairn_unit_test(remote SOURCES folder_transport_test.cpp parcel_test.cpp upload_queue_test.cpp)
