// The part of `cairn show` that prints link records.
#pragma once

#include "link/link_record.h"

namespace cairn {

void printLinkRecord(Store& store, const LinkRecord& record);

} // namespace cairn
