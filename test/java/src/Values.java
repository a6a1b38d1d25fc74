import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.*;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.variants.*;

/** Random types and values. The values of a type are few and awkward, so that rows share partitions and keys. */
final class Values {
  private final Dice dice;
  // Iceberg assigns the real ids.
  private int fieldId = 1000;

  Values(Dice dice) {
    this.dice = dice;
  }

  String columnName() {
    return dice.name(dice.of("c", "c", "c", "Col_", "with space ", "höhe-", "9"));
  }

  Type type(int format, int depth) {
    if (depth < 3 && dice.oneIn(4)) {
      Type inner = dice.oneIn(2) ? primitive(format) : type(format, depth + 1);
      Type key = Types.fromPrimitiveString(dice.of("string", "string", "int", "date"));
      boolean optional = dice.oneIn(2) || inner.typeId() == Type.TypeID.UNKNOWN;
      return switch (dice.between(0, 3)) {
        case 0 -> optional ? ListType.ofOptional(++fieldId, inner) : ListType.ofRequired(++fieldId, inner);
        case 1 -> optional
            ? MapType.ofOptional(++fieldId, ++fieldId, key, inner)
            : MapType.ofRequired(++fieldId, ++fieldId, key, inner);
        default -> StructType.of(field(columnName(), primitive(format), dice.oneIn(2)), field(columnName(), inner, true));
      };
    }
    if (format == 3 && depth == 0 && dice.oneIn(10)) {
      return dice.of(VariantType.get(), UnknownType.get());
    }
    return primitive(format);
  }

  NestedField field(String name, Type type, boolean optional) {
    return NestedField.builder().withId(++fieldId).withName(name).ofType(type).isOptional(optional).build();
  }

  private Type primitive(int format) {
    if (format == 3 && dice.oneIn(8)) {
      return dice.of(TimestampNanoType.withZone(), TimestampNanoType.withoutZone());
    }
    return Types.fromPrimitiveString(dice.of(
        "boolean", "int", "int", "long", "float", "double", "decimal(7,2)", "decimal(16,0)", "decimal(30,10)",
        "date", "time", "timestamp", "timestamptz", "string", "string", "uuid", "fixed[3]", "binary"));
  }

