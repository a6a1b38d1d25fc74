import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.util.JsonUtil;

/** Answers each line of "COMMAND TABLE NUMBER" with a line of JSON. Its argument is the site's folder. */
final class Main {
  private Main() {}

  public static void main(String[] args) throws IOException {
    JdbcCatalog catalog = new JdbcCatalog();
    catalog.setConf(new Configuration());
    catalog.initialize("default", Map.of(
        "uri", "jdbc:sqlite:" + args[0] + "/warehouse/catalog.db?busy_timeout=10000",
        "warehouse", "file://" + args[0] + "/warehouse"));
    Map<String, RandomTable> tables = new HashMap<>();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      String[] words = line.split(" ");
      String name = words[1];
      long number = Long.parseLong(words[2]);
      List<String> recipe = new ArrayList<>();
      Map<String, Object> reply = new HashMap<>(Map.of("recipe", recipe));
      try {
        switch (words[0]) {
          case "create" -> tables.put(name, new RandomTable(catalog, name, number, "file://" + args[0] + "/outside/" + name));
          case "change" -> tables.get(name).change((int) number, recipe);
          case "invent" -> {
            tables.get(name).definition.table.refresh();
            reply.put("result", Values.plain(tables.get(name).writes.records()));
          }
          case "read" -> reply.put("result", new Reading(load(catalog, name), new Dice(number)));
          default -> throw new IllegalArgumentException(line);
        }
      } catch (Exception e) {
        StringWriter trace = new StringWriter();
        e.printStackTrace(new PrintWriter(trace));
        reply.put("error", trace.toString());
      }
      System.out.write(JsonUtil.mapper().writeValueAsBytes(reply));
      System.out.println();
    }
  }

  private static org.apache.iceberg.Table load(JdbcCatalog catalog, String name) {
    return catalog.loadTable(TableIdentifier.parse(name));
  }
}
