import java.io.*;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.shaded.org.apache.parquet.format.*;

/** Makes a Parquet file look as if a writer that knows nothing of Iceberg had written it. */
final class Footers {
  private Footers() {}

  /** Removes the field ids and undoes the escapes in column names. It returns the file's new size. */
  static long removeFieldIds(FileIO io, DataFile file, Schema schema) throws IOException {
    byte[] bytes;
    try (InputStream in = io.newInputFile(file.location()).newStream()) {
      bytes = in.readAllBytes();
    }
    int length = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
    int start = bytes.length - 8 - length;
    FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(bytes, start, length));
    footer.unsetKey_value_metadata();
    Map<String, String> names = new HashMap<>();
    for (SchemaElement element : footer.getSchema()) {
      if (element.isSetField_id()) {
        names.put(element.getName(), schema.findField(element.getField_id()).name());
        element.setName(names.get(element.getName())).unsetField_id();
      }
    }
    for (RowGroup group : footer.getRow_groups()) {
      group.getColumns().forEach(column -> column.getMeta_data().getPath_in_schema().replaceAll(name -> names.getOrDefault(name, name)));
    }
    ByteArrayOutputStream edited = new ByteArrayOutputStream();
    edited.write(bytes, 0, start);
    Util.writeFileMetaData(footer, edited);
    edited.write(ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putInt(edited.size() - start).put(bytes, 0, 4).array());
    try (OutputStream out = io.newOutputFile(file.location()).createOrOverwrite()) {
      edited.writeTo(out);
    }
    return edited.size();
  }
}
