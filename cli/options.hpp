// Options that several commands share. The variables they fill must outlive the parse.
#pragma once

#include <warpdex/device.hpp>

#include <CLI/App.hpp>
#include <CLI/ExtraValidators.hpp>

#include <optional>
#include <string>

namespace warpdex {

// A number of bytes, such as 512M or 1.5G, in powers of 1024.
CLI::Option* add_size_option(CLI::App& command, const std::string& name, std::size_t& bytes,
                             const std::string& help);

// --device, --gpu-memory and --threads.
void add_device_options(CLI::App& command, DeviceOptions& options);

// --k1 and --b.
void add_bm25_options(CLI::App& command, std::optional<float>& k1, std::optional<float>& b);

// An option that takes one of some words.
template <class Value>
void add_choice(CLI::App& command, const std::string& name, Value& value,
                const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  const auto choose = [&value, choices](const std::string& word) {
    value = std::ranges::find(choices, word, &std::pair<std::string, Value>::first)->second;
  };
  command.add_option_function<std::string>(name, choose, help)->check(CLI::IsMember(words));
}

}  // namespace warpdex