  /** Returns a value as generic records hold it. */
  Object value(NestedField field) {
    Type type = field.type();
    if (type.typeId() == Type.TypeID.UNKNOWN || field.isOptional() && dice.oneIn(5)) {
      return null;
    }
    switch (type.typeId()) {
      case STRUCT:
        Record record = GenericRecord.create(type.asStructType());
        type.asStructType().fields().forEach(inner -> record.setField(inner.name(), value(inner)));
        return record;
      case LIST:
        List<Object> list = new ArrayList<>();
        for (int i = dice.between(0, 3); i > 0; i--) {
          list.add(value(type.asListType().fields().get(0)));
        }
        return list;
      case MAP:
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int i = dice.between(0, 3); i > 0; i--) {
          map.put(value(type.asMapType().fields().get(0)), value(type.asMapType().fields().get(1)));
        }
        return map;
      case GEOMETRY:
        return null;
      case VARIANT:
        return Variant.of(Variants.emptyMetadata(), dice.of(Variants.of(7), Variants.of("text"), Variants.ofNull()));
      default:
        return generic(type, internal(type, false));
    }
  }

  /** Returns a column's default. */
  Literal<?> literal(Type type) {
    Object value = internal(type, true);
    return type.typeId() == Type.TypeID.TIMESTAMP_NANO ? Expressions.nanos((Long) value) : Expressions.lit(value);
  }

  private Object internal(Type type, boolean finite) {
    boolean odd = !finite && dice.oneIn(6);
    return switch (type.typeId()) {
      case BOOLEAN -> dice.oneIn(2);
      // The least numbers are left out, since Java's truncate overflows on them.
      case INTEGER -> dice.of(0, -1, 7, 1234, Integer.MAX_VALUE, Integer.MIN_VALUE + 1000);
      case LONG -> dice.of(0L, -1L, 34L, (1L << 53) + 1, Long.MAX_VALUE, Long.MIN_VALUE + 1000);
      case FLOAT -> odd ? dice.of(Float.NaN, Float.NEGATIVE_INFINITY) : dice.of(0f, -0f, 0.1f, -3f, 1e10f, Float.MIN_VALUE);
      case DOUBLE -> odd ? dice.of(Double.NaN, Double.POSITIVE_INFINITY) : dice.of(0d, -0d, 0.1, -3d, 1e22, Double.MIN_VALUE);
      case DECIMAL -> {
        DecimalType decimal = (DecimalType) type;
        BigInteger most = BigInteger.TEN.pow(decimal.precision()).subtract(BigInteger.ONE);
        BigInteger small = BigInteger.valueOf(dice.of(0, -1, 128, 1250));
        yield new BigDecimal(dice.of(small, small, most, most.shiftRight(1).negate()), decimal.scale());
      }
      case DATE -> dice.of(0, -1, -366, 19782, 19783, 100_000);
      case TIME -> dice.of(0L, 1L, 45_296_789_000L, 86_399_999_999L);
      case TIMESTAMP -> dice.of(0L, -1L, -3_600_000_000L, 1_709_164_800_000_000L, 1_709_251_199_999_999L);
      case TIMESTAMP_NANO -> dice.of(0L, -1L, 1_709_164_800_000_000_001L, 1_709_251_199_999_999_999L);
      case STRING -> dice.of("", "north", "null", "a/b=c%3A d", "größer 😀😀", "<\"&\\>", "longer than sixteen characters");
      case UUID -> new UUID(dice.of(0x1b4e28ba2fa141d2L, 0xc9bf9e5716854c89L), dice.of(5L, 0x883f0016d3cca427L));
      case FIXED -> bytes(dice.of("000000", "7f0102", "80ffff", "ffffff"));
      case BINARY -> bytes(dice.of("", "00", "80ff", "ff".repeat(20), "0102".repeat(10)));
      default -> throw new Dice.NotApplicable();
    };
  }

  private static ByteBuffer bytes(String hex) {
    return ByteBuffer.wrap(HexFormat.of().parseHex(hex));
  }

  /** Turns a value of a manifest or a default into one of a generic record. */
  static Object generic(Type type, Object value) {
    if (value instanceof Long nanos && type instanceof TimestampNanoType timestamp) {
      OffsetDateTime time = Instant.EPOCH.plusNanos(nanos).atOffset(ZoneOffset.UTC);
      return timestamp.shouldAdjustToUTC() ? time : time.toLocalDateTime();
    }
    return GenericDataUtil.internalToGeneric(type, value);
  }

  /** Returns a value for JSON, with each scalar as its exact text. Null fields are left out. */
  static Object plain(Object value) {
    if (value instanceof Record record) {
      Map<String, Object> fields = new TreeMap<>();
      record.struct().fields().forEach(field -> fields.put(field.name(), plain(record.getField(field.name()))));
      fields.values().removeIf(Objects::isNull);
      return fields;
    } else if (value instanceof Map<?, ?> map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      map.forEach((key, inner) -> entries.put(plain(key), plain(inner)));
      return entries;
    } else if (value instanceof List<?> list) {
      return list.stream().map(Values::plain).toList();
    } else if (value instanceof ByteBuffer buffer) {
      return plain(ByteBuffers.toByteArray(buffer));
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof LocalDateTime || value instanceof OffsetDateTime) {
      return DateTimeFormatter.ISO_DATE_TIME.format((java.time.temporal.Temporal) value);
    } else if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_TIME.format(time);
    } else if (value instanceof Variant variant) {
      return Variant.toString(variant);
    }
    return value == null ? null : value.toString();
  }
}
