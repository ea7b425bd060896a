package io.sluice.service.job;

import com.zaxxer.hikari.HikariDataSource;
import io.sluice.service.StartRefusal;
import io.sluice.service.settings.DataDirectory;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.jdbc.autoconfigure.DataSourceProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.util.StringUtils;

/** The store's database: H2 in the data directory, unless {@code spring.datasource.url} is set. */
@org.springframework.context.annotation.Configuration(proxyBeanMethods = false)
class Database {
  /** Commits are written at once, to outlast {@code kill -9}, and go on during a shutdown. */
  private static final String H2_SETTINGS = ";WRITE_DELAY=0;DB_CLOSE_ON_EXIT=FALSE";

  /** "sluice" in ASCII. */
  private static final long LOCK = 0x736c75696365L;

  @Bean
  @ConfigurationProperties("spring.datasource.hikari")
  HikariDataSource dataSource(DataSourceProperties properties, DataDirectory data) {
    if (!StringUtils.hasText(properties.getUrl())) {
      properties.setUrl("jdbc:h2:file:" + data.store().resolve("jobs") + H2_SETTINGS);
    }
    return properties.initializeDataSourceBuilder().type(HikariDataSource.class).build();
  }

  /**
   * Two services on one store would both run its jobs. H2 is covered by the data directory's lock.
   */
  @Bean
  AutoCloseable soleOwnership(HikariDataSource database) throws SQLException {
    if (!database.getJdbcUrl().startsWith("jdbc:postgresql:")) {
      return () -> {};
    }
    Connection held = database.getConnection();
    String sql = "SELECT pg_try_advisory_lock(" + LOCK + " + hashtext(current_schema()))";
    try (PreparedStatement lock = held.prepareStatement(sql);
        ResultSet taken = lock.executeQuery()) {
      if (!taken.next() || !taken.getBoolean(1)) {
        held.close();
        throw new StartRefusal("Another Sluice is using this database.");
      }
    }
    return held;
  }
}
