// The query language and `_bulk`, as they come over HTTP.
#include <warpdex/index.hpp>

#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "engine/live/partial_update.hpp"
#include "http/errors.hpp"
#include "http/routes/bulk_items.hpp"
#include "http/routes/router.hpp"
#include "index/writing/document_batch.hpp"
#include "query/language/json_text.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/temporary_folder.hpp"

namespace warpdex::testing {
namespace {

// The routes over a read-only index of two segments. Its port is taken but never served.
class FuzzedNode final : HttpService {
 public:
  FuzzedNode() : transport_({.port = 0, .tls = {}}, *this) {
    Index index = Index::create(folder_ / "i", kFuzzDefinition, {.device = Device::kCpu});
    const std::vector<std::string> sources = fuzz_documents(140);
    std::vector<Write> writes;
    writes.reserve(sources.size());
    for (const std::string& source : sources) writes.push_back({.document = source});
    index.write(writes);
    index.write(
        std::array{Write{.id = "a", .document = sources[0]}, Write{.id = "b", .document = sources[8]}});
    index.remove("b");
    ServerOptions options;
    options.path = folder_ / "i";
    options.device = {.device = Device::kCpu, .threads = 1};
    options.read_only = true;
    node_.emplace(options, transport_);
  }

  HttpResponse answer(HttpRequest& request) override { return find_route(request).handler(*node_, request); }

 private:
  void admit(const HttpRequest& /*request*/) override {}
  HttpResponse refuse(const HttpRequest& /*request*/, const HttpError& error) override {
    return error_response(error);
  }

  TemporaryFolder folder_;
  Transport transport_;
  std::optional<Node> node_;
};

HttpRequest request_with(std::string_view body) {
  HttpRequest request;
  request.method = "POST";
  request.body.reserve(body.size() + HttpRequest::kBodyPadding);
  request.body = body;
  return request;
}

std::vector<std::string> query_seeds() {
  std::vector<std::string> seeds;
  for (
      const std::string query :
      {R"({"match":{"text":{"query":"red fx","fuzziness":"AUTO:2,4","operator":"or","minimum_should_match":"2<-25%","_name":"n"}}})",
       R"({"multi_match":{"query":"red café","fields":["t*^2","text"],"type":"best_fields","tie_breaker":0.3}})",
       R"({"bool":{"must":{"match_phrase":{"text":{"query":"red fox","slop":2}}},"must_not":{"term":{"meta.tame":true}},"filter":{"exists":{"field":"meta"}}}})",
       R"({"dis_max":{"queries":[{"match_phrase_prefix":{"title":"jump"}},{"wildcard":{"tags":{"value":"c?f*","case_insensitive":true}}},{"prefix":{"text":"do"}}]}})",
       R"({"constant_score":{"filter":{"range":{"seen":{"gte":"2024-03-11||-1M/d","lt":"now+1y"}}},"boost":2}})",
       R"({"bool":{"should":[{"terms":{"size":[1,"2"]}},{"ids":{"values":["a"]}},{"fuzzy":{"text":{"value":"dgo","prefix_length":1}}},{"match_all":{}}]}})",
       R"({"query_string":{"query":"+text:(red OR \"fox dog\"~2)^3 -size:[1 TO 3} tags:f* dg~1 AND size:>=2 _exists_:row"}})",
       R"({"bool":{"should":[{"sparse_vector":{"field":"weights","query_vector":{"fox":2}}},{"match_count":{"field":"row","values":[0,[1,3]],"weights":[1,2],"minimum_count":1}}]}})"}) {
    seeds.push_back(
        "_search\n"
        R"({"explain":true,"highlight":{"fields":{"t*":{"fragment_size":5}}},"query":)" +
        query + "}");
  }
  // NOLINTBEGIN(bugprone-suspicious-missing-comma)
  seeds.insert(
      seeds.end(),
      {"_search\n"
       R"({"from":0,"size":3,"sort":[{"tags":{"order":"desc","mode":"max","missing":"_first"}},"size","_score"],"search_after":["fox",2,1.5],"min_score":0.1,"track_total_hits":5,"_source":{"includes":["m*.k*"],"excludes":"text"}})",
       "_search\n"
       R"({"aggs":{"a":{"terms":{"field":"tags","size":2,"order":{"_key":"asc"},"min_doc_count":0}},"b":{"range":{"field":"seen","ranges":[{"to":"2024-03-14","key":"k"}]}},)"
       R"("c":{"histogram":{"field":"meta.kilos","interval":0.25,"offset":0.1,"min_doc_count":0}},"d":{"stats":{"field":"size"}}}})",
       "_search\n"
       R"({"retriever":{"rrf":{"retrievers":[{"standard":{"query":{"match":{"text":"fox"}}}},{"standard":{"query":{"match_count":{"field":"set","values":["x"]}}}}],"rank_window_size":20}}})",
       "_search q=red+fox df=text size=2 sort=size:desc default_operator=AND _source=text scroll=1s\n",
       "_msearch\n{}\n{\"size\":1}\n{\"index\":\"i\"}\n{\"query\":{\"match_none\":{}}}\n",
       "_batch\n"
       R"({"queries":["fox",{"fox":1.5},3],"k":2,"exclude":[["a"],[],[]],"filter":{"term":{"size":0}}})",
       "_batch\n"
       R"({"queries":[[0,2]],"field":"row","radius":1,"documents":[["a","b"]]})",
       "_count\n"
       R"({"query":{"range":{"meta.kilos":{"gt":0}}}})",
       "_mget\n"
       R"({"docs":[{"_id":"a","_source":["text"]}]})",
       "_analyze\n"
       R"({"tokenizer":"standard","filter":["lowercase",{"type":"ngram"}],"text":["Red fox"]})"});
  // NOLINTEND(bugprone-suspicious-missing-comma)
  return seeds;
}

}  // namespace

