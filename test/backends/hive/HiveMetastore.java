import org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy;
import org.apache.hadoop.hive.metastore.HMSHandler;
import org.apache.hadoop.hive.metastore.HMSHandlerProxyFactory;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

static final String DATABASE = "jdbc:derby:db;create=true";

// Hive creates its other tables itself. The script that has these is not in its jars.
static final String LOCK_TABLES = """
    CREATE TABLE HIVE_LOCKS (HL_LOCK_EXT_ID bigint, HL_LOCK_INT_ID bigint, HL_TXNID bigint, HL_DB varchar(128), HL_TABLE varchar(256),
      HL_PARTITION varchar(767), HL_LOCK_STATE char(1), HL_LOCK_TYPE char(1), HL_LAST_HEARTBEAT bigint, HL_ACQUIRED_AT bigint,
      HL_USER varchar(128), HL_HOST varchar(128), HL_HEARTBEAT_COUNT integer, HL_AGENT_INFO varchar(128),
      HL_BLOCKEDBY_EXT_ID bigint, HL_BLOCKEDBY_INT_ID bigint);
    CREATE TABLE NEXT_LOCK_ID (NL_NEXT bigint);
    INSERT INTO NEXT_LOCK_ID VALUES (1);
    CREATE TABLE TXN_LOCK_TBL (TXN_LOCK bigint);
    INSERT INTO TXN_LOCK_TBL VALUES (1)""";

/** Serves Hive's own metastore on loopback, with Derby. Its ready-made launcher listens on every address. */
void main(String[] args) throws Exception {
  if (!new File("db").exists()) {
    try (var database = java.sql.DriverManager.getConnection(DATABASE)) {
      for (var statement : LOCK_TABLES.split(";")) database.createStatement().execute(statement);
    }
  }
  var conf = MetastoreConf.newMetastoreConf();
  conf.set("javax.jdo.option.ConnectionURL", DATABASE);
  conf.set("datanucleus.schema.autoCreateAll", "true");
  conf.set("metastore.schema.verification", "false");
  conf.set("metastore.warehouse.dir", "file://" + new File("warehouse").getAbsolutePath());
  conf.set("metastore.expression.proxy", DefaultPartitionExpressionProxy.class.getName());
  var handler = HMSHandlerProxyFactory.getProxy(conf, new HMSHandler("test", conf), false);
  var socket = new TServerSocket(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])));
  new TThreadPoolServer(new TThreadPoolServer.Args(socket).processor(new ThriftHiveMetastore.Processor<>(handler))).serve();
}
