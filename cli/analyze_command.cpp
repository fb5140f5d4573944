#include <warpdex/errors.hpp>

#include <iostream>
#include <memory>

#include "cli/commands.hpp"
#include "text/analyzer.hpp"
#include "text/printable.hpp"

namespace warpdex {
namespace {

struct AnalyzeOptions {
  Analyzer analyzer;
  std::string text;
  bool positions = false;
};

void analyze(const AnalyzeOptions& options) {
  Tokens tokens;
  options.analyzer.analyze(options.text, tokens);
  for (size_t index = 0; index < tokens.size(); ++index) {
    std::cout << printable(tokens.term(index));
    if (options.positions) {
      std::cout << '\t' << tokens.position(index) << '\t' << tokens.start(index) << '\t' << tokens.end(index);
    }
    std::cout << '\n';
  }
}

}  // namespace

void add_analyze_command(CLI::App& app) {
  const auto options = std::make_shared<AnalyzeOptions>();
  CLI::App& command =
      *app.add_subcommand("analyze", "Print the terms that an analyzer makes of a text, one a line");
  command.add_option("text", options->text, "The text")->required();
  const auto choose = [options](const std::string& name) {
    try {
      options->analyzer = Analyzer::named(name);
    } catch (const InputError& error) {
      throw CLI::ValidationError("--analyzer", error.what());
    }
  };
  command
      .add_option_function<std::string>("--analyzer", choose,
                                        "standard (the default), english, whitespace or keyword")
      ->type_name("NAME");
  command.add_flag("--positions", options->positions, "Add each term's position, first byte and end");
  command.callback([options] { analyze(*options); });
}

}  // namespace warpdex
