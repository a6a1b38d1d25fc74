import java.io.FileReader;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;

/** Serves Iceberg's own REST servlet on loopback. Its ready-made launcher listens on every address. */
class RestCatalog {
  public static void main(String[] args) throws Exception {
    Properties file = new Properties();
    file.load(new FileReader("catalog.properties"));
    Map<String, String> settings = new HashMap<>();
    file.forEach((key, value) -> settings.put((String) key, (String) value));
    JdbcCatalog catalog = new JdbcCatalog();
    catalog.initialize("default", settings);

    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
    Server server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])));
    server.setHandler(context);
    server.start();
    server.join();
  }
}
