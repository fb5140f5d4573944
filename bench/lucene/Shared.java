import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.search.similarities.BM25Similarity;

/** What the indexer and the searcher agree on. */
final class Shared {
  static final Analyzer ANALYZER =
      "standard".equals(System.getProperty("analyzer")) ? new StandardAnalyzer() : new EnglishAnalyzer();
  static final BM25Similarity SIMILARITY = new BM25Similarity(0.9f, 0.4f);
  static final int CORES = Runtime.getRuntime().availableProcessors();

  interface Job {
    void run() throws Exception;
  }

  static void onThreads(int threads, Job job) throws Exception {
    Callable<Void> task = () -> {
      job.run();
      return null;
    };
    try (var pool = Executors.newFixedThreadPool(threads)) {
      for (var result : pool.invokeAll(Collections.nCopies(threads, task))) result.get();
    }
  }

  static void onEveryCore(Job job) throws Exception {
    onThreads(CORES, job);
  }

  static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }
}