// A route and its parameters, with spaces between them, and then the body.
FuzzTarget fuzz_queries() {
  return {query_seeds(), [node = std::make_shared<FuzzedNode>()](std::string_view input) {
            const std::string_view head = take_line(input);
            if (!std::ranges::all_of(head, [](char each) { return each > 0; }))
              return;  // The server takes only UTF-8.
            HttpRequest request = request_with(input);
            request.path = {"i"};
            for (const std::string_view word : split(head, ' ')) {
              if (request.path.size() == 1) {
                request.path.emplace_back(word);
              } else {
                request.parameters.emplace(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
              }
            }
            try {
              insist(nlohmann::json::accept(node->answer(request).body), "the answer is not JSON");
            } catch (const HttpError& error) {
              throw InputError(error.what());
            }
          }};
}

// Each write is taken as far as a segment. An update is laid over the document before it.
FuzzTarget fuzz_bulk() {
  return {{R"({"index":{"_index":"i","_id":7}})"
           "\n" +
               fuzz_documents(1)[0] +
               "\r\n\n"
               R"({"delete":{"_id":"a","if_seq_no":1}})"
               "\n",
           R"({"create":{}})"
           "\n"
           R"({"a":{"b":1e2,"c":"\ud83d\ude00"},"k_d":[["x"],null]})"
           "\n"
           R"({"update":{"_id":"a"}})"
           "\n"
           R"({"doc":{"a":{"b":2},"e":[]},"upsert":{"f":1},"detect_noop":false})"},
          [mapping = std::make_shared<const Mapping>(parse_json(kFuzzDefinition))](std::string_view input) {
            HttpRequest request = request_with(input);
            request.index = "i";
            std::deque<BulkItem> items;
            try {
              items = read_bulk_items(request);
            } catch (const HttpError& error) {
              throw InputError(error.what());
            }
            DocumentBatch batch(mapping);
            std::string source = "{}";
            for (const BulkItem& item : items) {
              if (item.error || item.write.action == Write::Action::kDelete) continue;
              source = item.write.action == Write::Action::kUpdate
                           ? updated_source(source, item.write.document).value_or(source)
                           : std::string(item.write.document);
              batch.add(std::to_string(batch.size()), source);
            }
            if (batch.size() > 0) check_written(*batch.mapping(), *batch.build({}));
          }};
}

}  // namespace warpdex::testing
