#include "tests/support/program.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <system_error>

namespace warpdex::testing {
namespace {

template <class Result>
Result checked(Result result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

// Unlike a pipe, such a file never makes the program wait for the test to read it.
int memory_file(std::string_view contents = {}) {
  const int file = checked(memfd_create("warpdex", MFD_CLOEXEC), "memfd_create");
  if (!contents.empty()) checked(pwrite(file, contents.data(), contents.size(), 0), "pwrite");
  return file;
}

std::string contents_of(int file) {
  struct stat status{};
  checked(fstat(file, &status), "fstat");
  std::string contents(status.st_size, '\0');
  checked(pread(file, contents.data(), contents.size(), 0), "pread");
  return contents;
}

}  // namespace

Program::Program(const std::vector<std::string>& arguments, std::string_view input)
    : out_(memory_file()), err_(memory_file()) {
  std::vector<std::string> words{std::filesystem::read_symlink("/proc/self/exe").replace_filename("warpdex")};
  words.append_range(arguments);
  std::vector<char*> pointers(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index) pointers[index] = words[index].data();

  const int in = memory_file(input);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out_, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err_, STDERR_FILENO);
  const int error = posix_spawn(&process_, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(in);
  if (error != 0) throw std::system_error(error, std::generic_category(), words[0]);
}

Program::~Program() {
  if (process_ != 0) {
    kill(process_, SIGKILL);
    waitpid(process_, nullptr, 0);
  }
  close(out_);
  close(err_);
}

std::string Program::err_so_far() const { return contents_of(err_); }

bool Program::running() const {
  siginfo_t ended{};
  checked(waitid(P_PID, process_, &ended, WEXITED | WNOHANG | WNOWAIT), "waitid");
  return ended.si_pid == 0;
}

void Program::signal(int number) const {
  if (process_ != 0) checked(kill(process_, number), "kill");
}

Outcome Program::wait() {
  int status = 0;
  rusage usage{};
  checked(wait4(process_, &status, 0, &usage), "wait4");
  process_ = 0;
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = contents_of(out_),
          .err = contents_of(err_),
          .peak_memory = usage.ru_maxrss * 1024};
}

}  // namespace warpdex::testing
