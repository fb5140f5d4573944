// `_analyze`: the tokens that an analyzer makes of a text.
#include <format>
#include <nlohmann/json.hpp>

#include "http/routes/router.hpp"
#include "query/language/json_text.hpp"
#include "text/json_options.hpp"
#include "text/utf8.hpp"

namespace warpdex::routes {
namespace {

using Json = nlohmann::json;

// A tokenizer and filters, by name or defined in place, beside what the index defines.
Analyzer custom_analyzer(const Mapping& mapping, const Json& tokenizer, const Json* filters) {
  const Json settings = mapping.settings_json();
  Json analysis = settings.value(Json::json_pointer("/index/analysis"), Json::object());
  const auto name_of = [&](const char* kind, const Json& part) -> Json {
    if (!part.is_object()) return part;
    std::string name = std::format("unnamed {}", analysis[kind].size());
    analysis[kind][name] = part;
    return name;
  };
  Json chain{{"type", "custom"}, {"tokenizer", name_of("tokenizer", tokenizer)}, {"filter", Json::array()}};
  if (filters != nullptr) {
    for (const Json& filter : one_or_many(*filters)) chain["filter"].push_back(name_of("filter", filter));
  }
  analysis["analyzer"]["unnamed"] = chain;
  return AnalysisSettings(analysis).analyzer("unnamed");
}

Analyzer analyzer_asked_for(const Mapping& mapping, JsonOptions& options) {
  if (const Json* tokenizer = options.find("tokenizer")) {
    return custom_analyzer(mapping, *tokenizer, options.find("filter"));
  }
  if (const auto name = options.text("analyzer")) return mapping.analysis().analyzer(*name);
  if (const auto field = mapping.find(options.text("field").value_or(""))) {
    return mapping.field(*field).type == FieldType::kText ? mapping.field(*field).analyzer
                                                          : Analyzer::named("keyword");
  }
  return mapping.analysis().analyzer("default");
}

// Clients count offsets in UTF-16 units. For each byte of the text and its end, how many come before.
std::vector<uint32_t> utf16_offsets(std::string_view text) {
  std::vector<uint32_t> offsets(text.size() + 1);
  uint32_t units = 0;
  for (size_t at = 0; at < text.size();) {
    units += utf16_units(next_code_point(text, at));
    offsets[at] = units;
  }
  return offsets;
}

}  // namespace

HttpResponse analyze(Node& node, const HttpRequest& request) {
  const Json body = parse_json(request.body);
  JsonOptions options(body, "_analyze");
  const auto mapping = request.index.empty()
                           ? std::make_shared<const Mapping>()
                           : node.catalog.find_one(request.index).index->view()->snapshot().shared_mapping();
  const Analyzer analyzer = analyzer_asked_for(*mapping, options);
  options.require("text");
  const std::vector<std::string> texts = options.texts("text");
  options.expect("explain", "false");
  options.finish();

  Json listed = Json::array();
  Tokens tokens;
  size_t first_position = 0;
  size_t first_offset = 0;
  for (const std::string& text : texts) {
    if (text.size() > limits::kQueryBytes)
      throw bad_request(std::format("_analyze is limited to texts of {} bytes", limits::kQueryBytes));
    analyzer.analyze(text, tokens);
    if (listed.size() + tokens.size() > limits::kAnalyzedTokens) {
      throw bad_request(std::format("_analyze is limited to {} tokens", limits::kAnalyzedTokens));
    }
    const std::vector<uint32_t> offsets = utf16_offsets(text);
    for (size_t index = 0; index < tokens.size(); ++index) {
      listed.push_back({{"token", tokens.term(index)},
                        {"start_offset", first_offset + offsets[tokens.start(index)]},
                        {"end_offset", first_offset + offsets[tokens.end(index)]},
                        {"type", "word"},
                        {"position", first_position + tokens.position(index)}});
    }
    first_position += tokens.positions() + Field().position_gap;
    first_offset += offsets.back() + 1;
  }
  return json_response({{"tokens", listed}});
}

}  // namespace warpdex::routes
