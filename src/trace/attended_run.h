// Runs a compiler so that it cannot tell that its output is being kept.
#pragma once

#include "job/display.h"
#include "support/process.h"

#include <array>
#include <csignal>

namespace cairn {

constexpr std::array endingSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
sigset_t endingSignalSet();

/// The exit status, or 128 plus the number of a signal, as shells report it.
int shellStatus(ExitStatus status);

/// Runs a program to its end and keeps what it prints. It shares this process's stdin. If this
/// process's stderr is a terminal, the program's is a raw terminal of the same size.
///
/// A signal that asks this process to end is passed on, and takes effect here once the program is
/// gone. If such a signal ends the program alone, it ends this process too.
///
/// Unless `streams` is Apart, the program's stdout is its stderr, and all that it prints is `out`.
Expected<CapturedRun> runAttended(ProcessSpec spec, Streams streams = Streams::Apart);

} // namespace cairn
