import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.document.LongField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SortedDocValues;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.*;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.store.MMapDirectory;
import org.apache.lucene.util.QueryBuilder;

/** Searcher INDEX KINDS SECONDS: times each kind of query on every core, with the digests of bench/queries. */
public class Searcher {
  static final int K = 10;
  static final int DIGEST_QUERIES = 100;
  static final QueryBuilder BUILDER = new QueryBuilder(Shared.ANALYZER);
  static IndexSearcher searcher;
  static volatile double sink;

  record Request(String kind, long lower, long upper, String text) {}

  public static void main(String[] arguments) throws Exception {
    var directory = new MMapDirectory(Path.of(arguments[0]));
    directory.setPreload(MMapDirectory.ALL_FILES);
    searcher = new IndexSearcher(DirectoryReader.open(directory));
    searcher.setSimilarity(Shared.SIMILARITY);
    searcher.setQueryCache(null);
    IndexSearcher.setMaxClauseCount(65_536);

    Map<String, List<Request>> kinds = new LinkedHashMap<>();
    for (String line : Files.readAllLines(Path.of(arguments[1]))) {
      String[] parts = line.split("\t");
      kinds.computeIfAbsent(parts[0], kind -> new ArrayList<>())
          .add(new Request(parts[0], Long.parseLong(parts[1]), Long.parseLong(parts[2]), parts[3]));
    }
    double seconds = Double.parseDouble(arguments[2]);
    for (List<Request> requests : kinds.values()) {
      rate(requests, Math.max(1, Shared.CORES * 3 / 4), seconds);  // Leaves cores to the compiler.
      double rate = rate(requests, Shared.CORES, seconds);
      double digest = requests.stream().limit(DIGEST_QUERIES).parallel().mapToDouble(Searcher::search).sum();
      System.out.printf(Locale.ROOT, "%s\t%.1f\tqueries/s\t%.9g%n", requests.get(0).kind, rate, digest);
    }
  }

  static double rate(List<Request> requests, int threads, double seconds) throws Exception {
    var next = new AtomicLong();
    long start = System.nanoTime();
    Shared.onThreads(threads, () -> {
      while (Shared.secondsSince(start) < seconds) sink = search(requests.get((int) (next.getAndIncrement() % requests.size())));
    });
    return next.get() / Shared.secondsSince(start);
  }

  static Query query(Request request) {
    String text = request.text;
    return switch (request.kind) {
      case "conjunction" -> BUILDER.createBooleanQuery("text", text, Occur.MUST);
      case "phrase" -> BUILDER.createPhraseQuery("text", text);
      case "prefix" -> new PrefixQuery(new Term("text", text));
      case "fuzzy" -> new FuzzyQuery(new Term("text", text), text.length() > 5 ? 2 : 1);
      case "best_fields" -> new DisjunctionMaxQuery(
          List.of(BUILDER.createBooleanQuery("title", text), BUILDER.createBooleanQuery("text", text)), 0.3f);
      case "filter_0.1", "filter_10", "filter_90" -> new BooleanQuery.Builder()
          .add(BUILDER.createBooleanQuery("text", text), Occur.MUST)
          .add(LongField.newRangeQuery("price", request.lower, request.upper - 1), Occur.FILTER).build();
      default -> BUILDER.createBooleanQuery("text", text);
    };
  }

  /** Returns the request's part of the digest. Top-k searches prune as soon as they have k hits. */
  static double search(Request request) {
    try {
      Query query = query(request);
      if (query == null) return 0;  // Nothing but stop words.
      int k = request.kind.equals("k=1000") ? 1000 : K;
      return switch (request.kind) {
        case "count" -> searcher.count(query);
        case "facet" -> searcher.search(query, (CollectorManager<Facet, Integer>) new Facet());
        case "sort" -> {
          var sort = new Sort(LongField.newSortField("price", true, SortedNumericSelector.Type.MAX));
          var hits = searcher.search(query, new TopFieldCollectorManager(sort, k, null, k)).scoreDocs;
          yield Arrays.stream(hits).mapToDouble(hit -> (Long) ((FieldDoc) hit).fields[0]).sum();
        }
        default -> Arrays.stream(searcher.search(query, new TopScoreDocCollectorManager(k, null, k)).scoreDocs)
            .mapToDouble(hit -> hit.score).sum();
      };
    } catch (IOException error) {
      throw new java.io.UncheckedIOException(error);
    }
  }

  /** Counts by ordinal in the one segment, and adds up the K highest counts. */
  static final class Facet extends SimpleCollector implements CollectorManager<Facet, Integer> {
    SortedDocValues categories;
    int[] counts;

    @Override protected void doSetNextReader(LeafReaderContext leaf) throws IOException {
      categories = DocValues.unwrapSingleton(DocValues.getSortedSet(leaf.reader(), "category"));
      counts = new int[categories.getValueCount()];
    }

    @Override public void collect(int document) throws IOException {
      if (categories.advanceExact(document)) ++counts[categories.ordValue()];
    }

    @Override public ScoreMode scoreMode() {
      return ScoreMode.COMPLETE_NO_SCORES;
    }

    @Override public Facet newCollector() {
      return this;
    }

    @Override public Integer reduce(Collection<Facet> collectors) {
      Arrays.sort(counts);
      return Arrays.stream(counts, Math.max(0, counts.length - K), counts.length).sum();
    }
  }
}
