import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.LongField;
import org.apache.lucene.document.KeywordField;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.ConcurrentMergeScheduler;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.TieredMergePolicy;
import org.apache.lucene.store.MMapDirectory;

/** Indexer CORPUS INDEX: indexes what make_passages or make_fields wrote on every core, and merges it to one segment. */
public class Indexer {
  /** Lines go in by runs, which keeps neighbours together as they are in the file. */
  static final int RUN = 4096;

  public static void main(String[] arguments) throws Exception {
    var scheduler = new ConcurrentMergeScheduler();
    scheduler.disableAutoIOThrottle();
    var configuration = new IndexWriterConfig(Shared.ANALYZER)
        .setOpenMode(IndexWriterConfig.OpenMode.CREATE).setSimilarity(Shared.SIMILARITY).setRAMBufferSizeMB(4096)
        .setUseCompoundFile(false).setMergeScheduler(scheduler).setMergePolicy(NoMergePolicy.INSTANCE);
    long start = System.nanoTime();
    try (var lines = Files.newBufferedReader(Path.of(arguments[0]));
        var writer = new IndexWriter(new MMapDirectory(Path.of(arguments[1])), configuration)) {
      Shared.onEveryCore(() -> {
        for (List<String> run; !(run = nextRun(lines)).isEmpty(); ) {
          writer.addDocuments(run.stream().map(Indexer::document).toList());
        }
        while (writer.flushNextBuffer()) {}
      });
      writer.commit();
      System.out.printf("lucene indexed in %.1f s%n", Shared.secondsSince(start));
      var policy = new TieredMergePolicy();
      policy.setNoCFSRatio(0);
      writer.getConfig().setMergePolicy(policy);
      writer.forceMerge(1);
    }
    System.out.printf("lucene merged after %.1f s%n", Shared.secondsSince(start));
  }

  static synchronized List<String> nextRun(java.io.BufferedReader lines) throws IOException {
    List<String> run = new ArrayList<>(RUN);
    for (String line; run.size() < RUN && (line = lines.readLine()) != null; ) run.add(line);
    return run;
  }

  static final FieldType WITHOUT_POSITIONS = new FieldType(TextField.TYPE_NOT_STORED);
  static {
    WITHOUT_POSITIONS.setIndexOptions(IndexOptions.DOCS_AND_FREQS);
  }

  /** The generator writes no escapes, so a line splits at its quotes. Only those of make_fields get positions. */
  static List<Field> document(String line) {
    String[] parts = line.split("\"");
    var id = new StoredField("id", parts[3]);
    if (parts.length < 10) return List.of(id, new Field("text", parts[7], WITHOUT_POSITIONS));
    long price = Long.parseLong(parts[18], 1, parts[18].length() - 1, 10);
    return List.of(id, new TextField("text", parts[7], Field.Store.NO), new TextField("title", parts[11], Field.Store.NO),
        new KeywordField("category", parts[15], Field.Store.NO), new LongField("price", price, Field.Store.NO));
  }
}
