import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.ee11.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;

/** Serves Iceberg's own REST servlet on loopback. Its ready-made launcher listens on every address. */
void main(String[] args) throws Exception {
  var file = new Properties();
  file.load(new FileReader("catalog.properties"));
  var settings = new HashMap<String, String>();
  file.forEach((key, value) -> settings.put((String) key, (String) value));
  var catalog = new JdbcCatalog();
  catalog.initialize("default", settings);

  var context = new ServletContextHandler();
  context.addServlet(new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
  var server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])));
  server.setHandler(context);
  server.start();
  server.join();
}
