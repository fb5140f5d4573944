// Runs the warpdex program that lies beside the test binary.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

namespace warpdex::testing {

struct Outcome {
  int status = 0;  // The exit status, or 128 plus the signal that ended the program.
  std::string out;
  std::string err;
  long peak_memory = 0;  // Bytes resident.
};

// A running program. It is killed if it outlives this object.
class Program {
 public:
  explicit Program(const std::vector<std::string>& arguments, std::string_view input = {});
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  [[nodiscard]] pid_t id() const { return process_; }
  [[nodiscard]] std::string err_so_far() const;
  [[nodiscard]] bool running() const;
  void signal(int number) const;
  Outcome wait();

 private:
  int out_;
  int err_;
  pid_t process_ = 0;
};

inline Outcome run_program(const std::vector<std::string>& arguments, std::string_view input = {}) {
  return Program(arguments, input).wait();
}

}  // namespace warpdex::testing
