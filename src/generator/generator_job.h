// `cairn exec`: one run of a generator such as TableGen or protoc.
//
// Its key holds the arguments, the directory and the environment. Its facts are the program with
// its libraries, the declared inputs, and the files that its depfile names. Nothing else that it
// reads is known.
#pragma once

#include "job/job.h"
#include "support/process.h"

namespace cairn {

struct Generator {
  std::vector<std::string> inputs; ///< Files or folders.
  std::optional<std::string> depfile;
  std::vector<std::string> outputs;
  std::string program; ///< As PATH yielded it.
  std::vector<std::string> arguments;
};

/// Gives this process the stdin and the environment that every generator gets, stored or not.
Error isolateGenerator();

/// Gives the exit status. After an error nothing has been printed.
Expected<int> runGenerator(const JobContext& context, const Generator& generator);

} // namespace cairn
