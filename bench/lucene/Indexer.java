import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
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

/** Indexer CORPUS INDEX: indexes JSON Lines on every core, and merges it to one segment. */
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
      System.out.println("build\t" + writer.getDocStats().numDocs / Shared.secondsSince(start) + "\tdocuments/s");
      var policy = new TieredMergePolicy();
      policy.setNoCFSRatio(0);
      writer.getConfig().setMergePolicy(policy);
      writer.forceMerge(1);
    }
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

  static final JsonFactory JSON = new JsonFactory();

  /** A line of make_fields gets its fields and positions. Any other gets its title and text as one field, without. */
  static List<Field> document(String line) {
    String id = "", title = null, text = "", category = null;
    long price = 0;
    try (var parser = JSON.createParser(line)) {
      parser.nextToken();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String key = parser.currentName();
        parser.nextToken();
        switch (key) {
          case "_id" -> id = parser.getText();
          case "title" -> title = parser.getText();
          case "text" -> text = parser.getText();
          case "category" -> category = parser.getText();
          case "price" -> price = parser.getLongValue();
          default -> parser.skipChildren();
        }
      }
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    var stored = new StoredField("id", id);
    if (category == null) return List.of(stored, new Field("text", title == null ? text : title + "\n" + text, WITHOUT_POSITIONS));
    return List.of(stored, new TextField("text", text, Field.Store.NO), new TextField("title", title, Field.Store.NO),
        new KeywordField("category", category, Field.Store.NO), new LongField("price", price, Field.Store.NO));
  }
}
